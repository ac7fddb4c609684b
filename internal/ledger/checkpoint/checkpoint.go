// Package checkpoint reads and compares the tree's signed checkpoints, as a witness does, without any store.
package checkpoint

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/eventstore"
)

// Errors of a checkpoint.
var (
	ErrNotACheckpoint = errors.New("not a checkpoint")
	ErrUnsigned       = errors.New("the checkpoint is not signed by that key")
)

const (
	// SignEvery is how often a checkpoint is signed anew while the log is idle.
	SignEvery = time.Minute
	// StaleAfter is the age at which a checkpoint shows that the tree has stopped.
	StaleAfter = 5 * time.Minute

	// ReachLine is the format of the fourth line.
	ReachLine = "position %d/%d complete %d"
	// BeginFormat is that of the time in a tree's name.
	BeginFormat = "20060102T150405Z"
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

// Parse does not look at the signatures.
func Parse(signed string) (Checkpoint, error) {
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
	c.Undated = second(fmt.Sscanf(lines[3], ReachLine, &c.Position.Commit, &c.Position.Prepare, &seconds)) != nil
	c.CompleteAt = time.Unix(seconds, 0).UTC()
	return c, nil
}

// IsStale reports whether the tree may lack events that are older than a few minutes.
func (c Checkpoint) IsStale(now time.Time) bool { return now.Sub(c.CompleteAt).Abs() > StaleAfter }

// BegunAt returns the time in the tree's name, or zero if it has none.
func (c Checkpoint) BegunAt() time.Time {
	stamp, _, _ := strings.Cut(path.Base(c.Origin), "-")
	at, _ := time.Parse(BeginFormat, stamp)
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
