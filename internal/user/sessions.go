package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

const (
	// graceGenerations is how far back a just-rotated token is forgiven.
	graceGenerations = 5
	// tokenMemory is how long a gateway may take an access token for alive.
	tokenMemory = 16 * time.Minute
)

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
	// Marks are two earlier sessions, the later first, which were made at least a tokenMemory apart.
	Marks [2]mark `json:",omitzero"`
	// RetryKey is that of the refresh or sign-in which made this session.
	RetryKey events.RetryKey `json:",omitzero"`
	// LostEvents counts the unreadable events since the session was last heard of.
	LostEvents  uint32         `json:",omitzero"`
	KnownDevice id.KnownDevice `json:",omitzero"`
	// Key is the one that its tokens are bound to, if any.
	Key events.Thumbprint `json:",omitzero"`
	// Evidence is that of the sign-in. Ask Latest for what a token says.
	Evidence
	StepUps []stepUp `json:",omitempty"`
	// Number is the place of its sign-in among the account's. Unlike a time, it does not depend on a replica's clock.
	Number int `json:",omitzero"`
	// App is whose session it is. Via is the browser's session that gave it, and Scope and Resources what the app asked for.
	App          events.App          `json:",omitzero"`
	Via          id.Family           `json:",omitzero"`
	Registration events.Registration `json:",omitzero"`
	Scope        string              `json:",omitzero"`
	Resources    []string            `json:",omitempty"`
	Successors   successors          `json:",omitzero"`
	// StrongStart is the evidence for which an app got its session, if that was strong.
	StrongStart *Evidence `json:",omitzero"`
	// AppsSpentUntil is when a browser's allowance of sign-ins to apps is whole again.
	AppsSpentUntil time.Time `json:",omitzero"`
}

type mark struct {
	Generation uint32
	At         time.Time
}

func (s *Session) activeAt(now time.Time) bool { return now.Before(s.ExpiresAt) }

func (s *Session) rotate(e *events.SessionRotated, at time.Time) {
	s.passOnStepUps(e)
	s.noteSuccessor(e, at)
	s.ID, s.CreatedAt, s.ExpiresAt, s.RetryKey, s.LostEvents = e.SessionID, at, e.ExpiresAt, e.RetryKey, 0
	if e.Device.Value != (events.Device{}) {
		s.Device = e.Device.Value
	}
	copy(s.RotatedAt[1:], s.RotatedAt[:])
	s.RotatedAt[0] = at
	if at.Sub(s.Marks[0].At) >= tokenMemory {
		s.Marks = [2]mark{{id.Generation(s.ID), at}, {Generation: s.Marks[0].Generation}}
	}
}

// liveFrom returns a generation before which no token is alive. A session issues tokens until its successor is created, so that is
// the newest one which was created long ago. After many quick refreshes, only the marks know of one.
func (s *Session) liveFrom(now time.Time) uint32 {
	generation, longAgo := id.Generation(s.ID), now.Add(-tokenMemory)
	for behind, createdAt := range s.RotatedAt {
		if !createdAt.IsZero() && !createdAt.After(longAgo) && uint32(behind) <= generation {
			return generation - uint32(behind)
		}
	}
	if s.Marks[0].At.After(longAgo) {
		return s.Marks[1].Generation
	}
	return s.Marks[0].Generation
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

func (u *User) family(family id.Family) *Session {
	for i := range u.sessions {
		if id.FamilyOf(u.sessions[i].ID) == family {
			return &u.sessions[i]
		}
	}
	return nil
}

// rulesOut reports whether the policy has been tightened past a session that is still active.
func (p Policy) rulesOut(s Session, now time.Time) bool {
	return !now.Before(p.sessionEnd(s.SignedInAt, s.CreatedAt)) || p.NeedsStrong && s.StrongStart == nil
}

func (p Policy) sessionEnd(signedInAt, now time.Time) time.Time {
	return now.Add(min(p.SessionIdleTTL, p.SessionMaxTTL-now.Sub(signedInAt)))
}
