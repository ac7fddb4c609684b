package tree

import (
	"bytes"
	"encoding/binary"
	"io"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/checkpoint"
)

// Leaf stands for an event.
type Leaf struct {
	Hash tlog.Hash
	Hint
}

// Hint helps to find an event, or to name one that is gone.
type Hint struct {
	Position eventstore.Position
	// Owner is how the id of the stream's user or admin begins.
	Owner [4]byte
}

func leafOf(r eventstore.Record) (_ Leaf, ours bool) {
	owner, ours := events.StreamOwner(r.Stream)
	return Leaf{tlog.RecordHash(checkpoint.LeafOf(r)), Hint{r.Position, [4]byte(owner[:])}}, ours
}

// encodeHints writes each position as its distance from the one before.
func encodeHints(hints []Hint) (encoded []byte) {
	var at eventstore.Position
	for _, h := range hints {
		encoded = binary.AppendUvarint(binary.AppendUvarint(encoded, h.Position.Commit-at.Commit), h.Position.Prepare-at.Prepare)
		encoded, at = append(encoded, h.Owner[:]...), h.Position
	}
	return encoded
}

// decodeHints returns as many as it can read.
func decodeHints(encoded []byte) (hints []Hint) {
	var h Hint
	for r := bytes.NewReader(encoded); ; hints = append(hints, h) {
		commit, _ := binary.ReadUvarint(r)
		prepare, _ := binary.ReadUvarint(r)
		if _, err := io.ReadFull(r, h.Owner[:]); err != nil {
			return hints
		}
		h.Position = eventstore.Position{Commit: h.Position.Commit + commit, Prepare: h.Position.Prepare + prepare}
	}
}
