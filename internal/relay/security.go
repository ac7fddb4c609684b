package relay

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
)

const securityType = "UserSecurityChangedKafkaEvent"

// change is what the owner should be told of.
type change string

var (
	// Only these are ever set.
	//exhaustive:ignore
	credentialChanges = map[events.Method]change{events.PinCode: "PinCodeSet", events.Password: "PasswordSet"}
	twoFactorChanges  = map[bool]change{true: "TwoFactorEnabled", false: "TwoFactorDisabled"}
	strongChanges     = map[bool]change{true: "StrongSignInEnabled", false: "StrongSignInDisabled"}
)

type securityChanged struct {
	EventID     id.Event         `json:"eventId"`
	UserID      id.User          `json:"userId"`
	Change      change           `json:"change"`
	By          events.ActorKind `json:"by"`
	SessionID   id.Session       `json:"sessionId,omitzero"`
	LockedUntil time.Time        `json:"lockedUntil,omitzero"`
	OccurredAt  time.Time        `json:"occurredAt"`
}

func noticeOf(s events.Stored, what change) publication {
	value := securityChanged{EventID: s.ID, UserID: s.Owner, Change: what, By: s.Actor.Kind, SessionID: s.BySession, OccurredAt: s.At}
	if lockout, ok := s.Event.(*events.UserLockedOut); ok {
		value.LockedUntil = lockout.Until
	}
	return publication{Stored: s, topic: SecurityTopic, eventType: securityType, value: encode(value)}
}
