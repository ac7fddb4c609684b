package commands

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
)

// OfferTOTP returns a new secret for the bearer's authenticator app, bare and as a URI.
func (s *Service) OfferTOTP(ctx context.Context, bearer token.Bearer) (key, uri secret.Text, err error) {
	_, err = s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		app, link, err := onetime.NewAuthenticator(cmp.Or(u.Profile().Phone.E164(), bearer.User.String()))
		if key, uri = secret.Text(app.Secret), link; err != nil {
			return nil, err
		}
		return u.OfferTOTP(bearer.Caller(), app, now)
	})
	return key, uri, err
}

// ConfirmTOTP turns strong sign-in on, and returns the recovery codes, which cannot be had again.
func (s *Service) ConfirmTOTP(ctx context.Context, bearer token.Bearer, code secret.Text) ([]secret.Text, error) {
	codes, digests := onetime.NewRecoveryCodes()
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.ConfirmTOTP(bearer.Caller(), onetime.Guess(code), digests, now)
	})
	return codes, err
}

// SetStrongSignIn returns recovery codes, which count only if it is turned on.
func (s *Service) SetStrongSignIn(ctx context.Context, bearer token.Bearer, enabled bool) ([]secret.Text, error) {
	codes, digests := onetime.NewRecoveryCodes()
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SetStrongSignIn(bearer.Caller(), enabled, digests, now)
	})
	return codes, err
}
