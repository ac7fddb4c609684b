package subscription

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// Lag returns the age of the oldest event that a subscriber has yet to handle.
// It needs nothing of the subscriber, so it is right even when none is running.
func Lag(ctx context.Context, db *pgxpool.Pool, store eventstore.Store, name Name, now time.Time) (time.Duration, error) {
	at, err := Checkpoint(ctx, db, name)
	if err != nil {
		return 0, err
	}
	head, err := store.Head(ctx)
	if err != nil {
		return 0, err
	}
	for batch, err := range eventstore.Between(ctx, store, at, head) {
		if err != nil {
			return 0, err
		}
		for _, record := range batch.Records {
			if _, ours := events.StreamOwner(record.Stream); ours {
				envelope, err := events.EnvelopeOf(record)
				return max(0, now.Sub(envelope.At)), err
			}
		}
	}
	return 0, nil
}
