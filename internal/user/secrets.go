package user

import (
	"cmp"
	"errors"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Comparison is the claim to know a PIN or password. It comes hashed and compared, which is too slow to do inside a decision.
type Comparison struct {
	Method  events.Method
	Against secret.Hash
	Matched bool
	// BeforeCode says that, under 2FA, the caller will go on to the SMS code.
	BeforeCode bool
	// ToKeep counts only if the guess has matched.
	ToKeep events.ShortcutKept
}

// Challenge returns the hash to compare a PIN or password with, or why it will
// not be compared. The hash is empty for an unknown user or an unset secret.
func (u *User) Challenge(c Comparison, attempt Attempt, p Policy, now time.Time) (secret.Hash, error) {
	t := u.trial(attempt, p, now)
	if !u.answersTo(t.Phone) {
		return "", nil
	}
	if err := u.mayGuess(t); err != nil {
		return "", err
	}
	hash := u.credentialOn(t.device, c.Method, now)
	misplaced := c.Method == events.PinCode && p.PinOnKnownDevices && t.device.IsZero() || u.isBarredAsExposed(c.Method, t.device, now)
	if hash != "" && (u.isOutOfGuesses(t) || misplaced || u.profile.TwoFactor && !c.BeforeCode && !t.SignedIn) {
		return "", fault.TwoFactorRequired
	}
	return hash, nil
}

// judge checks all again on current state, so parallel guesses get no more verdicts than the limit.
func (c Comparison) judge(u *User, t trial) (events.Proof, []events.Event, error) {
	switch hash, err := u.Challenge(c, t.Attempt, t.Policy, t.now); {
	case err != nil:
		return events.Proof{}, nil, err
	case hash == "" || hash != c.Against && *u.credentialFields(c.Method).hash != c.Against: // unset, or replaced since the comparison
		return events.Proof{}, nil, fault.SignInFailed
	case !c.Matched:
		return u.fail(c.Method, t)
	}
	return events.Proof{Method: c.Method}, nil, nil
}

// VerifyPassword is SignIn, except that under 2FA the right password earns an SMS code.
func (u *User) VerifyPassword(c Comparison, attempt Attempt, code Code, p Policy, now time.Time) ([]events.Event, error) {
	if c.BeforeCode = u.profile.TwoFactor; !c.BeforeCode {
		return u.SignIn(c, attempt, p, now)
	}
	if _, failure, err := c.judge(u, u.trial(attempt, p, now)); err != nil {
		return failure, err
	}
	code.afterPassword = u.isOwnersSecret(c.Method, now)
	return u.RequestCode(code, attempt, p, now)
}

// MaySetCredential is asked before the secret is hashed, too.
func (u *User) MaySetCredential(by Caller, method events.Method, now time.Time) (filledBy id.KnownDevice, _ error) {
	return u.authorizeWriting(by, secretSettings[method], u.CredentialOf(by.Session, method, now) == "", now)
}

// SetCredential sets the PIN or the password. Replacing one signs out the other devices.
func (u *User) SetCredential(by Caller, method events.Method, hash secret.Hash, now time.Time) ([]events.Event, error) {
	filledBy, err := u.MaySetCredential(by, method, now)
	if err != nil {
		return nil, err
	}
	if u.credentialFields(method).hash == nil {
		return nil, errors.New("the method " + string(method) + " has no credential to set")
	}
	set := []events.Event{&events.CredentialSet{Method: method, Hash: events.Private(hash), FilledBy: filledBy}}
	if !u.isOwnersSecret(method, now) {
		return set, nil
	}
	return u.endOthersAfter(set, by.Session, now), nil
}

// CredentialOf returns the hash of the PIN or password that works on a session's device, or nothing.
func (u *User) CredentialOf(current id.Session, method events.Method, now time.Time) secret.Hash {
	session, _ := u.ActiveSession(current, now)
	return u.credentialOn(session.KnownDevice, method, now)
}

// Credential returns the hash of the account's own PIN or password, or nothing.
func (u *User) Credential(method events.Method) secret.Hash {
	if c := u.credentialFields(method); c.hash != nil {
		return cmp.Or(*c.own, *c.hash)
	}
	return ""
}

// setCredential replaces the fills too. It takes isSet apart from the hash, which is blank once the person is erased.
func (u *User) setCredential(method events.Method, hash secret.Hash, isSet bool) {
	if c := u.credentialFields(method); c.hash != nil {
		*c.hash, *c.own, *c.isSet = hash, "", isSet
	}
	u.noteFill(secretSettings[method], id.KnownDevice{})
	u.epoch++
}

type credentialFields struct {
	hash, own *secret.Hash
	isSet     *bool
}

// credentialFields returns where a method's hashes are kept. They are nil for a method that has none.
func (u *User) credentialFields(method events.Method) credentialFields {
	switch method {
	case events.PinCode:
		return credentialFields{&u.pinHash, &u.ownPinHash, &u.profile.HasPinCode}
	case events.Password:
		return credentialFields{&u.passwordHash, &u.ownPasswordHash, &u.profile.HasPassword}
	case events.SMS, events.Passkey, events.TOTP, events.RecoveryCode:
	}
	return credentialFields{}
}
