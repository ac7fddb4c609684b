package user

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// signedOutIsShownFor keeps a device from hiding by signing out, without filling the list for good.
const signedOutIsShownFor = 30 * day

// Arrival is a sign-in, as the owner would recognise it.
type Arrival struct {
	At       time.Time
	Method   events.Method
	Platform events.Platform
	From     events.Device
}

func arrivalOf(e *events.UserSignedIn, at time.Time) Arrival {
	return Arrival{at, cmp.Or(e.Strong.Method, e.Method), e.Platform, e.Device.Value}
}

// isOfAKind reports whether two came by the same proof, from devices that describe themselves alike.
func (a Arrival) isOfAKind(b Arrival) bool {
	return a.Method == b.Method && a.Platform == b.Platform && a.From.ID == b.From.ID && a.From.UserAgent == b.From.UserAgent
}

// looksLike reports whether two seem to be one device that keeps no device token. Anyone can copy a user agent, so that is not enough.
func (a Arrival) looksLike(b Arrival) bool {
	return a.isOfAKind(b) && (a.From.ID != "" || a.From.Network() == b.From.Network())
}

// NewDevice is one on probation.
type NewDevice struct {
	// Session is that of its latest sign-in.
	Session id.Session
	Arrival
	SignedIn  bool
	Bound     bool
	Probation *Probation
	// Filled is what would become the account's if it were trusted.
	Filled []events.Setting
}

// NewDevicesFor returns the devices that wait for a trusted session's word. Any other session sees none.
func (u *User) NewDevicesFor(current id.Session, now time.Time) (waiting []NewDevice) {
	if session, active := u.ActiveSession(current, now); !active || !u.isTrusted(session.KnownDevice, now) {
		return nil
	}
	for _, p := range u.probations {
		if !u.isWaiting(p, now) {
			continue
		}
		d := NewDevice{
			Session: id.SessionOf(p.Family, 0), Arrival: p.Arrival, SignedIn: u.isSignedIn(p.Device, now),
			Probation: u.ProbationOf(Session{KnownDevice: p.Device}, now), Filled: u.filledBy(p.Device),
		}
		if session, active := u.ActiveSession(d.Session, now); active {
			d.Session, d.Bound = session.ID, session.IsBound()
		}
		waiting = append(waiting, d)
	}
	return waiting
}

func (u *User) isWaiting(p probation, now time.Time) bool {
	return !u.isServed(p, now) && (u.isSignedIn(p.Device, now) || u.isKnown(p.Device, now) && now.Sub(p.Arrival.At) < signedOutIsShownFor)
}
