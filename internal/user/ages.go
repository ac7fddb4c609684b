package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// ages holds since when the account has had each factor and each trusted device, for an approval to tell. A passkey knows its own.
type ages struct {
	Pin, Password, Authenticator time.Time
	Devices                      []datedTrust `json:",omitempty"`
}

type datedTrust struct {
	Device id.KnownDevice
	At     time.Time
}

// factors are those of which ages holds the time.
type factors struct {
	pin, password secret.Hash
	authenticator string
}

func (u *User) factors() factors {
	return factors{u.pinHash, u.passwordHash, u.second.Authenticator.Secret}
}

// dateFactors goes by what has changed, so that no way of setting a factor can leave it an older one's age.
func (u *User) dateFactors(were factors, at time.Time) {
	are := u.factors()
	if are.pin != were.pin {
		u.ages.Pin = at
	}
	if are.password != were.password {
		u.ages.Password = at
	}
	if are.authenticator != were.authenticator {
		u.ages.Authenticator = at
	}
}

// factorSetAt is now for one that has no date, and for a fill that time has just made the account's own.
func (u *User) factorSetAt(method events.Method, passkey id.Passkey, now time.Time) time.Time {
	if p := u.passkey(passkey); p != nil {
		return p.AddedAt
	} else if _, isFill := u.fillOn(id.KnownDevice{}, secretSettings[method], now); isFill {
		return now
	}
	return cmp.Or(map[events.Method]time.Time{ //nolint:exhaustive // no other approves
		events.PinCode: u.ages.Pin, events.Password: u.ages.Password, events.TOTP: u.ages.Authenticator,
	}[method], now)
}

// trustedSince is now for a device that has no date, or is on probation.
func (u *User) trustedSince(device id.KnownDevice, now time.Time) time.Time {
	if i := slices.IndexFunc(u.ages.Devices, func(t datedTrust) bool { return t.Device == device }); i >= 0 {
		return u.ages.Devices[i].At
	} else if p := u.probationOn(device); u.isServed(p, now) {
		return p.Terms.Until
	}
	return now
}

func secondsSince(at, now time.Time) int64 { return max(0, int64(now.Sub(at)/time.Second)) }

// dateTrust leaves its date to a device that has one.
func (u *User) dateTrust(device id.KnownDevice, since time.Time) {
	if !slices.ContainsFunc(u.ages.Devices, func(t datedTrust) bool { return t.Device == device }) {
		u.ages.Devices = append(slices.Clip(u.ages.Devices), datedTrust{device, since})
	}
}
