package apitest

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/ledger/checkpoint"
)

// Tree is a Merkle tree in memory. It signs checkpoints and proofs of any leaves, as the holder of a service's keys could.
type Tree struct {
	// Key verifies its checkpoints.
	Key string

	t      testing.TB
	signer note.Signer
	size   int64
	hashes []tlog.Hash
}

// NewTree returns an empty tree under a new key.
func NewTree(t testing.TB, origin string) Tree {
	private, public, err := note.GenerateKey(rand.Reader, origin)
	NoError(t, err)
	signer, err := note.NewSigner(private)
	NoError(t, err)
	return Tree{Key: public, t: t, signer: signer}
}

// Of returns a tree with the same name and key that holds only these leaves.
func (tree Tree) Of(leaves ...string) Tree {
	tree.size, tree.hashes = int64(len(leaves)), nil
	for i, leaf := range leaves {
		added, err := tlog.StoredHashes(int64(i), []byte(leaf), tree)
		NoError(tree.t, err)
		tree.hashes = append(tree.hashes, added...)
	}
	return tree
}

// ReadHashes implements tlog.HashReader, so that tlog can make the tree's proofs.
func (tree Tree) ReadHashes(indexes []int64) (found []tlog.Hash, _ error) {
	for _, i := range indexes {
		if i >= int64(len(tree.hashes)) {
			return nil, fmt.Errorf("the tree has no hash %d", i)
		}
		found = append(found, tree.hashes[i])
	}
	return found, nil
}

// Sign returns a checkpoint which says that the tree holds every event that was stored by a time.
func (tree Tree) Sign(completeAt time.Time) string {
	root, err := tlog.TreeHash(tree.size, tree)
	NoError(tree.t, err)
	text := fmt.Sprintf("%s\n%d\n%s\n"+checkpoint.ReachLine+"\n", tree.signer.Name(), tree.size, root, tree.size, 0, completeAt.Unix())
	signed, err := note.Sign(&note.Note{Text: text}, tree.signer)
	NoError(tree.t, err)
	return string(signed)
}
