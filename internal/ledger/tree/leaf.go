package tree

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// LeafOf returns what the tree hashes of an event: its stored bytes, still sealed, one field to a line.
func LeafOf(r eventstore.Record) []byte {
	return fmt.Appendf(nil, "%s\n%d\n%s\n%s\n%s\n%s", r.Stream, r.Revision, r.ID, r.Type, r.Metadata, r.Data)
}

// RecordIn reads what LeafOf wrote.
func RecordIn(leaf string) (r eventstore.Record) {
	fields := append(strings.SplitN(leaf, "\n", 6), make([]string, 5)...)
	r.Stream, r.Type, r.Metadata, r.Data = fields[0], fields[3], []byte(fields[4]), []byte(fields[5])
	r.Revision, _ = strconv.ParseUint(fields[1], 10, 64) // a field that is garbled stays blank, and so matches no event's
	_ = r.ID.UnmarshalText([]byte(fields[2]))
	return r
}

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
	return Leaf{tlog.RecordHash(LeafOf(r)), Hint{r.Position, [4]byte(owner[:])}}, ours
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
