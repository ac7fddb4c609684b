package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

// Factors sets a user's PIN, password and strong sign-in.
type Factors struct {
	Owners
	Hasher *secret.Hasher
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

// ErrOutdatedForm means that a way in has changed since a form was shown. So the form may not do what it said, or may undo a later one.
var ErrOutdatedForm = fmt.Errorf("%w: the account has changed since the form was shown", fault.ConcurrencyConflict)

// Form is the page's form that a change comes from. It is zero for a request to the API.
type Form struct {
	Retry commands.Retry
	// WaysIn is the account's mark of that name when the form was shown.
	WaysIn string
}

func (f Form) check(u *user.User) error {
	if f.WaysIn != "" && f.WaysIn != u.WaysIn() {
		return ErrOutdatedForm
	}
	return nil
}

// SecretSet is what a form has done with its PIN or password.
type SecretSet struct {
	// Before means that an earlier sending has set it. This one's text is not looked at, or the form could be used to guess.
	Before bool
	// Same means that it has replaced an equal one.
	Same bool
}

// salt follows from the form. So if the form is sent again, the stored hash shows that it has done its work, and with which result.
func (f Form) salt(same bool) secret.Salt {
	return secret.Salt(f.Retry.ID("salt", strconv.FormatBool(same)))
}

func (f Form) hasSet(stored secret.Hash) SecretSet {
	same := stored.HasSalt(f.salt(true))
	return SecretSet{Before: same || stored.HasSalt(f.salt(false)), Same: same}
}

// SetCredential sets the bearer's PIN or password. An equal one is stored too, so that nobody tests a guess without a trace.
func (s Factors) SetCredential(
	ctx context.Context, bearer token.Bearer, method events.Method, text secret.Text, form Form,
) (set SecretSet, _ error) {
	u, now, err := s.Account(ctx, bearer)
	if err != nil {
		return set, err
	}
	former := u.CredentialOf(bearer.Session, method, now)
	if earlier := form.hasSet(former); earlier.Before {
		return earlier, s.Journal.Store.Confirm(ctx)
	}
	if err = s.checkCredential(ctx, u, bearer.Caller(), method, text, now); err == nil && form.Retry != "" && former != "" {
		set.Same, err = s.Hasher.Matches(ctx, former, text)
	}
	if err != nil {
		return set, err
	}
	hash, err := s.Hasher.Hash(ctx, text, form.salt(set.Same))
	if err != nil {
		return set, err
	}
	err = s.Change(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		if earlier := form.hasSet(u.CredentialOf(bearer.Session, method, now)); earlier.Before {
			set = earlier
			return nil, nil
		} else if err := form.check(u); err != nil {
			return nil, err
		}
		return u.SetCredential(by, method, hash, now)
	})
	return set, err
}

// checkCredential comes before hashing, so that a revoked token cannot keep the hasher busy.
func (s Factors) checkCredential(
	ctx context.Context, u *user.User, by user.Caller, method events.Method, text secret.Text, now time.Time,
) error {
	switch number := u.Profile().Phone; {
	case method == events.PinCode && secret.IsGuessablePin(text, number):
		return ErrGuessablePin
	case method == events.Password && secret.IsGuessablePassword(text, number):
		return ErrGuessablePassword
	}
	if _, err := u.MaySetCredential(by, method, now); err != nil {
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
	return nil
}

// OfferTOTP returns a new secret for the bearer's authenticator app, bare and as a URI.
func (s Factors) OfferTOTP(ctx context.Context, bearer token.Bearer) (key, uri secret.Text, err error) {
	err = s.Change(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		app, link, err := onetime.NewAuthenticator(s.AuthenticatorName, cmp.Or(u.Profile().Phone.E164(), bearer.User.String()))
		if key, uri = secret.Text(app.Secret), link; err != nil {
			return nil, err
		}
		return u.OfferTOTP(by, app, now)
	})
	return key, uri, err
}

// StrongSignIn is the result of turning strong sign-in on.
type StrongSignIn struct {
	// RecoveryCodes cannot be had again.
	RecoveryCodes   []secret.Text
	RemovedPasskeys []user.Passkey
	RemovedTOTP     bool
}

// ConfirmTOTP turns strong sign-in on.
func (s Factors) ConfirmTOTP(
	ctx context.Context, bearer token.Bearer, app user.NewApp, keep user.Factors, form Form,
) (StrongSignIn, error) {
	return s.setStrong(ctx, bearer, form, func(u *user.User, digests events.RecoveryCodes, now time.Time) ([]events.Event, error) {
		return u.ConfirmTOTP(bearer.Caller(), app, keep, digests, now)
	})
}

// SetStrongSignIn turns strong sign-in on or off. The result means something only when it is turned on.
func (s Factors) SetStrongSignIn(
	ctx context.Context, bearer token.Bearer, enabled bool, keep user.Factors, form Form,
) (StrongSignIn, error) {
	return s.setStrong(ctx, bearer, form, func(u *user.User, digests events.RecoveryCodes, now time.Time) ([]events.Event, error) {
		return u.SetStrongSignIn(bearer.Caller(), enabled, keep, digests, now)
	})
}

// RecoveryCodesOf returns the recovery codes that a request made, or nil if the account no longer has them.
func RecoveryCodesOf(u *user.User, request commands.Retry) []secret.Text {
	if codes, digests := onetime.RecoveryCodes(request.Seed()); u.HasRecoveryCodes(digests) {
		return codes
	}
	return nil
}

// setStrong derives the recovery codes from the form. If the account already has them, the form was sent before, and changes nothing.
func (s Factors) setStrong(
	ctx context.Context, bearer token.Bearer, form Form,
	rule func(*user.User, events.RecoveryCodes, time.Time) ([]events.Event, error),
) (StrongSignIn, error) {
	var before *user.User
	codes, digests := onetime.RecoveryCodes(form.Retry.Seed())
	outcome, err := s.update(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		if before = u; u.HasRecoveryCodes(digests) {
			return nil, u.Authorize(by.Session, now)
		}
		decided, err := rule(u, digests, now)
		if outdated := form.check(u); outdated != nil && (decided != nil || errors.Is(err, fault.Validation)) {
			return nil, outdated
		}
		return decided, err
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
