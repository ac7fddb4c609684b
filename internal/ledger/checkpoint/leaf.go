package checkpoint

import (
	"fmt"
	"strconv"
	"strings"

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
