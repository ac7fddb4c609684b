package wire

import (
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// AdminAction is one change, read or refusal.
type AdminAction struct {
	EventID      id.Event         `json:"eventId"`
	OccurredAt   time.Time        `json:"occurredAt"`
	AdminID      id.User          `json:"adminUserId"`
	ClientID     string           `json:"clientId"`
	Operation    events.Operation `json:"operation"`
	UserID       *id.User         `json:"userId"`
	SessionID    *id.Session      `json:"sessionId"`
	Refusal      *fault.Code      `json:"refusal"`
	RevokedCount int              `json:"revokedSessionsCount"`
	TraceID      *string          `json:"traceId"`
	Comment      *string          `json:"comment"`
	// The rest comes from the event itself, and is missing where that does not have it.
	ActorKind  events.ActorKind  `json:"actorKind,omitempty"`
	Actor      events.Actor      `json:"actor,omitzero"`
	Origin     events.Device     `json:"origin,omitzero"`
	Parameters events.Parameters `json:"parameters,omitempty"`
	Sought     string            `json:"sought,omitempty"`
}

// Failure is a failed sign-in, or several that are alike.
type Failure struct {
	EventID    id.Event      `json:"eventId"`
	OccurredAt time.Time     `json:"occurredAt"`
	UserID     *id.User      `json:"userId"`
	Method     events.Method `json:"signInMethod,omitempty"`
	Refusal    fault.Code    `json:"refusal"`
	Count      int           `json:"count"`
	Device     events.Device `json:"device"`
}

// FailureCount is how many attempts got one refusal in one stretch of time.
type FailureCount struct {
	From    time.Time  `json:"from"`
	Refusal fault.Code `json:"refusal"`
	Count   int        `json:"count"`
}

// Order is the order of a ledger list.
type Order string

// The orders. Clocks differ a little between replicas, so only LogOrder is safe to follow.
const (
	OldestFirst Order = "oldest"
	NewestFirst Order = "newest"
	LogOrder    Order = "log"
)

// Orders lists every Order.
var Orders = []Order{OldestFirst, NewestFirst, LogOrder}

// Rank is one address, network or device, and what it did in a period.
type Rank struct {
	Value    string `json:"value"`
	Accounts int    `json:"accounts"`
	Activity
}

// Revocation is a line of the ledger.
type Revocation struct {
	EventID    id.Event      `json:"eventId"`
	OccurredAt time.Time     `json:"occurredAt"`
	UserID     id.User       `json:"userId"`
	SessionID  id.Session    `json:"sessionId"`
	FamilyID   id.Family     `json:"familyId"`
	Reason     events.Reason `json:"revokedReason"`
	RevokedBy  *id.User      `json:"revokedByUserId"`
	ClientID   *string       `json:"clientId"`
	TraceID    *string       `json:"traceId"`
	Comment    *string       `json:"comment"`
	// These two come from the event itself. Origin names the session that asked, which may have been an intruder's.
	Actor  events.Actor `json:"actor,omitzero"`
	Origin Origin       `json:"origin,omitzero"`
}

// RevocationCount is how many sessions ended for one reason in one stretch of time.
type RevocationCount struct {
	From   time.Time     `json:"from"`
	Reason events.Reason `json:"revokedReason"`
	Count  int           `json:"count"`
}

// Activity counts what came from one place.
type Activity struct {
	SignIns  int `json:"signIns"`
	Failures int `json:"failures"`
	Changes  int `json:"changes"`
}

// Match is what a term did to one account within the period.
type Match struct {
	UserID      id.User   `json:"userId"`
	FirstSeenAt time.Time `json:"firstSeenAt"`
	LastSeenAt  time.Time `json:"lastSeenAt"`
	Activity
	// ActiveSessions counts the devices that it used, and that are signed in now.
	ActiveSessions int `json:"activeSessions"`
	// UndoSince is when whoever used the term first had a session of the account, if they ever had.
	UndoSince *time.Time `json:"undoSince"`
}

// SessionStatus is the state of a session.
type SessionStatus string

// The states of a session.
const (
	Active  SessionStatus = "Active"
	Rotated SessionStatus = "Rotated"
	Revoked SessionStatus = "Revoked"
	Expired SessionStatus = "Expired"
)

// SessionStatuses lists every SessionStatus.
var SessionStatuses = []SessionStatus{Active, Rotated, Revoked, Expired}

// NamedID is an id, and what it is the id of.
type NamedID struct {
	// Kind is user, session or admin.
	Kind string    `json:"kind"`
	ID   uuid.UUID `json:"id"`
	// UserID is the session's.
	UserID *id.User `json:"userId"`
}
