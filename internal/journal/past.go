package journal

import (
	"cmp"
	"context"
	"errors"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// History reads what an undo needs of a user's stream. Like a command, it passes over events that are not authentic.
func (j *Journal) History(ctx context.Context, userID id.User) (history user.History, _ error) {
	key, err := j.Vault.Key(ctx, userID)
	if err != nil || key == nil {
		return history, cmp.Or(err, errors.New(keyLost))
	}
	for s, err := range j.chain.Walk(ctx, j.Store, events.Tip{Stream: events.UserStream(userID)}, events.Keys{Person: key}) {
		if err != nil {
			return history, err
		}
		if history.Damaged = history.Damaged || s.Damage != nil; s.Authentic && user.ShapesBaseline(s.Event) {
			history.Events = append(history.Events, user.Happening{Event: s.Event, At: s.At})
		}
	}
	return history, nil
}

// replayTo folds a stream from its start, up to a length.
func (j *Journal) replayTo(ctx context.Context, userID id.User, length uint64) (loaded, error) {
	key, err := j.Vault.Key(ctx, userID)
	if err != nil {
		return loaded{}, err
	}
	past := emptyStream(userID, key)
	for s, err := range j.chain.Walk(ctx, j.Store, past.tip, events.Keys{Person: key}) {
		if err != nil || s.Revision >= length {
			return past, err
		}
		past.apply(s)
		past.streamEnd = endAt(s.Record)
	}
	return past, nil
}
