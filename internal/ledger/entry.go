package ledger

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Entry is an event as an investigator sees it: no secret, and no hash of one.
type Entry struct {
	EventID    id.Event     `json:"eventId"`
	Revision   uint64       `json:"revision"`
	OccurredAt time.Time    `json:"occurredAt"`
	Type       string       `json:"type"`
	Summary    string       `json:"summary"`
	Actor      events.Actor `json:"actor"`
	TraceID    string       `json:"traceId,omitempty"`
	Origin     Origin       `json:"origin"`
	// Problem says, in a timeline, why this event cannot be trusted.
	Problem string `json:"problem,omitempty"`

	SessionID id.Session       `json:"sessionId,omitzero"`
	FamilyID  id.Family        `json:"familyId,omitzero"`
	ExpiresAt time.Time        `json:"expiresAt,omitzero"`
	Device    Device           `json:"device,omitzero"`
	Method    events.Method    `json:"signInMethod,omitempty"`
	Reason    events.Reason    `json:"revokedReason,omitempty"`
	Operation events.Operation `json:"operation,omitempty"`
	UserID    id.User          `json:"userId,omitzero"` // whom an admin looked at
	Comment   string           `json:"comment,omitempty"`

	// Attempts is how many got the Refusal.
	Refusal  fault.Code `json:"refusal,omitempty"`
	Attempts int        `json:"attempts,omitempty"`

	// Count is how many routine refreshes the entry stands for. The last was at Until, and gave SessionID.
	Count int       `json:"count,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// Origin is the request that caused an event.
type Origin struct {
	// Recorded is false for most events of release 1. After an erasure it is true, and the device is blank.
	Recorded bool `json:"recorded"`
	events.Device
	// SessionID is the session whose token the request showed.
	SessionID id.Session `json:"sessionId,omitzero"`
}

// Device is where something came from.
type Device struct {
	Platform events.Platform `json:"platform,omitempty"`
	events.Device
}
