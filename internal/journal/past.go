package journal

import (
	"cmp"
	"context"
	"errors"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// History reads what an undo needs of a user's stream. Like a command, it passes over events that are not authentic.
func (j *Journal) History(ctx context.Context, userID id.User) (history user.History, _ error) {
	key, err := j.Vault.Key(ctx, userID)
	if err != nil || key == nil {
		return history, cmp.Or(err, errors.New(keyLost))
	}
	tip := events.Tip{Stream: events.UserStream(userID)}
	for record, err := range j.Store.Read(ctx, tip.Stream, 0) {
		if err != nil {
			return history, err
		}
		_, err = j.Chain.Follow(tip, record)
		if tip = events.TipAt(record); errors.Is(err, events.ErrBrokenChain) {
			history.Damaged = true
			continue
		}
		if blank, known := events.Blank(record); err == nil && known && !user.ShapesBaseline(blank) {
			continue
		}
		stored, unreadable := events.Decode(record)
		if err := cmp.Or(err, unreadable); err != nil {
			return history, err
		}
		history.Damaged = events.Open(stored.Event, key) != nil || history.Damaged
		history.Events = append(history.Events, user.Happening{Event: stored.Event, At: stored.At})
	}
	return history, nil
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
