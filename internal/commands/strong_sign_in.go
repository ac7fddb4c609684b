package commands

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// OfferTOTP returns a new secret for the bearer's authenticator app, bare and as a URI.
func (s Factors) OfferTOTP(ctx context.Context, bearer token.Bearer) (key, uri secret.Text, err error) {
	_, err = s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		app, link, err := onetime.NewAuthenticator(s.AuthenticatorName, cmp.Or(u.Profile().Phone.E164(), bearer.User.String()))
		if key, uri = secret.Text(app.Secret), link; err != nil {
			return nil, err
		}
		return u.OfferTOTP(bearer.Caller(), app, now)
	})
	return key, uri, err
}

// StrongSignIn is what comes of turning it on.
type StrongSignIn struct {
	// RecoveryCodes cannot be had again.
	RecoveryCodes   []secret.Text
	RemovedPasskeys []user.Passkey
	RemovedTOTP     bool
}

// ConfirmTOTP turns strong sign-in on.
func (s Factors) ConfirmTOTP(ctx context.Context, bearer token.Bearer, code secret.Text, keep []id.Passkey) (StrongSignIn, error) {
	return s.setStrong(ctx, bearer, func(u *user.User, digests events.RecoveryCodes, now time.Time) ([]events.Event, error) {
		return u.ConfirmTOTP(bearer.Caller(), onetime.Guess(code), keep, digests, now)
	})
}

// SetStrongSignIn returns what counts only if it is turned on.
func (s Factors) SetStrongSignIn(ctx context.Context, bearer token.Bearer, enabled bool, keep user.Factors) (StrongSignIn, error) {
	return s.setStrong(ctx, bearer, func(u *user.User, digests events.RecoveryCodes, now time.Time) ([]events.Event, error) {
		return u.SetStrongSignIn(bearer.Caller(), enabled, keep, digests, now)
	})
}

func (s Factors) setStrong(
	ctx context.Context, bearer token.Bearer, rule func(*user.User, events.RecoveryCodes, time.Time) ([]events.Event, error),
) (StrongSignIn, error) {
	var before *user.User
	codes, digests := onetime.NewRecoveryCodes()
	outcome, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		before = u
		return rule(u, digests, now)
	})
	if err != nil {
		return StrongSignIn{}, err
	}
	kept := outcome.User.Passkeys()
	return StrongSignIn{
		RecoveryCodes: codes, RemovedTOTP: before.Profile().HasTOTP && !outcome.User.Profile().HasTOTP,
		RemovedPasskeys: slices.DeleteFunc(before.Passkeys(), func(p user.Passkey) bool { return slices.Contains(kept, p) }),
	}, nil
}
