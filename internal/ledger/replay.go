package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
)

// replayed is a user as of some point in their stream.
type replayed struct {
	user *user.User
	tip  events.Tip
	// at is the time of the last event that could be read.
	at     time.Time
	intact bool
	// opened says that user holds personal data.
	opened bool
}

// step is an event in a replay. One that an edit has made unreadable has no Event.
type step struct {
	events.Stored
	record eventstore.Record
	// broken says why the event is not authentic.
	broken error
}

// replay shows visit each of a user's events, with the state before it, until visit returns false.
// Given a bookmark, it starts there. Unlike a command it shows events that are not authentic,
// because then most of all someone needs to look.
func (l *Ledger) replay(
	ctx context.Context, through throttle.Gate, userID id.User, bookmark replayed, visit func(before *user.User, s step) bool,
) (replayed, error) {
	leave, err := through.Enter(ctx)
	if err != nil {
		return replayed{}, err
	}
	defer leave()
	key, err := l.Vault.Key(ctx, userID)
	if err != nil {
		return replayed{}, err
	}
	r := replayed{user: user.New(userID), tip: events.Tip{Stream: events.UserStream(userID)}, intact: true, opened: key != nil}
	if bookmark.user != nil && bookmark.opened == r.opened {
		r = bookmark
		r.user = r.user.Clone()
	}

	empty := r.tip.Length == 0
	for record, err := range l.Store.Read(ctx, r.tip.Stream, r.tip.Length) {
		if err != nil {
			return replayed{}, err
		}
		_, broken := l.Chain.Follow(r.tip, record)
		if broken != nil && !errors.Is(broken, events.ErrBrokenChain) {
			return replayed{}, broken
		}
		stored, err := events.Decode(record)
		if err == nil {
			err = stored.Open(l.Vault.EventKeys(userID, key))
		}
		empty, r.intact = false, r.intact && broken == nil
		if err != nil && r.intact {
			return replayed{}, err
		}
		if err != nil {
			stored, broken = events.Stored{Envelope: events.Envelope{At: r.at}, Place: record.Place()}, cmp.Or(broken, err)
		}
		if !visit(r.user, step{stored, record, broken}) {
			return r, nil
		}
		if stored.Event != nil {
			r.user.Apply(stored.Event, stored.At)
		}
		r.tip, r.at = events.TipAt(record), stored.At
	}
	if empty {
		return replayed{}, fault.UserNotFound
	}
	return r, nil
}
