package eventstore

import "context"

// LongTail is more than usually follows a snapshot. A read that is longer has queries of its own, and so delays no other.
const LongTail = 32

// Joiner is a store whose log is in the service's own database, so that one query can read both.
type Joiner interface {
	// JoinTails visits, for each row of a join, the next events of its stream, up to LongTail of them.
	JoinTails(ctx context.Context, join Join, visit func(Record)) error
}

// Join is a caller's part of a query.
type Join struct {
	// From must give a stream as s, and the first revision to read as r.
	From string
	Args []any
	// Columns are scanned into Into before each visit.
	Columns string
	Into    []any
}
