package user

import (
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// fill is a gap in the profile that a device on probation has filled. It proves nothing, and goes if the device is dismissed.
// A name or an email is in the profile. A PIN or password is only here, so it works only on that device, and each device may have its own.
type fill struct {
	Setting events.Setting
	Device  id.KnownDevice
	Hash    secret.Hash `json:",omitzero"`
}

//nolint:exhaustive // the other methods have no secret to fill in
var secretSettings = map[events.Method]events.Setting{events.PinCode: events.PinCodeSetting, events.Password: events.PasswordSetting}

func (f fill) isSecret() bool {
	return f.Setting == events.PinCodeSetting || f.Setting == events.PasswordSetting
}

// mayWrite refuses a device on probation anything but a gap. It returns the device if the value is to count as its fill.
func (u *User) mayWrite(current id.Session, of events.Setting, isGap bool, now time.Time) (filledBy id.KnownDevice, _ error) {
	session, _ := u.ActiveSession(current, now)
	switch p := u.ProbationOf(session, now); {
	case p == nil:
		return filledBy, nil
	case !isGap || session.KnownDevice.IsZero():
		p.Tried = of
		return filledBy, p
	}
	return session.KnownDevice, nil
}

// noteFill replaces every fill of a setting. The zero device is the owner.
func (u *User) noteFill(setting events.Setting, by id.KnownDevice) {
	if u.fills = slices.DeleteFunc(u.fills, func(f fill) bool { return f.Setting == setting }); !by.IsZero() {
		u.fills = append(u.fills, fill{Setting: setting, Device: by})
	}
}

func (u *User) filledBy(device id.KnownDevice) (settings []events.Setting) {
	for _, f := range u.fills {
		if f.Device == device {
			settings = append(settings, f.Setting)
		}
	}
	return settings
}

func (u *User) isFilled(setting events.Setting) bool {
	return slices.ContainsFunc(u.fills, func(f fill) bool { return f.Setting == setting })
}

// fillOn returns the fill that counts on a device: one whose own device time has made trusted, or else that device's own.
func (u *User) fillOn(device id.KnownDevice, setting events.Setting, now time.Time) (own fill, found bool) {
	for _, f := range u.fills {
		if f.Setting == setting && u.isTrusted(f.Device, now) {
			return f, true
		} else if f.Setting == setting && f.Device == device {
			own, found = f, true
		}
	}
	return own, found
}

// credentialOn returns the hash of the PIN or password that works on a device, or nothing.
func (u *User) credentialOn(device id.KnownDevice, method events.Method, now time.Time) secret.Hash {
	if f, found := u.fillOn(device, secretSettings[method], now); found {
		return f.Hash
	}
	return u.Credential(method)
}

// emailOn returns the address that a device may take for the account's.
func (u *User) emailOn(device id.KnownDevice, now time.Time) string {
	if _, counts := u.fillOn(device, events.EmailSetting, now); u.isFilled(events.EmailSetting) && !counts {
		return ""
	}
	return u.profile.Email
}

// isOwnersSecret reports whether a method is a PIN or password that is set, and not by a device on probation.
func (u *User) isOwnersSecret(method events.Method, now time.Time) bool {
	return u.credentialOn(id.KnownDevice{}, method, now) != ""
}

func (u *User) hasOwnersSecret(now time.Time) bool {
	return u.isOwnersSecret(events.PinCode, now) || u.isOwnersSecret(events.Password, now)
}

func (u *User) adoptFills(device id.KnownDevice) {
	for method, setting := range secretSettings {
		if i := slices.IndexFunc(u.fills, func(f fill) bool { return f.Device == device && f.Setting == setting }); i >= 0 {
			u.setCredential(method, u.fills[i].Hash, true)
		}
	}
	u.fills = slices.DeleteFunc(u.fills, func(f fill) bool { return f.Device == device })
}

func (u *User) hasFills(p probation) bool { return u.filledBy(p.Device) != nil }

// dismiss throws out some devices on probation. One that is signed in and has filled in nothing needs only its revocation.
func (u *User) dismiss(which func(probation) bool, now time.Time) (outcome []events.Event) {
	for _, p := range u.probations {
		withdrawn := u.filledBy(p.Device)
		if u.isServed(p, now) || !which(p) || withdrawn == nil && (u.isSignedIn(p.Device, now) || !u.isKnown(p.Device, now)) {
			continue
		}
		outcome = append(outcome, &events.DeviceDismissed{KnownDevice: p.Device, Withdrawn: withdrawn})
		if slices.Contains(withdrawn, events.NameSetting) { // other services have heard of it
			outcome = append(outcome, u.rename("", id.KnownDevice{}))
		}
	}
	return outcome
}

func (u *User) applyDismissal(e *events.DeviceDismissed) {
	withdrawn := u.filledBy(e.KnownDevice)
	if slices.Contains(withdrawn, events.NameSetting) {
		u.profile.Public.FirstName = ""
	}
	if slices.Contains(withdrawn, events.EmailSetting) {
		u.profile.Email = ""
	}
	u.fills = slices.DeleteFunc(u.fills, func(f fill) bool { return f.Device == e.KnownDevice })
	u.forget(e.KnownDevice)
	u.forgetLikenesses()
}

// MaskEmail keeps the first letter of each part, and the end of the domain.
func MaskEmail(email string) string {
	if email == "" {
		return ""
	}
	masked := func(part string) string {
		if letters := []rune(part); len(letters) > 2 {
			return string(letters[0]) + "***"
		}
		return "***"
	}
	at := max(0, strings.LastIndex(email, "@"))
	dot := max(at, strings.LastIndex(email, "."))
	if dot == at {
		return masked(email[:at]) + "@***"
	}
	return masked(email[:at]) + "@" + masked(email[at+1:dot]) + email[dot:]
}
