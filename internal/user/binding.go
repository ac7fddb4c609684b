package user

import (
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// A sign-in that proves a key binds the session and the known device to that key. Their tokens are then worth nothing without it.
// So a copy raises no alarm that ends the session, and an old refresh token that comes with the key can only be the owner's.

// ErrWithoutKey refuses a refresh token or an app's code that is good, but came without the key that it is bound to.
var ErrWithoutKey = fmt.Errorf("%w: the token is bound to a key that the caller has not proved", fault.RefreshInvalid)

// IsBound reports whether the session's tokens need a key.
func (s Session) IsBound() bool { return s.Key != "" }

// HeldWith returns the session as one access token tells of it, which is bound to the key that its request has proved.
// Only a sign-in binds the session itself. Otherwise the thief of a refresh token could make it his own.
func (s Session) HeldWith(key events.Thumbprint) Session {
	s.Key = key
	return s
}

func (s *Session) lacksKey(presented Presented) bool {
	return s.IsBound() && presented.Key != s.Key && (presented.Key == "" || !presented.SignedByApp)
}

// isSurelyOwners says that an old token is no sign of a copy, since a copy would be useless. An app's own key makes it so too.
func (s *Session) isSurelyOwners(presented Presented) bool {
	return s.IsBound() || presented.SignedByApp && presented.Key != ""
}

// deviceIn returns the known device that an attempt comes from, or the zero id.
func (u *User) deviceIn(attempt Attempt, now time.Time) id.KnownDevice {
	return u.known(slices.DeleteFunc(slices.Clone(attempt.Shown), func(device id.KnownDevice) bool {
		return !attempt.SignedIn && slices.ContainsFunc(u.devices, func(d knownDevice) bool {
			return d.ID == device && d.Key != "" && d.Key != attempt.Key
		})
	}), now)
}

// SeesCopyIn reports whether an attempt is a stranger's only because it lacks the key of its device token.
func (u *User) SeesCopyIn(attempt Attempt, now time.Time) bool {
	return !u.Knows(attempt, now) && !u.known(attempt.Shown, now).IsZero()
}

// NoteCopy changes nothing. An erased account takes no more personal data.
func (u *User) NoteCopy(shown events.ShownWithoutKey) []events.Event {
	if !u.Exists() || u.profile.Erased {
		return nil
	}
	return []events.Event{&shown}
}
