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
		var app *user.Session
		op.check = func(u *user.User, now time.Time) error {
			err := commands.CheckOwnership(ctx, s.ReadModels, u, *session, now)
			switch found, active := u.ActiveSession(*session, now); {
			case err != nil || !followRotation:
			case active && !found.Via.IsZero(): // it may end before its turn
				app = &found
			case !active && len(u.ActiveSessions(now)) > 0:
				app, err = s.endedAppSession(ctx, *session)
			}
			return err
		}
		op.decide = func(u *user.User, now time.Time, result *events.AdminResult) (revoked []events.Event, _ error) {
			if app != nil {
				return u.RevokeDeviceOf(*app, c.request(), now), nil
			}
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

// endedAppSession says where an app's session was, which the state has forgotten. It returns nil for any other session.
func (s *Changes) endedAppSession(ctx context.Context, session id.Session) (*user.Session, error) {
	signIn, err := s.ReadModels.AppSignIn(ctx, id.FamilyOf(session))
	if signIn == nil {
		return nil, err
	}
	return &user.Session{ID: session, Via: signIn.Via, KnownDevice: signIn.KnownDevice}, nil
}
