package commands

import (
	"context"
	"fmt"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

// ErrGuessable means that a new PIN or password is too easy to guess.
var ErrGuessable = fmt.Errorf("%w: too easy to guess", fault.Validation)

// SetCredential sets the bearer's PIN or password.
func (s Factors) SetCredential(ctx context.Context, bearer token.Bearer, method events.Method, text secret.Text) error {
	// Checked before hashing too, so that a revoked token cannot keep the hasher busy.
	u, now, err := readAs(ctx, s.Journal, bearer, byOwner)
	if err != nil {
		return err
	}
	if number := u.Profile().Phone; method == events.PinCode && secret.IsGuessablePin(text, number) ||
		method == events.Password && secret.IsGuessablePassword(text, number) {
		return ErrGuessable
	}
	if _, err := u.MaySetCredential(bearer.Caller(), method, now); err != nil {
		return err
	}
	hash, err := s.Hasher.Hash(ctx, text)
	if err != nil {
		return err
	}
	_, err = s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SetCredential(bearer.Caller(), method, hash, now)
	})
	return err
}

// SetTwoFactor turns the bearer's two-factor sign-in on or off.
func (s Factors) SetTwoFactor(ctx context.Context, bearer token.Bearer, enabled bool) error {
	_, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.SetTwoFactor(bearer.Caller(), enabled, now)
	})
	return err
}
