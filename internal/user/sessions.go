package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// graceGenerations is how far back a just-rotated token is forgiven.
const graceGenerations = 5

// Session is the newest session of a family.
type Session struct {
	ID         id.Session
	Platform   events.Platform
	Device     events.Device
	SignedInAt time.Time
	CreatedAt  time.Time
	ExpiresAt  time.Time
	// RotatedAt holds when the parent was rotated, then the grandparent, and so on.
	RotatedAt [graceGenerations]time.Time
	// RetryKey is that of the refresh which made this session.
	RetryKey events.RetryKey `json:",omitzero"`
	// LostEvents counts the unreadable events since the session was last heard of.
	LostEvents  uint32         `json:",omitzero"`
	KnownDevice id.KnownDevice `json:",omitzero"`
	Assurance   Assurance
}

// Assurance is when and how a device last proved whose it is: at its sign-in, or in a step-up.
type Assurance struct {
	At     time.Time
	Method events.Method
	// Strong is empty if that took only an SMS code, a PIN or a password.
	Strong events.Method `json:",omitzero"`
}

func (s *Session) activeAt(now time.Time) bool { return now.Before(s.ExpiresAt) }

func (s *Session) rotate(e *events.SessionRotated, at time.Time) {
	s.ID, s.CreatedAt, s.ExpiresAt, s.RetryKey, s.LostEvents = e.SessionID, at, e.ExpiresAt, e.RetryKey, 0
	if e.Device.Value != (events.Device{}) {
		s.Device = e.Device.Value
	}
	copy(s.RotatedAt[1:], s.RotatedAt[:])
	s.RotatedAt[0] = at
}

// ActiveSessions returns one session per signed-in device, oldest sign-in first.
func (u *User) ActiveSessions(now time.Time) []Session {
	return slices.DeleteFunc(slices.Clone(u.sessions), func(s Session) bool { return !s.activeAt(now) })
}

// ActiveSession returns sid's own session, or the one that it was rotated
// into, if that device is still signed in.
func (u *User) ActiveSession(sid id.Session, now time.Time) (Session, bool) {
	session := u.family(id.FamilyOf(sid))
	if session == nil || !session.activeAt(now) || id.Generation(sid) > id.Generation(session.ID)+session.LostEvents {
		return Session{}, false
	}
	return *session, true
}

// Recognise gives a request its session's device id, if it names none and is alike in all else. Apps may send the id only to sign in.
func (u *User) Recognise(from events.Device, sid id.Session) events.Device {
	if session := u.family(id.FamilyOf(sid)); session != nil && from.ID == "" &&
		from.IPAddress == session.Device.IPAddress && from.UserAgent == session.Device.UserAgent {
		return session.Device
	}
	return from
}

// SignOut ends the devices that the caller holds tokens of, or all devices. It cannot
// fail: a session that is already gone is the outcome that the caller wanted.
func (u *User) SignOut(held []id.Session, allDevices bool, now time.Time) []events.Event {
	if u.profile.Damaged { // a token proves a sign-in that may be lost
		u = u.Suspecting(held)
	}
	var ending []Session
	for _, sid := range held {
		if session, active := u.ActiveSession(sid, now); active && !slices.Contains(ending, session) {
			ending = append(ending, session)
		}
	}
	why := cause{reason: events.UserLogout, by: u.profile.ID, from: ending}
	if !allDevices {
		return u.revoke(ending, why)
	}
	if why.reason = events.UserRevokedAll; len(ending) == 0 { // a repeat, whose own device is idle by now
		return u.revoke(u.ActiveSessions(now), why)
	}
	return u.endAll(u.ActiveSessions(now), why, now)
}

// EndDevice is SignOut from what may be another device.
func (u *User) EndDevice(current, target id.Session, now time.Time) ([]events.Event, error) {
	own, signedIn := u.ActiveSession(current, now)
	if !signedIn {
		return nil, fault.Unauthorized
	}
	if u.profile.Damaged {
		u = u.Suspecting([]id.Session{target})
	}
	if session, active := u.ActiveSession(target, now); active {
		return u.revoke([]Session{session}, cause{reason: events.UserLogout, by: u.profile.ID, from: []Session{own}}), nil
	}
	return nil, nil
}

type cause struct {
	reason    events.Reason
	by        id.User
	comment   string
	presenter events.Device
	// from holds the caller's own sessions. Their devices stay known.
	from []Session
}

// revoke is the only way that a session ends early, so none ends without its event.
func (u *User) revoke(sessions []Session, why cause) []events.Event {
	var revocations []events.Event
	for _, session := range sessions {
		revocations = append(revocations, &events.SessionRevoked{
			SessionID: session.ID, UserID: u.profile.ID, Reason: why.reason, By: why.by,
			Comment: events.Private(why.comment), Presenter: events.Private(why.presenter), LostEvents: session.LostEvents,
			Forgets: !session.KnownDevice.IsZero() && why.reason != events.SessionLimit && !slices.Contains(why.from, session),
		})
	}
	return revocations
}

func (u *User) family(family id.Family) *Session {
	for i := range u.sessions {
		if id.FamilyOf(u.sessions[i].ID) == family {
			return &u.sessions[i]
		}
	}
	return nil
}

func (p Policy) sessionEnd(signedInAt, now time.Time) time.Time {
	return now.Add(min(p.SessionIdleTTL, p.SessionMaxTTL-now.Sub(signedInAt)))
}
