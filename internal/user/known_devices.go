package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	maxKnownDevices = 20
	// KnownDeviceLife is how long after its last sign-in a device stays known. Browsers keep no cookie longer.
	KnownDeviceLife = 400 * day

	failuresPerLockout = 10
	// After so many failures that kind of guess is refused. Lockouts alone would let a 4-digit PIN fall in 11 days.
	maxFailures = 30
	// maxUntrustedFailures holds for strangers and devices on probation together, since each SMS code can make another device.
	maxUntrustedFailures = 2 * maxFailures
)

// allowance is what one known device, or all strangers together, have used up since they last signed in.
type allowance struct {
	// Failures counts wrong PINs and passwords, and SecondFailures wrong second factors.
	Failures       int       `json:",omitzero"`
	SecondFailures int       `json:",omitzero"`
	LockedUntil    time.Time `json:",omitzero"`
	CooldownWaived bool      `json:",omitzero"`
}

type knownDevice struct {
	ID         id.KnownDevice
	SignedInAt time.Time
	// Key, if there is one, must come with the device's token.
	Key      events.Thumbprint `json:",omitzero"`
	Shortcut secret.Shortcut   `json:",omitzero"`
	allowance
}

// known returns the first of the devices that the account knows, or the zero id, which stands for the strangers.
func (u *User) known(shown []id.KnownDevice, now time.Time) id.KnownDevice {
	for _, device := range shown {
		if u.isKnown(device, now) {
			return device
		}
	}
	return id.KnownDevice{}
}

func (u *User) isKnown(device id.KnownDevice, now time.Time) bool {
	return slices.ContainsFunc(u.devices, func(d knownDevice) bool { return d.ID == device && now.Sub(d.SignedInAt) < KnownDeviceLife })
}

// isAround reports whether a device can still act as itself.
func (u *User) isAround(device id.KnownDevice, now time.Time) bool {
	return u.isKnown(device, now) || u.isSignedIn(device, now)
}

// Knows reports whether an attempt comes from one of the account's own devices.
func (u *User) Knows(attempt Attempt, now time.Time) bool {
	return attempt.SignedIn || !u.deviceIn(attempt, now).IsZero()
}

func (u *User) allowanceOf(device id.KnownDevice) *allowance {
	if known := u.device(device); known != nil {
		return &known.allowance
	}
	return &u.strangers
}

func (a *allowance) lockout(now time.Time) error {
	if now.Before(a.LockedUntil) {
		return fault.UserLockedOut.RetryAfter(a.LockedUntil.Sub(now))
	}
	return nil
}

// failuresOf returns the count that a wrong guess adds to. A code by SMS has its own.
func (a *allowance) failuresOf(method events.Method) *int {
	switch method {
	case events.PinCode, events.Password:
		return &a.Failures
	case events.TOTP, events.RecoveryCode:
		return &a.SecondFailures
	case events.SMS, events.Passkey:
	}
	return new(int)
}

// fail counts a wrong guess, and starts a lockout at every tenth.
func (u *User) fail(method events.Method, t trial) (events.Proof, []events.Event, error) {
	failed := t.failed(method)
	outcome := []events.Event{failed}
	if (*u.allowanceOf(t.device).failuresOf(method)+1)%failuresPerLockout == 0 {
		outcome = append(outcome, &events.UserLockedOut{Until: t.now.Add(t.Lockout), KnownDevice: t.device})
	}
	return events.Proof{}, outcome, failed.Refusal()
}

func (u *User) countFailure(e *events.SignInFailed, at time.Time) {
	*u.allowanceOf(e.KnownDevice).failuresOf(e.Method)++
	if secretSettings[e.Method] != "" && !u.isTrustedCaller(e.KnownDevice, at) {
		u.untrustedFailures++
	}
}

func (u *User) isOutOfGuesses(t trial) bool {
	return u.allowanceOf(t.device).Failures >= maxFailures ||
		u.untrustedFailures >= maxUntrustedFailures && !u.isTrustedCaller(t.device, t.now)
}

// isTrustedCaller is isTrusted where the zero id stands for the strangers.
func (u *User) isTrustedCaller(device id.KnownDevice, now time.Time) bool {
	return !device.IsZero() && u.isTrusted(device, now)
}

// WasUnlockedLately matters because each unlock gives a guesser more tries.
func (u *User) WasUnlockedLately(now time.Time) bool { return now.Sub(u.unlockedAt) < 30*day }

// Unlock gives everyone a fresh allowance.
func (u *User) Unlock(AdminRequest, time.Time) []events.Event {
	if u.profile.Erased {
		return nil
	}
	return []events.Event{&events.UserUnlocked{}}
}

func (u *User) applyUnlock() {
	u.strangers, u.untrustedFailures = allowance{}, 0
	for i := range u.devices {
		u.devices[i].allowance = allowance{}
	}
	for i := range u.codes {
		u.codes[i].Pardoned = true
	}
}

// remember makes room among the trusted devices or among those on probation, so that these cannot push those out.
func (u *User) remember(device id.KnownDevice, key events.Thumbprint, at time.Time) {
	if device.IsZero() {
		return
	}
	remembered := knownDevice{ID: device, SignedInAt: at, Key: key, allowance: allowance{CooldownWaived: true}}
	if before := u.device(device); before != nil {
		remembered.Shortcut = before.Shortcut
	}
	u.forget(device)
	trusted, room := u.isTrusted(device, at), maxKnownDevices
	for i := range slices.Backward(u.devices) {
		if u.isTrusted(u.devices[i].ID, at) == trusted {
			if room--; room <= 0 {
				u.devices = slices.Delete(u.devices, i, i+1)
			}
		}
	}
	u.devices = append(u.devices, remembered)
}

func (u *User) forget(device id.KnownDevice) {
	u.devices = slices.DeleteFunc(u.devices, func(d knownDevice) bool { return d.ID == device })
}

func (u *User) isSignedIn(device id.KnownDevice, now time.Time) bool {
	return slices.ContainsFunc(u.sessions, func(s Session) bool { return s.KnownDevice == device && s.activeAt(now) })
}
