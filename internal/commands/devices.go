package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

// Authorize fails with fault.Unauthorized unless the bearer's device is signed in.
func (s *Service) Authorize(ctx context.Context, bearer token.Bearer) error {
	_, _, err := s.readAs(ctx, bearer)
	return err
}

// Devices returns the bearer's active sessions.
func (s *Service) Devices(ctx context.Context, bearer token.Bearer) ([]user.Session, error) {
	u, now, err := s.readAs(ctx, bearer)
	if err != nil {
		return nil, err
	}
	return u.ActiveSessions(now), nil
}

// EndDevice signs out the device that one of the bearer's sessions belongs to.
func (s *Service) EndDevice(ctx context.Context, bearer token.Bearer, target id.Session) error {
	u, now, err := s.readAs(ctx, bearer)
	if err != nil {
		return err
	}
	if err := s.checkOwnership(ctx, u, target, now); err != nil {
		return err
	}
	_, err = s.Journal.Update(ctx, bearer.User, owner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		if err := u.Authorize(bearer.Session, now); err != nil {
			return nil, err
		}
		return u.SignOut(target, false, now), nil
	})
	return err
}

func (s *Service) readAs(ctx context.Context, bearer token.Bearer) (*user.User, time.Time, error) {
	u, now, err := s.Journal.Read(ctx, bearer.User)
	if err != nil {
		return nil, now, err
	}
	return u, now, u.Authorize(bearer.Session, now)
}
