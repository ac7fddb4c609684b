package account

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// TrailRate bounds how often one device or link has its account's stream read. The write limit would let an intruder use it up.
var TrailRate = throttle.Rate{Count: 30, Period: time.Minute}

// Devices ends and disowns a user's own devices.
type Devices struct {
	Owners
	ReadModels *projections.ReadModels
	Trails     *throttle.Limiter[id.Family]
}

// End signs out the device that one of the bearer's sessions belongs to.
func (s Devices) End(ctx context.Context, bearer token.Bearer, target id.Session) error {
	u, now, err := commands.ReadAs(ctx, s.Journal, bearer, commands.ToEndSessions)
	if err != nil {
		return err
	}
	if err := commands.CheckOwnership(ctx, s.ReadModels, u, target, now); err != nil {
		return err
	}
	_, err = s.Journal.Update(ctx, commands.ToEndSessions(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.EndDevice(bearer.Session, target, now)
	})
	return err
}

// Disown first stops the device, so that it is out even if its past cannot be read, and adds nothing while that is read.
func (s Devices) Disown(ctx context.Context, bearer token.Bearer, target id.Session) (user.Disowning, error) {
	var by user.Disowner
	request := commands.ToEndSessions(bearer)
	stopped, err := s.Journal.Update(ctx, request, func(u *user.User, now time.Time) (_ []events.Event, err error) {
		if by, err = u.Disowner(bearer.Caller(), now); err != nil {
			return nil, err
		}
		return u.Stop(by, target, now)
	})
	if err == nil {
		err = s.Trails.Take(id.FamilyOf(bearer.Session))
	}
	if err != nil {
		return user.Disowning{}, err
	}
	footprint, err := s.Journal.Footprint(ctx, bearer.User, target)
	if err != nil {
		return user.Disowning{}, err
	}
	return s.disown(ctx, request, by, footprint, stopped.Events)
}

// Linked is the sign-in that the link in a message is about.
type Linked struct {
	User id.User
	user.Footprint
}

// Linked fails with user.ErrLinkSpent unless the link of a sign-in still works.
func (s Devices) Linked(ctx context.Context, signIn id.Family) (linked Linked, err error) {
	if err = s.Trails.Take(signIn); err == nil {
		linked.User, err = s.ReadModels.OwnerOf(ctx, signIn)
	}
	if err == nil {
		linked.Footprint, err = s.Journal.Footprint(ctx, linked.User, id.SessionOf(signIn, 0))
	}
	if errors.Is(err, fault.SessionNotFound) {
		return linked, user.ErrLinkSpent
	}
	return linked, cmp.Or(err, linked.CheckLink(s.Journal.Now()))
}

// DisownByLink disowns the device of a sign-in, for whoever holds the link in the message about it.
func (s Devices) DisownByLink(ctx context.Context, linked Linked) (user.Disowning, error) {
	request := commands.Anonymously(linked.User)
	request.Priority = journal.EndsSessions
	return s.disown(ctx, request, user.ByLink, linked.Footprint, nil)
}

func (s Devices) disown(
	ctx context.Context, request journal.Request, by user.Disowner, footprint user.Footprint, earlier []events.Event,
) (user.Disowning, error) {
	outcome, err := s.Journal.Update(ctx, request, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.Disown(by, footprint, now)
	})
	if err != nil {
		return user.Disowning{}, err
	}
	return outcome.User.Disowning(by, footprint, append(earlier, outcome.Events...), outcome.At), nil
}
