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

// RecoveryCodesLeft counts those that have not been used.
func (u *User) RecoveryCodesLeft() int {
	return len(slices.DeleteFunc(slices.Clone(u.second.RecoveryCodes[:]), id.RecoveryCode.IsZero))
}

// ConfirmTOTP sets the offered app, and turns strong sign-in on.
func (u *User) ConfirmTOTP(
	by Caller, stepOf TOTPGuess, keep []id.Passkey, recovery events.RecoveryCodes, now time.Time,
) ([]events.Event, error) {
	if err := u.authorizeChange(by, events.TOTPSetting, now); err != nil {
		return nil, err
	}
	if u.second.Offered.Secret == "" {
		return nil, fault.ConfirmationExpired
	}
	step := stepOf(u.second.Offered, now)
	if step == 0 {
		return nil, fault.ConfirmationInvalid
	}
	set := []events.Event{&events.TOTPSet{Authenticator: events.Private(u.second.Offered), Step: step}}
	on, err := u.After(set, now).turnStrongOn(by, Factors{keep, true}, recovery, now)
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
	if last, found := session.proofBehind(by); by.Strong && found {
		keep = Factors{append(slices.Clip(keep.Passkeys), last.Passkey), keep.TOTP || last.Strong == events.TOTP}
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
