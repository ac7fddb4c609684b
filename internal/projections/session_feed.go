package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// SessionChange is what happened to a session.
type SessionChange string

// The changes that the session feed reports.
const (
	SessionStarted SessionChange = "started"
	SessionRotated SessionChange = "rotated"
	SessionRevoked SessionChange = "revoked"
)

// SessionEvent is an item of the session feed. A field that does not apply to the change is zero.
type SessionEvent struct {
	events.Stored
	Change    SessionChange
	SessionID id.Session
	ExpiresAt time.Time
	Method    events.Method
	Platform  events.Platform
	Device    events.Device
	Reason    events.Reason
}

// SessionEventOf returns what the session feed says of an event.
func SessionEventOf(s events.Stored) (item SessionEvent, inFeed bool) {
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		item = SessionEvent{
			Change: SessionStarted, SessionID: e.SessionID, ExpiresAt: e.ExpiresAt, Method: e.Method, Platform: e.Platform,
			Device: e.Device.Value,
		}
	case *events.SessionRotated:
		item = SessionEvent{Change: SessionRotated, SessionID: e.SessionID, ExpiresAt: e.ExpiresAt, Device: e.Device.Value}
	case *events.SessionRevoked:
		item = SessionEvent{Change: SessionRevoked, SessionID: e.SessionID, Reason: e.Reason}
	default:
		return item, false
	}
	item.Stored = s
	return item, true
}
