package account

import (
	"context"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// Devices ends a user's own sessions.
type Devices struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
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
