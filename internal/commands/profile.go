package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/user"
)

// Profile returns the bearer's own profile, even if their session was revoked.
func (s *Service) Profile(ctx context.Context, bearer token.Bearer) (user.Profile, error) {
	u, _, err := s.Journal.Read(ctx, byOwner(bearer))
	if err != nil {
		return user.Profile{}, err
	}
	if !u.Exists() || u.Profile().Erased {
		return user.Profile{}, fault.Unauthorized
	}
	return u.Profile(), nil
}

// Account returns the bearer's whole state, if their proof is recent.
func (s *Service) Account(ctx context.Context, bearer token.Bearer) (*user.User, time.Time, error) {
	u, now, err := s.readAs(ctx, bearer, byOwner)
	if err != nil {
		return nil, now, err
	}
	return u, now, u.AuthorizeSensitive(bearer.Caller(), now)
}

// UpdateProfile changes the name and the email. An empty one stays as it is.
func (s *Service) UpdateProfile(ctx context.Context, bearer token.Bearer, firstName, email string) (user.Profile, error) {
	outcome, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.UpdateProfile(bearer.Session, firstName, email, now)
	})
	if err != nil {
		return user.Profile{}, err
	}
	return outcome.User.Profile(), nil
}

// RemoveEmail leaves the bearer's account without an email.
func (s *Service) RemoveEmail(ctx context.Context, bearer token.Bearer) error {
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RemoveEmail(bearer.Session, now)
	})
	return err
}

// CloseAccount archives the bearer's account.
func (s *Service) CloseAccount(ctx context.Context, bearer token.Bearer) error {
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.Close(bearer.Caller(), now)
	})
	return err
}
