package projections

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

const (
	// firstWindow is how many events a walk backwards reads at first. Each further read is twice as long.
	firstWindow = 64
	// clockSkew is more than a stream's times may be out of order by.
	clockSkew = time.Minute
)

// backwards yields a user's authentic events, opened and the newest first, until it has passed a time.
// It goes to the archive only if the caller still wants more when Postgres has no more.
func (m *ReadModels) backwards(ctx context.Context, owner id.User, since time.Time) iter.Seq2[events.Stored, error] {
	return func(yield func(events.Stored, error) bool) {
		last, err := m.live.Last(ctx, events.UserStream(owner))
		if errors.Is(err, eventstore.ErrEmpty) {
			return
		}
		store, archived := m.live, false
		for until, window := last.Revision, uint64(firstWindow); ; window = min(2*window, 16*eventstore.PageSize) {
			var (
				from   = until - min(until, window)
				anchor eventstore.Record
				stored []events.Stored
			)
			if err == nil {
				anchor, stored, err = m.stretch(ctx, store, last.Stream, from, until)
			}
			if err != nil {
				yield(events.Stored{}, err)
				return
			}
			for _, s := range slices.Backward(stored) {
				if !yield(s, nil) {
					return
				}
			}
			envelope, garbled := events.EnvelopeOf(anchor)
			if anchor.Revision == 0 || garbled == nil && envelope.At.Before(since.Add(-clockSkew)) {
				return
			}
			if until = anchor.Revision; until > from {
				if archived {
					until = from // those between are lost
				}
				store, archived = m.store, true
			}
		}
	}
}

// stretch reads a stream between two revisions. The first record only proves the next, unless it begins the stream.
func (m *ReadModels) stretch(
	ctx context.Context, store eventstore.Store, stream string, from, until uint64,
) (anchor eventstore.Record, stored []events.Stored, err error) {
	var records []eventstore.Record
	for record, err := range store.Read(ctx, stream, from) {
		if err != nil {
			return anchor, nil, err
		}
		if record.Revision <= until {
			records = append(records, record)
		}
		if record.Revision >= until {
			break
		}
	}
	anchor.Revision = from
	if len(records) > 0 && records[0].Revision > 0 {
		if anchor, records = records[0], records[1:]; len(records) > 0 {
			records[0].Previous = events.TipAt(anchor).Hash
		}
	}
	stored, err = m.open(ctx, records)
	return anchor, stored, err
}
