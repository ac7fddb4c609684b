package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
)

// Profile returns what the bearer may see of their own.
func (s Profiles) Profile(ctx context.Context, bearer token.Bearer) (user.Profile, error) {
	u, now, err := s.Account(ctx, bearer)
	if err != nil {
		return user.Profile{}, err
	}
	return u.ProfileFor(bearer.Session, now), nil
}

// UpdateProfile changes the name and the email. An empty one stays as it is.
func (s Profiles) UpdateProfile(ctx context.Context, bearer token.Bearer, firstName, email string) (user.Profile, error) {
	outcome, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.UpdateProfile(bearer.Caller(), firstName, email, now)
	})
	if err != nil {
		return user.Profile{}, err
	}
	return outcome.User.ProfileFor(bearer.Session, outcome.At), nil
}

// RemoveEmail leaves the bearer's account without an email.
func (s Profiles) RemoveEmail(ctx context.Context, bearer token.Bearer) error {
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RemoveEmail(bearer.Caller(), now)
	})
	return err
}

// CloseAccount archives the bearer's account.
func (s Profiles) CloseAccount(ctx context.Context, bearer token.Bearer) error {
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.Close(bearer.Caller(), now)
	})
	return err
}
