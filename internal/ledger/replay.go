package ledger

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

// replayed is a user as of some point in their stream.
type replayed struct {
	user *user.User
	// next is the revision to go on from. It differs from the tip's length once the chain is broken.
	next   uint64
	tip    events.Tip
	intact bool
	// opened says that user holds personal data.
	opened bool
}

// replay shows visit each of a user's events, with the state before it, until visit returns false.
// Given a bookmark, it starts there. Unlike a command it shows events that are not authentic,
// because then most of all someone needs to look.
func (l *Ledger) replay(
	ctx context.Context, userID id.User, bookmark replayed, visit func(before *user.User, s events.Stored) bool,
) (replayed, error) {
	leave, err := l.replays.Enter(ctx)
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

	empty := r.next == 0
	for record, err := range l.Store.Read(ctx, r.tip.Stream, r.next) {
		if err != nil {
			return replayed{}, err
		}
		tip, chainErr := l.Chain.Follow(r.tip, record)
		stored, err := events.Decode(record)
		if err == nil {
			err = stored.Open(l.Vault.EventKeys(userID, key))
		}
		empty, r.intact = false, r.intact && chainErr == nil
		switch {
		case err != nil && r.intact:
			return replayed{}, err
		case err != nil: // an edit has made it unreadable
		case !visit(r.user, stored):
			return r, nil
		default:
			r.user.Apply(stored.Event, stored.At)
		}
		r.tip, r.next = tip, record.Revision+1
	}
	if empty {
		return replayed{}, fault.UserNotFound
	}
	return r, nil
}
