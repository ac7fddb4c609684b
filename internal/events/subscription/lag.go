package subscription

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// Lag returns the age of the oldest event after a bookmark.
// It needs nothing of the subscriber, so it is right even when none is running.
func Lag(ctx context.Context, store eventstore.Store, at eventstore.Position, now time.Time) (time.Duration, error) {
	head, err := store.Head(ctx)
	if err != nil {
		return 0, err
	}
	for batch, err := range eventstore.Between(ctx, store, at, head) {
		if err != nil {
			return 0, err
		}
		for _, record := range batch.Records {
			_, ours := events.StreamOwner(record.Stream)
			if envelope, err := events.EnvelopeOf(record); ours && err == nil {
				return max(0, now.Sub(envelope.At)), nil
			}
		}
	}
	return 0, nil
}
