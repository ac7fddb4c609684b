package tree

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
)

// Errors of a checkpoint.
var (
	ErrNotACheckpoint = errors.New("not a checkpoint")
	ErrUnsigned       = errors.New("the checkpoint is not signed by that key")
)

const (
	// signEvery is how often a checkpoint is signed anew while the log is idle.
	signEvery = time.Minute
	// StaleAfter is the age at which a checkpoint shows that the tree has stopped.
	StaleAfter = 5 * time.Minute

	reachLine   = "position %d/%d complete %d"
	beginFormat = "20060102T150405Z"
)

// Checkpoint is a tree's size and root, as c2sp.org/tlog-checkpoint writes them, and one more line for how far it reaches.
type Checkpoint struct {
	// Origin names the tree, and says when it was begun.
	Origin string
	tlog.Tree
	// Position is how far the tree has read the log. It holds every event that was stored by CompleteAt.
	Position   eventstore.Position
	CompleteAt time.Time
	// Undated says that it is of format 2, which signs neither.
	Undated bool
	// Note is the whole, with its signatures.
	Note string
}

// ParseCheckpoint does not look at the signatures.
func ParseCheckpoint(signed string) (Checkpoint, error) {
	unverified, wellFormed := errors.AsType[*note.UnverifiedNoteError](second(note.Open([]byte(signed), note.VerifierList())))
	if !wellFormed {
		return Checkpoint{}, ErrNotACheckpoint
	}
	lines := append(strings.Split(unverified.Note.Text, "\n"), "", "", "")
	size, sizeErr := strconv.ParseUint(lines[1], 10, 62)
	root, rootErr := tlog.ParseHash(lines[2])
	if sizeErr != nil || rootErr != nil {
		return Checkpoint{}, ErrNotACheckpoint
	}
	c, seconds := Checkpoint{Origin: lines[0], Tree: tlog.Tree{N: int64(size), Hash: root}, Note: signed}, int64(0)
	c.Undated = second(fmt.Sscanf(lines[3], reachLine, &c.Position.Commit, &c.Position.Prepare, &seconds)) != nil
	c.CompleteAt = time.Unix(seconds, 0).UTC()
	return c, nil
}

// IsStale reports whether the tree may lack events that are older than a few minutes.
func (c Checkpoint) IsStale(now time.Time) bool { return now.Sub(c.CompleteAt).Abs() > StaleAfter }

func isDue(c Checkpoint, now time.Time) bool { return now.Sub(c.CompleteAt).Abs() >= signEvery }

// BegunAt returns the time in the tree's name, or zero if it has none.
func (c Checkpoint) BegunAt() time.Time {
	stamp, _, _ := strings.Cut(path.Base(c.Origin), "-")
	at, _ := time.Parse(beginFormat, stamp)
	return at
}

func second[T any](_ T, err error) error { return err }

// IsSignedBy takes a verifier key.
func (c Checkpoint) IsSignedBy(key string) bool {
	verifier, err := note.NewVerifier(key)
	return err == nil && verifier.Name() == c.Origin && second(note.Open([]byte(c.Note), note.VerifierList(verifier))) == nil
}

// IsSpoiledUnder reports whether a checkpoint names a key as its signer, and yet does not match that signature.
func (c Checkpoint) IsSpoiledUnder(key string) bool {
	verifier, err := note.NewVerifier(key)
	if err != nil {
		return false
	}
	_, spoiled := errors.AsType[*note.InvalidSignatureError](second(note.Open([]byte(c.Note), note.VerifierList(verifier))))
	return spoiled
}

// Conflict is why a checkpoint cannot follow another. Its Kind is one word.
type Conflict struct{ Kind, Detail string }

// ConflictWith returns nil if a proof shows that a later checkpoint's tree begins with this one's.
func (c Checkpoint) ConflictWith(later Checkpoint, proof tlog.TreeProof) *Conflict {
	switch {
	case later.Origin != c.Origin:
		return &Conflict{"restart", fmt.Sprintf("the tree %s was given up for %s", c.Origin, later.Origin)}
	case later.N < c.N:
		return &Conflict{"rollback", fmt.Sprintf("a rollback: the log had %d events, and now has %d", c.N, later.N)}
	case c.N > 0 && tlog.CheckTree(proof, later.N, later.Hash, c.N, c.Hash) != nil:
		return &Conflict{"fork", fmt.Sprintf("a fork: the log's first %d events are no longer what they were", c.N)}
	}
	return nil
}

// signer is a key under a tree's name.
type signer struct {
	note.Verifier
	verifierKey string
	private     ed25519.PrivateKey
}

func newSigner(origin string, private ed25519.PrivateKey) (s signer, err error) {
	s.private = private
	if s.verifierKey, err = note.NewEd25519VerifierKey(origin, private.Public().(ed25519.PublicKey)); err == nil {
		s.Verifier, err = note.NewVerifier(s.verifierKey)
	}
	return s, err
}

func (s signer) Sign(message []byte) ([]byte, error) { return ed25519.Sign(s.private, message), nil }

// signers holds the newest keys. The one before the current signs too, so a witness has until the next rotation to change keys.
func (t *Tree) signers(origin string) (all []signer, _ error) {
	for _, keys := range t.keys.Accepted() {
		s, err := newSigner(origin, keys.Checkpoints)
		if err != nil {
			return nil, err
		}
		if all = append(all, s); keys.Number < t.keys.Current().Number {
			break
		}
	}
	return all, nil
}

func (t *Tree) sign(c Checkpoint) (signed string, _ error) {
	signers, err := t.signers(c.Origin)
	if err != nil {
		return "", err
	}
	var by []note.Signer
	for _, s := range signers {
		by = append(by, s)
	}
	text := fmt.Sprintf("%s\n%d\n%s\n"+reachLine+"\n", c.Origin, c.N, c.Hash, c.Position.Commit, c.Position.Prepare,
		max(0, c.CompleteAt.Unix()))
	whole, err := note.Sign(&note.Note{Text: text}, by...)
	return string(whole), err
}

// isOurs reports whether a key that is still accepted signed a checkpoint.
func (t *Tree) isOurs(c Checkpoint) bool {
	return slices.ContainsFunc(t.keys.Accepted(), func(keys *keyring.Generation) bool {
		s, err := newSigner(c.Origin, keys.Checkpoints)
		return err == nil && c.IsSignedBy(s.verifierKey)
	})
}
