package user

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// A damaged account is one whose stream has lost events. Its state may lack a session or a
// revocation, so it is good only for ending sessions, until a security reset starts it afresh.

// maxLostEvents bounds how many sids one revocation adds to the gateways' feed.
const maxLostEvents = 100

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// ApplyDamage folds in events that cannot be read or trusted. Each may have rotated any session,
// or started one of the suspects.
func (u *User) ApplyDamage(lostEvents uint64, suspects ...id.Family) {
	if u.profile.Erased {
		return
	}
	u.profile.Damaged, u.profile.Status = true, cmp.Or(u.profile.Status, events.Invited)
	for _, family := range suspects {
		u.suspect(id.SessionOf(family, 0))
	}
	for i := range u.sessions {
		session := &u.sessions[i]
		session.LostEvents = uint32(min(uint64(session.LostEvents)+min(lostEvents, maxLostEvents), maxLostEvents))
		session.ExpiresAt = endOfTime
	}
}

// Suspecting returns the user with further sessions that may be alive, for a rule to end them too.
func (u *User) Suspecting(sessions []id.Session) *User {
	clone := u.Clone()
	for _, session := range sessions {
		clone.suspect(session)
	}
	return clone
}

func (u *User) suspect(session id.Session) {
	if u.family(id.FamilyOf(session)) == nil && len(u.sessions) < 2*maxSessions {
		u.sessions = append(u.sessions, Session{ID: session, ExpiresAt: endOfTime})
	}
}
