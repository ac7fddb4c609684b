package admin

import (
	"context"
	"strconv"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// revoke ends one of a user's sessions, or all of them if none is named.
func revoke(u *user.User, a *attempt) (revoked []events.Event, _ error) {
	switch {
	case a.SessionID == nil:
		revoked = u.RevokeAll(a.request(), a.now)
	case a.appSession != nil:
		revoked = u.RevokeDeviceOf(*a.appSession, a.request(), a.now)
	default:
		revoked, a.result.ActiveSuccessorID = u.RevokeOne(*a.SessionID, a.FollowRotation, a.request(), a.now)
	}
	return revoked, nil
}

func revocationVariant(c wire.Change) string {
	if c.SessionID == nil {
		return ""
	}
	return strconv.FormatBool(c.FollowRotation)
}

// findSession checks that the named session is this user's. If it is an app's, it also finds the browser that the app was signed in from.
func findSession(ctx context.Context, u *user.User, a *attempt) error {
	if a.SessionID == nil {
		return nil
	}
	session := *a.SessionID
	err := commands.CheckOwnership(ctx, a.ReadModels, u, session, a.now)
	switch found, active := u.ActiveSession(session, a.now); {
	case err != nil || !a.FollowRotation:
	case active && !found.Via.IsZero(): // it may end before its turn
		a.appSession = &found
	case !active && len(u.ActiveSessions(a.now)) > 0:
		a.appSession, err = a.endedAppSession(ctx, session)
	}
	return err
}

// endedAppSession says where an app's session was, which the state has forgotten. It returns nil for any other session.
func (s *Changes) endedAppSession(ctx context.Context, session id.Session) (*user.Session, error) {
	signIn, err := s.ReadModels.AppSignIn(ctx, id.FamilyOf(session))
	if signIn == nil {
		return nil, err
	}
	return &user.Session{ID: session, Via: signIn.Via, KnownDevice: signIn.KnownDevice}, nil
}
