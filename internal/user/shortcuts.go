package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// CompareByShortcut judges a PIN that comes from a known device, if the device has a shortcut for the hash in force.
// If it has none yet, the comparison holds the shortcut to keep should the slow hash match.
func (u *User) CompareByShortcut(c Comparison, guess secret.Text, attempt Attempt, now time.Time) (_ Comparison, judged bool) {
	device := u.device(u.deviceIn(attempt, now))
	// An imported hash may match more than one text, and is about to be replaced.
	if c.Method != events.PinCode || device == nil || attempt.ShortcutKeys[device.ID].Text == "" || !c.Against.IsCurrent() {
		return c, false
	}
	made := attempt.ShortcutKeys[device.ID].Shortcut(c.Against, guess)
	if c.Matched, judged = device.Shortcut.Judge(made); !judged {
		c.ToKeep = events.ShortcutKept{KnownDevice: device.ID, Shortcut: events.Private(made)}
	}
	return c, judged
}

// BringsShortcut reports whether the slow hash has found a PIN right, for a device that can do without it from now on.
func (c Comparison) BringsShortcut() bool { return c.Matched && !c.ToKeep.KnownDevice.IsZero() }

// KeepShortcut gives a device its shortcut, unless the device has been forgotten meanwhile.
func (u *User) KeepShortcut(c Comparison) []events.Event {
	if device := u.device(c.ToKeep.KnownDevice); !c.BringsShortcut() || device == nil || device.Shortcut == c.ToKeep.Shortcut.Value {
		return nil
	}
	return []events.Event{&c.ToKeep}
}

func (u *User) device(which id.KnownDevice) *knownDevice {
	if i := slices.IndexFunc(u.devices, func(d knownDevice) bool { return d.ID == which }); i >= 0 {
		return &u.devices[i]
	}
	return nil
}
