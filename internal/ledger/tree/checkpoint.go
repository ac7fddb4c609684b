package tree

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/note"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger/checkpoint"
)

func isDue(c checkpoint.Checkpoint, now time.Time) bool {
	return now.Sub(c.CompleteAt).Abs() >= checkpoint.SignEvery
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

func (t *Tree) sign(c checkpoint.Checkpoint) (signed string, _ error) {
	signers, err := t.signers(c.Origin)
	if err != nil {
		return "", err
	}
	var by []note.Signer
	for _, s := range signers {
		by = append(by, s)
	}
	text := fmt.Sprintf("%s\n%d\n%s\n"+checkpoint.ReachLine+"\n", c.Origin, c.N, c.Hash, c.Position.Commit, c.Position.Prepare,
		max(0, c.CompleteAt.Unix()))
	whole, err := note.Sign(&note.Note{Text: text}, by...)
	return string(whole), err
}

// isOurs reports whether a key that is still accepted signed a checkpoint.
func (t *Tree) isOurs(c checkpoint.Checkpoint) bool {
	return slices.ContainsFunc(t.keys.Accepted(), func(keys *keyring.Generation) bool {
		s, err := newSigner(c.Origin, keys.Checkpoints)
		return err == nil && c.IsSignedBy(s.verifierKey)
	})
}
