package signin

import (
	"context"
	"errors"
	"strconv"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// SignOut ends the bearer's device, or all of their devices. It also ends any of theirs whose refresh
// token the caller is about to drop, as a tab does whose access token is from an earlier sign-in.
func (s Sessions) SignOut(ctx context.Context, bearer token.Bearer, refreshTokens []secret.Text, allDevices bool) error {
	held := []id.Session{bearer.Session}
	for _, other := range s.genuineRefreshTokens(refreshTokens) {
		if other.User == bearer.User {
			held = append(held, other.Session)
		}
	}
	return s.signOut(ctx, bearer, allDevices, func(u *user.User, now time.Time) ([]events.Event, error) {
		// An app may have lost its session because it was removed, and must then end nobody else's.
		if err := u.Authorize(bearer.Session, now); err != nil && allDevices && bearer.App != "" {
			return nil, err
		}
		return u.SignOut(held, allDevices, now), nil
	})
}

// SignOutByRefreshToken ends the device of a caller whose access token has expired.
func (s Sessions) SignOutByRefreshToken(ctx context.Context, r RefreshRequest) error {
	bearer, err := s.pickRefreshToken(ctx, r, commands.ToEndSessions)
	if errors.Is(err, fault.RefreshInvalid) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.signOut(ctx, bearer, false, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SignOutByRefreshToken(s.presented(bearer, r), s.Policy, now), nil
	})
}

func (s Sessions) signOut(ctx context.Context, bearer token.Bearer, allDevices bool, decide journal.Decision) error {
	outcome, err := s.Journal.Update(ctx, commands.ToEndSessions(bearer), decide)
	if err != nil {
		return err
	}
	s.Metrics.SignOuts.WithLabelValues(strconv.FormatBool(allDevices)).Inc()
	s.Log.InfoContext(ctx, "sign-out", "userId", bearer.User, "revokedCount", len(commands.RevokedBy(outcome.Events)), "allDevices",
		allDevices)
	return nil
}
