package journal

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

// Before returns a user as they were just before an instant. Like a command, it passes over events that are not authentic.
func (j *Journal) Before(ctx context.Context, userID id.User, instant time.Time) (*user.User, error) {
	key, err := j.Vault.Key(ctx, userID)
	if err != nil {
		return nil, err
	}
	past := emptyStream(userID, key)
	for record, err := range j.Store.Read(ctx, past.tip.Stream, 0) {
		if err != nil {
			return nil, err
		}
		if envelope, _ := events.EnvelopeOf(record); !envelope.At.Before(instant) {
			if _, forged := j.Chain.Follow(past.tip, record); forged == nil &&
				past.tip.Length > 0 { // the registration stays, for its number
				break
			}
		}
		if err := j.fold(&past, record); err != nil {
			return nil, err
		}
		past.streamEnd = endAt(record)
	}
	return past.user, nil
}
