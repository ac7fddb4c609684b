package admin

import (
	"context"
	"strconv"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// RevokeSessions ends one of a user's sessions, or all of them if session is nil.
func (s *Changes) RevokeSessions(ctx context.Context, c Change, session *id.Session, followRotation bool) (Changed, error) {
	op, target := operation{name: events.RevokeSessions}, "all"
	if session == nil {
		op.decide = func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
			return u.RevokeAll(c.request(), now), nil
		}
	} else {
		op.session, op.variant, target = *session, strconv.FormatBool(followRotation), session.String()
		op.check = func(u *user.User, now time.Time) error {
			return commands.CheckOwnership(ctx, s.ReadModels, u, *session, now)
		}
		op.decide = func(u *user.User, now time.Time, result *events.AdminResult) (revoked []events.Event, _ error) {
			revoked, result.ActiveSuccessorID = u.RevokeOne(*session, followRotation, c.request(), now)
			return revoked, nil
		}
	}
	changed, err := s.change(ctx, c, op)
	if err == nil && !changed.Replayed {
		s.Log.InfoContext(ctx, "admin-sessions-revoked",
			"userId", c.User, "sessionId", target, "count", len(changed.RevokedSessionIDs), "adminUserId", c.Admin.ID)
	}
	return changed, err
}
