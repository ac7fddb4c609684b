package eventstore

import (
	"cmp"
	"encoding/binary"
	"fmt"
)

// Position is a place in the whole log. The zero value lies before every event.
// EventStoreDB needs both numbers; Postgres uses Commit alone.
type Position struct {
	Commit, Prepare uint64
}

// PositionSize is the length of Position.Bytes.
const PositionSize = 16

// Compare orders positions as the log does.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Commit, q.Commit), cmp.Compare(p.Prepare, q.Prepare))
}

// Before reports whether p comes earlier in the log than q.
func (p Position) Before(q Position) bool { return p.Compare(q) < 0 }

func (p Position) String() string { return fmt.Sprintf("%d/%d", p.Commit, p.Prepare) }

// Bytes returns a form that sorts as positions do.
func (p Position) Bytes() []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, p.Commit), p.Prepare)
}

// BytesValue lets pgx write p as bytea.
func (p Position) BytesValue() ([]byte, error) { return p.Bytes(), nil }

// ScanBytes reads what Bytes wrote.
func (p *Position) ScanBytes(b []byte) error {
	if len(b) != PositionSize {
		return fmt.Errorf("a log position has %d bytes, not %d", PositionSize, len(b))
	}
	*p = Position{binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:])}
	return nil
}
