package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/platform/id"
)

// contest is how the owner has fared since a trusted device last signed in or refreshed.
// Without it, an intruder who has her SIM could sign her out, let her try in vain, and start afresh on another device.
type contest struct {
	// Ousted says that a trusted device was signed out while a new one waited.
	Ousted bool `json:",omitzero"`
	// Tried says that one has then tried to get back in. Time trusts nobody meanwhile.
	Tried bool `json:",omitzero"`
}

func (u *User) hasWaitingDevice(now time.Time) bool {
	return slices.ContainsFunc(u.probations, func(p probation) bool { return u.isWaiting(p, now) })
}

func (u *User) noteSignOut(device id.KnownDevice, at time.Time) {
	u.contest.Ousted = u.contest.Ousted || u.isTrustedCaller(device, at) && u.hasWaitingDevice(at)
}

// noteTry takes a request for a code, or a wrong proof.
func (u *User) noteTry(device id.KnownDevice, at time.Time) {
	if u.isTrustedCaller(device, at) && !u.isSignedIn(device, at) && (u.contest.Ousted || u.hasWaitingDevice(at)) {
		u.contest.Tried = true
	}
}
