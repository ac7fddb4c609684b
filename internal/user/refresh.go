package user

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Presented is a refresh token as it was shown.
type Presented struct {
	Session  id.Session
	RetryKey events.RetryKey
	// RetryAliases are the same key as other generations of the service's keys hash it.
	RetryAliases []events.RetryKey
	// From is zero if an app's server asks, which says nothing of where the person is.
	From events.Device
	// App is who shows it. No token works for another, even of the same name.
	App          events.App
	Registration events.Registration
	// Key is the one that the caller has proved, if any. An app that has signed the request with a registered key may change it.
	Key         events.Thumbprint
	SignedByApp bool
}

// Refresh rotates the presented session. A retry gets no events, and so the family's current session, if it comes
// within the grace period or with the key of the refresh that made that session. Any other reuse ends the family.
// A retry from another network, without that key, could be a copy's. So it gets a successor of its own.
func (u *User) Refresh(presented Presented, p Policy, now time.Time) ([]events.Event, error) {
	session, alarm, err := u.admit(presented, p, now)
	if err != nil || !session.isUnreplaced(presented.Session) && !session.isRetriedElsewhere(presented) {
		return alarm, err
	}
	return []events.Event{session.rotation(presented, p, now)}, nil
}

// admit returns the session of a token that is good. For one that is reused, it returns the events that end the family.
func (u *User) admit(presented Presented, p Policy, now time.Time) (_ Session, alarm []events.Event, _ error) {
	session, active := u.ActiveSession(presented.Session, now)
	switch {
	case !active || session.App != presented.App || session.Registration != presented.Registration:
		return session, nil, fault.RefreshInvalid
	case session.lacksKey(presented):
		return session, nil, ErrWithoutKey
	case session.isReusedBy(presented, p, now):
		return session, u.throwOut(session.ID, cause{reason: events.TokenReuse, presenter: presented.From}, now), fault.RefreshInvalid
	case p.rulesOut(session, now):
		return session, u.endRuledOut(session, now), fault.RefreshInvalid
	}
	return session, nil, nil
}

func (s *Session) rotation(shown Presented, p Policy, now time.Time) *events.SessionRotated {
	rotated := &events.SessionRotated{
		SessionID: id.Successor(s.ID), ExpiresAt: p.sessionEnd(s.SignedInAt, now),
		RetryKey: shown.RetryKey, Skipped: uint32(max(0, s.behind(shown.Session))),
	}
	from := cmp.Or(shown.From, s.Device)
	from.ID = cmp.Or(from.ID, s.Device.ID)
	if from != s.Device {
		rotated.Device = events.Private(from)
		if from.ID == s.Device.ID && from.UserAgent == s.Device.UserAgent {
			rotated.LeftAt = s.CreatedAt
		}
	}
	return rotated
}

// AcceptsRefresh reports whether a refresh token of this session is still good, for whoever has its key.
func (u *User) AcceptsRefresh(presented Presented, p Policy, now time.Time) bool {
	_, _, err := u.admit(presented, p, now)
	return err == nil || errors.Is(err, ErrWithoutKey)
}

// SignOutByRefreshToken ends the device of a caller who has nothing else to show.
func (u *User) SignOutByRefreshToken(presented Presented, p Policy, now time.Time) []events.Event {
	if session, active := u.ActiveSession(presented.Session, now); active && session.isReusedBy(presented, p, now) {
		return u.throwOut(session.ID, cause{reason: events.TokenReuse, presenter: presented.From}, now)
	}
	return u.SignOut([]id.Session{presented.Session}, false, now)
}

func (s *Session) isRetriedByKey(presented Presented) bool {
	return s.Replaces(presented.Session) && s.RetryKey != "" &&
		(presented.RetryKey == s.RetryKey || slices.Contains(presented.RetryAliases, s.RetryKey))
}

func (s *Session) isRetriedElsewhere(presented Presented) bool {
	return !s.isSurelyOwners(presented) && s.Replaces(presented.Session) && !s.isRetriedByKey(presented) &&
		s.isElsewhere(presented.From)
}

func (s *Session) isElsewhere(from events.Device) bool {
	return from != (events.Device{}) && from.Network() != s.Device.Network()
}

func (s *Session) isReusedBy(presented Presented, p Policy, now time.Time) bool {
	behind := s.behind(presented.Session)
	switch {
	case s.isSurelyOwners(presented) || behind <= int64(s.Successors.Siblings) || s.isRetriedByKey(presented):
		return false
	case behind <= int64(s.Successors.Skipped): // a sibling of it was replaced, so there are two holders
		return true
	case s.Replaces(presented.Session) && s.App == events.HostedPages: // however late, since a browser cannot send a retry key
		return s.Successors.Siblings >= maxSiblings
	case s.Replaces(presented.Session): // its grace began with its first successor
		behind = int64(s.Successors.Siblings) + 1
	case s.isElsewhere(presented.From): // too old for a successor of its own, and the newest would hide a copy
		return true
	}
	return behind > graceGenerations || now.Sub(s.RotatedAt[behind-1]) >= p.RefreshGrace
}
