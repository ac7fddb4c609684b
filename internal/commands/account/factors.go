package account

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Factors sets a user's PIN, password, two-factor and strong sign-in.
type Factors struct {
	Journal *journal.Journal
	Hasher  *secret.Hasher
	// AuthenticatorName is what an authenticator app lists its codes under.
	AuthenticatorName string
}

// Why a new secret is refused.
var (
	ErrGuessablePin      = fmt.Errorf("%w: the PIN is too easy to guess", fault.Validation)
	ErrGuessablePassword = fmt.Errorf("%w: the password is too easy to guess", fault.Validation)
	ErrExposedPin        = fmt.Errorf("%w: a disowned device knows the PIN", fault.Validation)
	ErrExposedPassword   = fmt.Errorf("%w: a disowned device knows the password", fault.Validation)
)

// SetCredential sets the bearer's PIN or password.
func (s Factors) SetCredential(ctx context.Context, bearer token.Bearer, method events.Method, text secret.Text) error {
	// Checked before hashing too, so that a revoked token cannot keep the hasher busy.
	u, now, err := commands.ReadAs(ctx, s.Journal, bearer, commands.ByOwner)
	if err != nil {
		return err
	}
	switch number := u.Profile().Phone; {
	case method == events.PinCode && secret.IsGuessablePin(text, number):
		return ErrGuessablePin
	case method == events.Password && secret.IsGuessablePassword(text, number):
		return ErrGuessablePassword
	}
	if _, err := u.MaySetCredential(bearer.Caller(), method, now); err != nil {
		return err
	}
	for _, exposed := range u.Exposed() {
		switch matches, err := s.Hasher.Matches(ctx, exposed, text); {
		case err != nil:
			return err
		case matches && method == events.PinCode:
			return ErrExposedPin
		case matches:
			return ErrExposedPassword
		}
	}
	hash, err := s.Hasher.Hash(ctx, text)
	if err != nil {
		return err
	}
	_, err = s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SetCredential(bearer.Caller(), method, hash, now)
	})
	return err
}

// SetTwoFactor turns the bearer's two-factor sign-in on or off.
func (s Factors) SetTwoFactor(ctx context.Context, bearer token.Bearer, enabled bool) error {
	_, err := s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SetTwoFactor(bearer.Caller(), enabled, now)
	})
	return err
}

// OfferTOTP returns a new secret for the bearer's authenticator app, bare and as a URI.
func (s Factors) OfferTOTP(ctx context.Context, bearer token.Bearer) (key, uri secret.Text, err error) {
	_, err = s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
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
	outcome, err := s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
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
