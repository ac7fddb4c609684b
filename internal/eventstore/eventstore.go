// Package eventstore defines the append-only log that the service is built on.
// Its subpackages implement it, and storetest holds the suite that each passes.
package eventstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"pin.internal/identity/internal/platform/id"
)

var (
	// ErrConflict means that the stream is not at the expected revision. Nothing was written.
	ErrConflict = errors.New("the stream has moved on")
	// ErrEmpty means that the stream has no events.
	ErrEmpty = errors.New("the stream is empty")
	// ErrUnavailable means that the store did not answer. An append that fails
	// with it may have landed, or may land yet: repeat it with the same records.
	ErrUnavailable = errors.New("the event store is unavailable")
)

// Record is an event as stored. Metadata and Data are JSON, kept byte for byte.
type Record struct {
	ID       id.Event
	Stream   string
	Revision uint64 // from 0, without gaps
	Type     string
	Metadata []byte
	Data     []byte
	Position Position // set by the store

	// Follows may hold, in the first record of an append, the hash in the metadata of the record before it. A store
	// that can lose acknowledged events in a failover then refuses to append after any other. It is not stored.
	Follows []byte
	// Previous may hold, in a record that was read, the hash that the record before it claims. It spares a reader that look-up.
	Previous []byte
}

// Place names one record of a stream.
type Place struct {
	Stream   string
	Revision uint64
}

// Before names the record that precedes one.
func (p Place) Before() Place { return Place{p.Stream, p.Revision - 1} }

// Place returns where a record is in its stream.
func (r Record) Place() Place { return Place{r.Stream, r.Revision} }

// Batch is a run of the log, in commit order.
type Batch struct {
	Records []Record
	// End is where to resume. It lies beyond the last record when the store
	// passed over events of its own, and then Records may be empty.
	End Position
}

// Through cuts off what follows a position.
func (b Batch) Through(end Position) Batch {
	return Batch{slices.DeleteFunc(b.Records, func(r Record) bool { return end.Before(r.Position) }), end}
}

// Store is a log of streams. Every method returns soon after its context ends,
// and works again by itself after an outage.
type Store interface {
	// Append atomically adds one or more records of one stream, at exactly the
	// revisions that they name, or fails with ErrConflict. Repeating an append
	// that has landed succeeds and writes nothing.
	Append(ctx context.Context, records []Record) error

	// Confirm returns once all that could be read before the call is as safe as an acknowledged append.
	Confirm(ctx context.Context) error

	// Read yields a stream from a revision on. It sees every append that was
	// acknowledged before the call. An unknown stream is an empty one.
	Read(ctx context.Context, stream string, from uint64) iter.Seq2[Record, error]

	// Last returns the newest record of a stream, or ErrEmpty.
	Last(ctx context.Context, stream string) (Record, error)

	// Fetch returns the records at those of the places that have one.
	Fetch(ctx context.Context, places []Place) (map[Place]Record, error)

	// FetchAt returns, in log order, the records at those of the positions that have one. A record may be the store's own.
	FetchAt(ctx context.Context, positions []Position) ([]Record, error)

	// Head returns a position at or after every acknowledged append. A
	// subscription reaches it even if nothing more is appended.
	Head(ctx context.Context) (Position, error)

	// ReadAll returns the next page of the whole log after a position, without
	// waiting. At the end of the log, the batch is empty and its End is after.
	ReadAll(ctx context.Context, after Position) (Batch, error)

	// Subscribe yields all that follows a position, skipping nothing, and then
	// waits for more. It ends only with an error: the context's, an outage, or
	// that the log has gone back. The caller then subscribes again from its bookmark.
	Subscribe(ctx context.Context, after Position) iter.Seq2[Batch, error]
}

// Unavailable marks a failure as an outage.
func Unavailable(cause error) error { return fmt.Errorf("%w: %w", ErrUnavailable, cause) }
