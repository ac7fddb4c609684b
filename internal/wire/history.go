package wire

import (
	"cmp"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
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

	// These four are only in a timeline. NewDevice marks a sign-in on an unknown device, or a session that turns up on another.
	NewDevice bool `json:"newDevice,omitzero"`
	// CodeSentTo is the number that received the SMS code of a sign-in or a step-up.
	CodeSentTo string        `json:"codeSentTo,omitempty"`
	Status     events.Status `json:"status,omitempty"`
	UndoSince  string        `json:"undoSince,omitempty"`

	// Count is how many routine refreshes the entry stands for. The last was at Until, and gave SessionID.
	Count int       `json:"count,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// Origin is the request that caused an event.
type Origin struct {
	// Recorded is false for most events of format 1. After an erasure it is true, and the device is blank.
	Recorded bool `json:"recorded"`
	events.Device
	Location geo.Location `json:"location,omitzero"`
	// SessionID is the session whose token the request showed.
	SessionID id.Session `json:"sessionId,omitzero"`
}

// Device is where something came from.
type Device struct {
	Platform events.Platform `json:"platform,omitempty"`
	App      events.App      `json:"clientId,omitempty"`
	events.Device
	Location geo.Location `json:"location,omitzero"`
}

// State is an account at an instant.
type State struct {
	UserID id.User   `json:"userId"`
	At     time.Time `json:"at"`
	// Status is absent before the registration.
	Status       events.Status `json:"status,omitempty"`
	FirstName    string        `json:"firstName,omitempty"`
	HasPinCode   bool          `json:"hasPinCode"`
	HasPassword  bool          `json:"hasPassword"`
	TwoFactor    bool          `json:"twoFactorEnabled"`
	Strong       bool          `json:"strongSignInEnabled,omitzero"`
	HasTOTP      bool          `json:"hasTotp,omitzero"`
	HasPasskey   bool          `json:"hasPasskey,omitzero"`
	Held         bool          `json:"held,omitzero"`
	LockoutUntil time.Time     `json:"lockoutUntil,omitzero"`
	Sessions     []Session     `json:"sessions"`
	// Summary has the Facts, for people.
	Summary     string `json:"summary,omitempty"`
	ChainIntact bool   `json:"chainIntact"`
}

// Session is a device that was signed in at the instant.
type Session struct {
	ID         id.Session    `json:"id"`
	FamilyID   id.Family     `json:"familyId"`
	Status     SessionStatus `json:"status"`
	SignedInAt time.Time     `json:"signedInAt"`
	CreatedAt  time.Time     `json:"createdAt"`
	ExpiresAt  time.Time     `json:"expiresAt"`
	Device     Device        `json:"device"`
	Probation  bool          `json:"onProbation,omitzero"`
}

// Facts says the state in words, for the command line and the console alike.
func (s State) Facts(when func(time.Time) string) []string {
	facts, factors := []string{string(cmp.Or(s.Status, "not yet registered")),
		typed.Counted(len(s.Sessions), "device") + " signed in"}, []string(nil)
	note := func(into *[]string, is bool, words string) {
		if is {
			*into = append(*into, words)
		}
	}
	note(&factors, s.HasPinCode, "PIN")
	note(&factors, s.HasPassword, "password")
	note(&factors, s.TwoFactor, "two-factor")
	note(&factors, s.HasPasskey, "passkey")
	note(&factors, s.HasTOTP, "authenticator app")
	note(&factors, s.Strong, "strong sign-in")
	note(&facts, factors != nil, "has "+strings.Join(factors, ", "))
	note(&facts, !s.LockoutUntil.IsZero(), "locked out until "+when(s.LockoutUntil))
	note(&facts, s.Held, "under a legal hold")
	note(&facts, !s.ChainIntact, "from a broken record")
	return facts
}
