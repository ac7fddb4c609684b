package user

import (
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Why the factors to keep are not accepted.
var (
	ErrNoSuchPasskey = fmt.Errorf("%w: the account has no such passkey", fault.Validation)
	ErrNoApp         = fmt.Errorf("%w: the account has no authenticator app", fault.Validation)
	ErrNoneKept      = fmt.Errorf("%w: no factor is proved or named", fault.ReauthenticationRequired)
)

// Factors are some of an account's strong ones.
type Factors struct {
	Passkeys []id.Passkey
	TOTP     bool
	// Chosen says that the person has picked these from a list. So the one that gave her proof is not kept beside them.
	Chosen bool
}

// OfferTOTP keeps a new secret until a code confirms it. An earlier app goes on working meanwhile.
func (u *User) OfferTOTP(by Caller, app events.Authenticator, now time.Time) ([]events.Event, error) {
	if err := u.authorizeChange(by, events.TOTPSetting, now); err != nil {
		return nil, err
	}
	return []events.Event{&events.TOTPOffered{Authenticator: events.Private(app)}}, nil
}

// HasAuthenticator reports whether this is the secret of the account's app.
func (u *User) HasAuthenticator(key string) bool {
	return u.profile.HasTOTP && u.second.Authenticator.Secret == key
}

// WaysIn is a mark that changes with the account's PIN, password, passkeys, authenticator app and recovery codes.
// It changes too when the SMS codes in hand are cancelled.
func (u *User) WaysIn() string {
	all := fmt.Append(nil, u.epoch)
	for _, passkey := range u.passkeys {
		all = append(all, passkey.ID[:]...)
	}
	return fmt.Sprintf("%x", id.Digest(all))
}

// AppMark tells the account's authenticator app from an earlier one. It is too short to confirm a guess at the secret.
func (u *User) AppMark() string {
	digest := id.Digest([]byte(u.second.Authenticator.Secret))
	return fmt.Sprintf("app-%x", digest[:2])
}

// IsOffered reports whether this is the secret of the app that is being set up.
func (u *User) IsOffered(key string) bool { return key != "" && u.second.Offered.Secret == key }

// RecoveryCodes returns the digests of those that have not been used.
func (u *User) RecoveryCodes() events.RecoveryCodes { return u.second.RecoveryCodes }

// HasRecoveryCodes reports whether these are the account's, though some may be used.
func (u *User) HasRecoveryCodes(codes events.RecoveryCodes) bool {
	return slices.ContainsFunc(u.second.RecoveryCodes[:], func(own id.RecoveryCode) bool {
		return !own.IsZero() && slices.Contains(codes[:], own)
	})
}

// RecoveryCodesLeft counts those that have not been used.
func (u *User) RecoveryCodesLeft() int {
	return len(slices.DeleteFunc(slices.Clone(u.second.RecoveryCodes[:]), id.RecoveryCode.IsZero))
}

// NewApp is the first code of the authenticator app that is being set up.
type NewApp struct {
	Code TOTPGuess
	// ThenStepUp leaves the code unused, for a caller that goes on to step up with it.
	ThenStepUp bool
}

// ConfirmTOTP sets the offered app, and turns strong sign-in on.
func (u *User) ConfirmTOTP(by Caller, app NewApp, keep Factors, recovery events.RecoveryCodes, now time.Time) ([]events.Event, error) {
	if err := u.authorizeChange(by, events.TOTPSetting, now); err != nil {
		return nil, err
	}
	if u.second.Offered.Secret == "" {
		return nil, fault.ConfirmationExpired
	}
	step := app.Code(u.second.Offered, now)
	if step == 0 {
		return nil, fault.ConfirmationInvalid
	} else if app.ThenStepUp {
		step--
	}
	keep.TOTP = true
	set := []events.Event{&events.TOTPSet{Authenticator: events.Private(u.second.Offered), Step: step}}
	on, err := u.After(set, now).turnStrongOn(by, keep, recovery, now)
	if err != nil {
		return nil, err
	}
	return append(set, on...), nil
}

// SetStrongSignIn turns it off, or on with new recovery codes, even if it is on already.
func (u *User) SetStrongSignIn(
	by Caller, enabled bool, keep Factors, recovery events.RecoveryCodes, now time.Time,
) ([]events.Event, error) {
	switch err := u.authorizeChange(by, events.StrongSetting, now); {
	case err != nil || !enabled && !u.profile.Strong:
		return nil, err
	case !enabled:
		return []events.Event{&events.StrongSignInSet{}}, nil
	case !u.hasStrongFactor():
		return nil, fault.StrongFactorNeeded
	}
	return u.turnStrongOn(by, keep, recovery, now)
}

// turnStrongOn keeps only the factors that the caller has proved or named, and signs out
// the other devices. An SMS alone may have let those in, and they may have added the rest.
func (u *User) turnStrongOn(by Caller, keep Factors, recovery events.RecoveryCodes, now time.Time) ([]events.Event, error) {
	switch {
	case slices.ContainsFunc(keep.Passkeys, func(named id.Passkey) bool { return u.passkey(named) == nil }):
		return nil, ErrNoSuchPasskey
	case keep.TOTP && !u.profile.HasTOTP:
		return nil, ErrNoApp
	}
	session, _ := u.ActiveSession(by.Session, now)
	if last, found := session.proofBehind(by); by.Strong && found && !keep.Chosen {
		keep.Passkeys, keep.TOTP = append(slices.Clip(keep.Passkeys), last.Passkey), keep.TOTP || last.Strong == events.TOTP
	}
	var change []events.Event
	for _, passkey := range u.passkeys {
		if !slices.Contains(keep.Passkeys, passkey.ID) {
			change = append(change, &events.PasskeyRemoved{ID: passkey.ID})
		}
	}
	if u.profile.HasTOTP && !keep.TOTP {
		change = append(change, &events.TOTPRemoved{})
	}
	if !u.After(change, now).hasStrongFactor() {
		return nil, ErrNoneKept
	}
	on := &events.StrongSignInSet{Enabled: true, RecoveryCodes: events.Private(recovery)}
	return u.endOthersAfter(append(change, on), by.Session, now), nil
}

func (u *User) applyStrongSignIn(e *events.StrongSignInSet) {
	if !e.Enabled {
		u.second, u.profile.HasTOTP = secondFactors{}, false
	}
	u.profile.Strong, u.second.RecoveryCodes, u.second.Offered = e.Enabled, e.RecoveryCodes.Value, events.Authenticator{}
	u.epoch++
}
