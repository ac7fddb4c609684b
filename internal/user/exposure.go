package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// What a disowned device leaves behind: the secrets that it knows, and the ways in that it has added.

const (
	// maxExposures bounds the hashes that a new secret is compared with.
	maxExposures = 8
	// plantedIsShownFor lets a mark pass that the owner has made by mistake, on what she means to keep.
	plantedIsShownFor = 30 * day
)

// exposure is a PIN or password that cannot be set again, and no longer works on unknown devices.
type exposure struct {
	events.KnownSecret
	// A Firm one works on no device on probation either, as an SMS code gives one of those.
	Firm bool `json:",omitzero"`
}

// lastingHash stays the same when an imported hash is replaced.
func (u *User) lastingHash(method events.Method) secret.Hash {
	if c := u.credentialFields(method); c.hash != nil {
		return *c.hash
	}
	return ""
}

func (u *User) stillHas(known events.KnownSecret) bool {
	return known.Hash == u.lastingHash(known.Method)
}

func (u *User) isBarredAsExposed(method events.Method, device id.KnownDevice, now time.Time) bool {
	return slices.ContainsFunc(u.exposed, func(e exposure) bool {
		return e.Method == method && u.stillHas(e.KnownSecret) && (device.IsZero() || e.Firm && !u.isTrusted(device, now))
	})
}

// isSuspect holds, while a secret is exposed, for a device that has shown no SMS code. It holds for any other too if the disowner
// may have been someone with her SIM, who has stopped her only other way in.
func (u *User) isSuspect(p probation) bool {
	return slices.ContainsFunc(u.exposed, func(e exposure) bool {
		return u.stillHas(e.KnownSecret) && (!p.SMS || !e.Firm && !u.hasStrongFactor())
	})
}

// Exposed returns the hashes that a new PIN or password must not match.
func (u *User) Exposed() (hashes []secret.Hash) {
	for _, e := range u.exposed {
		hashes = append(hashes, e.Hash)
	}
	return hashes
}

func (u *User) exposedSettings() (settings []events.Setting) {
	for _, e := range u.exposed {
		if u.stillHas(e.KnownSecret) {
			settings = append(settings, secretSettings[e.Method])
		}
	}
	return settings
}

func (u *User) expose(added exposure) {
	added.Firm = added.Firm || slices.Contains(u.exposed, exposure{added.KnownSecret, true})
	u.exposed = append(slices.DeleteFunc(slices.Clone(u.exposed), func(e exposure) bool { return e.Hash == added.Hash }), added)
	if len(u.exposed) > maxExposures {
		i := slices.IndexFunc(u.exposed, func(e exposure) bool { return !u.stillHas(e.KnownSecret) })
		u.exposed = slices.Delete(u.exposed, i, i+1)
	}
	for i := range u.probations { // the same intruder may have shown it on another device
		u.probations[i].Secret = u.probations[i].Secret && (!added.Firm || !u.stillHas(added.KnownSecret))
	}
}

// plant is a way in that a disowned device has added. It is only shown as that: removing it takes a recent proof, as always.
type plant struct {
	Setting events.Setting
	Passkey id.Passkey `json:",omitzero"`
	At      time.Time
	// Firm says that more than a stolen token has marked it.
	Firm bool `json:",omitzero"`
}

// plantable are the settings that settingOf names.
var plantable = []events.Setting{events.PhoneSetting, events.EmailSetting, events.TOTPSetting, events.RecoverySetting}

// settingOf returns the one that an event gives a new value, if it is plantable.
func settingOf(event events.Event) events.Setting {
	switch event.(type) {
	case *events.PhoneChanged:
		return events.PhoneSetting
	case *events.EmailChanged:
		return events.EmailSetting
	case *events.TOTPSet:
		return events.TOTPSetting
	case *events.StrongSignInSet:
		return events.RecoverySetting
	default:
		return ""
	}
}

func (u *User) lacks(setting events.Setting) bool {
	return setting == events.EmailSetting && u.profile.Email == "" || setting == events.TOTPSetting && !u.profile.HasTOTP ||
		setting == events.RecoverySetting && u.RecoveryCodesLeft() == 0
}

func (u *User) plant(e *events.DeviceDisowned, at time.Time) {
	u.planted = slices.DeleteFunc(slices.Clone(u.planted), func(p plant) bool {
		return !u.isShown(p, at) || slices.Contains(e.Passkeys, p.Passkey) || p.Passkey.IsZero() && slices.Contains(e.Added, p.Setting)
	})
	for _, setting := range e.Added {
		if setting != events.PasskeysSetting {
			u.planted = append(u.planted, plant{Setting: setting, At: at, Firm: e.Firm})
		}
	}
	for _, passkey := range e.Passkeys {
		u.planted = append(u.planted, plant{events.PasskeysSetting, passkey, at, e.Firm})
	}
}

func (u *User) unplant(setting events.Setting) {
	if setting != "" {
		u.planted = slices.DeleteFunc(slices.Clone(u.planted), func(p plant) bool { return p.Setting == setting })
	}
}

func (u *User) isShown(p plant, now time.Time) bool {
	return now.Sub(p.At) < plantedIsShownFor && !u.lacks(p.Setting) && (p.Passkey.IsZero() || u.passkey(p.Passkey) != nil)
}

func (u *User) plantedSettings(now time.Time) (settings []events.Setting) {
	for _, p := range u.planted {
		if u.isShown(p, now) && !slices.Contains(settings, p.Setting) {
			settings = append(settings, p.Setting)
		}
	}
	return settings
}

// IsPlanted reports whether a disowned device has added a passkey.
func (u *User) IsPlanted(passkey id.Passkey, now time.Time) bool {
	return slices.ContainsFunc(u.planted, func(p plant) bool { return p.Passkey == passkey && u.isShown(p, now) })
}
