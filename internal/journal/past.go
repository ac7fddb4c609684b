package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// History reads what an undo to a time needs of a user's stream. Like a command, it passes over events that are not authentic.
func (j *Journal) History(ctx context.Context, userID id.User, since time.Time) (user.History, error) {
	key, err := j.Vault.Key(ctx, userID)
	if err != nil || key == nil {
		return user.History{}, cmp.Or(err, errors.New(keyLost))
	}
	start, tip, err := j.BaseBefore(ctx, userID, since)
	if err != nil {
		return user.History{}, err
	}
	history, err := j.historyFrom(ctx, start, tip, key)
	if err == nil && !history.Reaches(since) {
		return j.historyFrom(ctx, nil, events.Tip{Stream: tip.Stream}, key)
	}
	return history, err
}

func (j *Journal) historyFrom(ctx context.Context, start *user.User, tip events.Tip, key *seal.Box) (user.History, error) {
	history := user.History{Start: start}
	for s, err := range j.chain.Walk(ctx, j.Store, tip, events.Keys{Person: key}) {
		if err != nil {
			return history, err
		}
		if history.Damaged = history.Damaged || s.Damage != nil; s.Authentic && user.ShapesBaseline(s.Event) {
			history.Events = append(history.Events, user.Happening{Event: s.Event, At: s.At})
		}
	}
	return history, nil
}

// Footprint reads what the device of a session has done. It needs the archive only for a device that is older than the user's base.
func (j *Journal) Footprint(ctx context.Context, userID id.User, session id.Session) (user.Footprint, error) {
	key, err := j.Vault.Key(ctx, userID)
	if err != nil || key == nil {
		return user.Footprint{}, cmp.Or[error](err, fault.SessionNotFound)
	}
	base, tip, err := j.BaseBefore(ctx, userID, j.now())
	for ; err == nil; base, tip = nil, (events.Tip{Stream: tip.Stream}) {
		trail := user.NewTrail(base)
		for s, err := range j.chain.Walk(ctx, j.Store, tip, events.Keys{Person: key}) {
			if err != nil {
				return user.Footprint{}, err
			} else if s.Authentic {
				trail.Follow(s.Event, s.BySession, s.At)
			}
		}
		if footprint, found := trail.Footprint(session); found {
			return footprint, nil
		} else if base == nil {
			err = fault.SessionNotFound
		}
	}
	return user.Footprint{}, err
}

// BaseBefore spares the archive to whoever asks only about a time and what follows it. It returns the user's base if that is from
// before the time, and nothing up to it is known or found to be damaged. Otherwise it returns nil, and the start of the stream.
func (j *Journal) BaseBefore(ctx context.Context, userID id.User, t time.Time) (*user.User, events.Tip, error) {
	saved, err := j.saved(ctx, userID)
	empty := emptyStream(userID, saved.Key)
	base, at := fromBase(empty, saved.Base), empty.tip
	if err != nil || saved.Key == nil || !base.user.IsBefore(t) || j.Damage.Lists(ctx, at.Stream) {
		return nil, empty.tip, err
	}
	for record, err := range j.Live.Read(ctx, at.Stream, 0) {
		var damage *events.Damage
		if err == nil && at.Length > 0 { // the archive has proved the first
			damage, err = j.chain.Check(at, record)
		}
		if at = events.TipAt(record); err != nil || damage != nil {
			return nil, empty.tip, err
		}
		if at.Length == base.tip.Length && bytes.Equal(at.Hash, base.tip.Hash) {
			return base.user, at, nil
		}
	}
	return nil, empty.tip, nil
}
