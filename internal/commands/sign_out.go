package commands

import (
	"context"
	"errors"
	"strconv"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/user"
)

// SignOut ends the bearer's device, or all of their devices.
func (s *Service) SignOut(ctx context.Context, bearer token.Bearer, allDevices bool) error {
	return s.signOut(ctx, bearer, allDevices, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SignOut(bearer.Session, allDevices, now), nil
	})
}

// SignOutByRefreshToken ends the device of a browser whose access token has expired.
func (s *Service) SignOutByRefreshToken(ctx context.Context, presented []secret.Text, from events.Device) error {
	bearer, err := s.pickRefreshToken(ctx, presented, toEndSessions)
	if errors.Is(err, fault.RefreshInvalid) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.signOut(ctx, bearer, false, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SignOutByRefreshToken(bearer.Session, from, s.Policy, now), nil
	})
}

func (s *Service) signOut(ctx context.Context, bearer token.Bearer, allDevices bool, decide journal.Decision) error {
	outcome, err := s.Journal.Update(ctx, toEndSessions(bearer), decide)
	if err != nil {
		return err
	}
	s.Metrics.SignOuts.WithLabelValues(strconv.FormatBool(allDevices)).Inc()
	s.Log.InfoContext(ctx, "sign-out", "userId", bearer.User, "revokedCount", len(outcome.Events), "allDevices", allDevices)
	return nil
}
