package relay

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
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
	Withdrawn   []events.Setting `json:"withdrawn,omitempty"`
	OccurredAt  time.Time        `json:"occurredAt"`
}

func noticeOf(s events.Stored, what change) publication { return notice(publication{Stored: s}, what) }

func secondNoticeOf(s events.Stored, what change) publication {
	return notice(publication{Stored: s, isSecond: true}, what)
}

func notice(p publication, what change) publication {
	p.topic, p.eventType = SecurityTopic, securityType
	value := securityChanged{EventID: p.messageID(), UserID: p.Owner, Change: what, By: p.Actor.Kind, SessionID: p.BySession,
		OccurredAt: p.At}
	switch e := p.Event.(type) { //nolint:gochecksumtype // the others add no field
	case *events.UserLockedOut:
		value.LockedUntil = e.Until
	case *events.DeviceDismissed:
		value.Withdrawn = e.Withdrawn
	case *events.ProbationEnded:
		value.SessionID = e.SessionID
	default:
	}
	p.value = encode(value)
	return p
}
