package projections

import (
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// SessionEventOf returns what the session feed says of an event.
func SessionEventOf(s events.Stored) (item wire.SessionEvent, inFeed bool) {
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		item = wire.SessionEvent{
			Type: wire.SessionStarted, SessionID: e.SessionID, ExpiresAt: e.ExpiresAt, SignInMethod: e.Method,
			Device: wire.Device{Platform: e.Platform, Bound: !e.Key.IsZero(), Device: e.Device.Value},
		}
	case *events.SessionRotated:
		item = wire.SessionEvent{
			Type: wire.SessionRotated, SessionID: e.SessionID, ParentSessionID: id.Parent(e.SessionID), ExpiresAt: e.ExpiresAt,
			Device: wire.Device{Device: e.Device.Value},
		}
	case *events.SessionRevoked:
		item = wire.SessionEvent{Type: wire.SessionRevoked, SessionID: e.SessionID, RevokedReason: e.Reason}
	default:
		return item, false
	}
	item.EventID, item.OccurredAt, item.UserID, item.FamilyID = s.ID, s.At, s.Owner, id.FamilyOf(item.SessionID)
	return item, true
}
