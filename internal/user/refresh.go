package user

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// Refresh rotates the presented session. A retry within the grace period gets
// no events, and so the family's current session. Any other reuse ends the family.
func (u *User) Refresh(presented id.Session, from events.Device, p Policy, now time.Time) ([]events.Event, error) {
	session, active := u.ActiveSession(presented, now)
	expiresAt := p.sessionEnd(session.SignedInAt, now)
	switch {
	case !active:
		return nil, fault.RefreshInvalid
	case session.isReusedBy(presented, p, now):
		return u.revoke([]Session{session}, cause{reason: events.TokenReuse, presenter: from}), fault.RefreshInvalid
	case presented != session.ID:
		return nil, nil
	case !now.Before(expiresAt): // the longest life was shortened since the sign-in
		return nil, fault.RefreshInvalid
	}
	rotated := &events.SessionRotated{SessionID: id.Successor(session.ID), ExpiresAt: expiresAt}
	from.ID = cmp.Or(from.ID, session.Device.ID)
	if from != session.Device {
		rotated.Device = events.Private(from)
	}
	return []events.Event{rotated}, nil
}

// AcceptsRefresh reports whether a refresh token of this session is still good.
func (u *User) AcceptsRefresh(presented id.Session, p Policy, now time.Time) bool {
	session, active := u.ActiveSession(presented, now)
	return active && !session.isReusedBy(presented, p, now)
}

// SignOutByRefreshToken ends the device of a caller who has nothing else to show.
func (u *User) SignOutByRefreshToken(presented id.Session, from events.Device, p Policy, now time.Time) []events.Event {
	if session, active := u.ActiveSession(presented, now); active && session.isReusedBy(presented, p, now) {
		return u.revoke([]Session{session}, cause{reason: events.TokenReuse, presenter: from})
	}
	return u.SignOut(presented, false, now)
}

func (s *Session) isReusedBy(presented id.Session, p Policy, now time.Time) bool {
	behind := int64(id.Generation(s.ID)) - int64(id.Generation(presented))
	return behind > graceGenerations || behind > 0 && now.Sub(s.RotatedAt[behind-1]) >= p.RefreshGrace
}
