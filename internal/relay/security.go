package relay

import (
	"encoding/json"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/id"
)

const securityType = "UserSecurityChangedKafkaEvent"

type securityChanged struct {
	EventID     id.Event         `json:"eventId"`
	UserID      id.User          `json:"userId"`
	Change      events.Notice    `json:"change"`
	By          events.ActorKind `json:"by"`
	SessionID   id.Session       `json:"sessionId,omitzero"`
	LockedUntil time.Time        `json:"lockedUntil,omitzero"`
	Withdrawn   []events.Setting `json:"withdrawn,omitempty"`
	Exposed     []events.Setting `json:"exposed,omitempty"`
	Added       []events.Setting `json:"added,omitempty"`
	ApprovalID  id.Approval      `json:"approvalId,omitzero"`
	Client      events.App       `json:"clientId,omitzero"`
	ExpiresAt   time.Time        `json:"expiresAt,omitzero"`
	OccurredAt  time.Time        `json:"occurredAt"`
	place
}

func secondNoticeOf(s events.Stored, what events.Notice) publication {
	return notice(publication{Stored: s, isSecond: true}, what)
}

func notice(p publication, what events.Notice) publication {
	p.topic, p.eventType = SecurityTopic, securityType
	value := securityChanged{EventID: p.messageID(), UserID: p.Owner, Change: what, By: p.Actor.Kind, SessionID: p.BySession,
		OccurredAt: p.At}
	switch e := p.Event.(type) {
	case *events.UserLockedOut:
		value.LockedUntil = e.Until
	case *events.DeviceDismissed:
		value.Withdrawn = e.Withdrawn
	case *events.ProbationEnded:
		value.SessionID = e.SessionID
	case *events.DeviceDisowned:
		value.SessionID, value.Exposed, value.Added = e.SessionID, e.Exposed, e.Added
	case *events.ApprovalAsked:
		value.ApprovalID, value.Client, value.ExpiresAt = e.ID, e.Client, e.ExpiresAt
	default:
	}
	p.value = func(atlas geo.Atlas) ([]byte, error) {
		located := value
		located.place = placeOf(p.Stored, atlas)
		return json.Marshal(located)
	}
	return p
}
