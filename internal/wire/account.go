package wire

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/user"
)

// ProfileOf returns the body for a profile.
func ProfileOf(p user.Profile) Profile {
	return Profile{
		ID: p.ID, PhoneNumber: OrNull(p.Phone.E164()), FirstName: OrNull(p.Public.FirstName), Email: OrNull(p.Email), Status: p.Status,
		PhoneNumberConfirmedAt: OrNull(p.PhoneConfirmedAt), LastSignInAt: OrNull(p.LastSignInAt),
		TwoFactorEnabled: p.TwoFactor, HasPinCode: p.HasPinCode, HasPassword: p.HasPassword, NextAction: p.NextAction(),
		StrongSignInEnabled: p.Strong, HasTOTP: p.HasTOTP, HasPasskey: p.Passkeys > 0, Probation: ProbationOf(p.Probation),
		Claims: json.RawMessage(p.Claims), EmailConfirmed: p.EmailConfirmed, Exposed: p.Exposed, AddedByIntruder: p.Planted,
	}
}

// DeviceOf returns the body for the device of a session.
func DeviceOf(s user.Session) Device {
	return Device{Platform: s.Platform, ClientID: s.App, Bound: s.IsBound(), Device: s.Device}
}

// ProbationOf returns nil for a device that is trusted.
func ProbationOf(p *user.Probation) *Probation {
	if p == nil {
		return nil
	}
	return &Probation{OrNull(p.Until), p.Proofs}
}

// UserOf returns the body for an account.
func UserOf(p user.Profile, now time.Time) User {
	body := User{
		Profile: ProfileOf(p), RegisteredAt: p.RegisteredAt, Erased: p.Erased, Damaged: p.Damaged, Held: p.Held, Blocked: p.Blocked,
	}
	if now.Before(p.LockedUntil) {
		body.LockoutUntil = &p.LockedUntil
	}
	return body
}

// Facts says the state in words, for the command line and the console alike.
func (s State) Facts(when func(time.Time) string) []string {
	facts, factors := []string{string(cmp.Or(s.Status, "not yet registered")),
		typed.Counted(len(s.Sessions), "device") + " signed in"}, []string(nil)
	note := func(into *[]string, is bool, words string) {
		if is {
			*into = append(*into, words)
		}
	}
	note(&factors, s.HasPinCode, "PIN")
	note(&factors, s.HasPassword, "password")
	note(&factors, s.TwoFactorEnabled, "two-factor")
	note(&factors, s.HasPasskey, "passkey")
	note(&factors, s.HasTOTP, "authenticator app")
	note(&factors, s.StrongSignInEnabled, "strong sign-in")
	note(&facts, factors != nil, "has "+strings.Join(factors, ", "))
	note(&facts, !s.LockoutUntil.IsZero(), "locked out until "+when(s.LockoutUntil))
	note(&facts, s.Held, "under a legal hold")
	note(&facts, !s.ChainIntact, "from a broken record")
	return facts
}
