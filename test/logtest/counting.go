package logtest

import (
	"context"
	"iter"
	"sync/atomic"

	"pin.internal/identity/internal/eventstore"
)

// Counting is a real store that counts the work that it is given, so that a test need not time it.
type Counting struct {
	eventstore.Store
	Appends, RecordsRead atomic.Int64
	// OnRead, if set, is called before each record with the number read so far.
	OnRead func(count int64)
}

// Counted puts a Counting in front of the store, for all that is built on the log afterwards.
func (l *Log) Counted() *Counting {
	counting := &Counting{Store: l.Events}
	l.Stores = l.Over(counting)
	return counting
}

// Append implements eventstore.Store.
func (c *Counting) Append(ctx context.Context, records []eventstore.Record) error {
	c.Appends.Add(1)
	return c.Store.Append(ctx, records)
}

// Read implements eventstore.Store.
func (c *Counting) Read(ctx context.Context, stream string, from uint64) iter.Seq2[eventstore.Record, error] {
	return func(yield func(eventstore.Record, error) bool) {
		for record, err := range c.Store.Read(ctx, stream, from) {
			if count := c.RecordsRead.Add(1); c.OnRead != nil {
				c.OnRead(count)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}
