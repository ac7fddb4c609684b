package commands

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Authorize fails with fault.Unauthorized unless the bearer's device is signed in.
func (s Profiles) Authorize(ctx context.Context, bearer token.Bearer) error {
	_, _, err := readAs(ctx, s.Journal, bearer, byOwner)
	return err
}

// AuthorizeEnding is Authorize before a command that only ends sessions. It does not wait behind the user's other commands.
func (s Profiles) AuthorizeEnding(ctx context.Context, bearer token.Bearer) error {
	_, _, err := readAs(ctx, s.Journal, bearer, toEndSessions)
	return err
}

// Account returns the bearer's whole state, if their device is signed in.
func (s Profiles) Account(ctx context.Context, bearer token.Bearer) (*user.User, time.Time, error) {
	return readAs(ctx, s.Journal, bearer, byOwner)
}

// EndDevice signs out the device that one of the bearer's sessions belongs to.
func (s Devices) EndDevice(ctx context.Context, bearer token.Bearer, target id.Session) error {
	u, now, err := readAs(ctx, s.Journal, bearer, toEndSessions)
	if err != nil {
		return err
	}
	if err := checkOwnership(ctx, s.ReadModels, u, target, now); err != nil {
		return err
	}
	_, err = s.Journal.Update(ctx, toEndSessions(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.EndDevice(bearer.Session, target, now)
	})
	return err
}

// readAs tells a revoked token so, even if the account is damaged.
func readAs(
	ctx context.Context, j *journal.Journal, bearer token.Bearer, request func(token.Bearer) journal.Request,
) (*user.User, time.Time, error) {
	u, now, err := j.Read(ctx, request(bearer))
	if u == nil {
		return nil, now, err
	}
	return u, now, cmp.Or(u.Authorize(bearer.Session, now), err)
}
