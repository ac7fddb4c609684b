package ledger

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// replayed is a user as of some point in their stream.
type replayed struct {
	user *user.User
	tip  events.Tip
	// at is the time of the last event that could be read.
	at            time.Time
	found, intact bool
	// opened says that user holds personal data.
	opened bool
}

func emptyReplay(stream string, keys events.Keys) replayed {
	owner, _ := events.StreamOwner(stream)
	return replayed{user: user.New(owner), tip: events.Tip{Stream: stream}, intact: true, opened: keys.Person != nil}
}

// visitor is shown an event with the state before it, and returns false to stop there.
type visitor func(before *user.User, s events.Step) bool

// fold goes on from r. Unlike a command it applies an event that is not authentic, because then most of all someone needs to look.
func (l *Ledger) fold(ctx context.Context, r replayed, keys events.Keys, visit visitor) (replayed, error) {
	for s, err := range l.Chain.Walk(ctx, l.Store, r.tip, keys) {
		if err != nil {
			return r, err
		}
		if r.intact = r.intact && s.Damage == nil; s.Event == nil {
			s.At = r.at
		}
		if r.found = true; !visit(r.user, s) {
			break
		}
		if s.Event != nil {
			r.user.Apply(s.Event, s.At)
		}
		r.tip, r.at = events.TipAt(s.Record), s.At
	}
	return r, nil
}

// replay folds a user's stream in its turn. It starts at a bookmark, or else at a base from before the first time that matters.
func (l *Ledger) replay(
	ctx context.Context, through throttle.Gate, userID id.User, bookmark replayed, from time.Time, visit visitor,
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
	keys := events.KeysAbout(userID, key, l.Vault.ServiceKey())
	r := emptyReplay(events.UserStream(userID), keys)
	if bookmark.user != nil && bookmark.opened == r.opened {
		r = bookmark
		r.user = r.user.Clone()
	} else if base, tip, err := l.BaseBefore(ctx, userID, from); err != nil {
		return r, err
	} else if base != nil {
		r.user, r.tip, r.at, r.found = base, tip, from, true
	}
	if r, err = l.fold(ctx, r, keys, visit); err == nil && !r.found {
		err = fault.UserNotFound
	}
	return r, err
}

func entryOf(before *user.User, s events.Step) wire.Entry {
	if s.Event == nil {
		return casefile.Unreadable(s.Record)
	}
	return casefile.Describe(before, s.Stored)
}
