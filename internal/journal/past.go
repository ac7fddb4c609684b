package journal

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

// Before returns a user as they were just before an instant. Like a command, it passes over events that are not authentic.
func (j *Journal) Before(ctx context.Context, userID id.User, instant time.Time) (*user.User, error) {
	past, err := j.replayWhile(ctx, userID, func(tip events.Tip, next eventstore.Record) bool {
		envelope, _ := events.EnvelopeOf(next)
		if envelope.At.Before(instant) || tip.Length == 0 { // the registration stays, for its number
			return true
		}
		_, forged := j.Chain.Follow(tip, next)
		return forged != nil
	})
	return past.user, err
}

// replayWhile folds a stream from its start, up to the first event that is not wanted.
func (j *Journal) replayWhile(ctx context.Context, userID id.User, wanted func(events.Tip, eventstore.Record) bool) (loaded, error) {
	key, err := j.Vault.Key(ctx, userID)
	if err != nil {
		return loaded{}, err
	}
	past := emptyStream(userID, key)
	for record, err := range j.Store.Read(ctx, past.tip.Stream, 0) {
		if err == nil && !wanted(past.tip, record) {
			break
		}
		if err == nil {
			err = j.fold(&past, record)
		}
		if err != nil {
			return loaded{}, err
		}
		past.streamEnd = endAt(record)
	}
	return past, nil
}
