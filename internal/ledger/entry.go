package ledger

import (
	"cmp"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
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

var (
	methodNames    = map[events.Method]string{events.SMS: "SMS code", events.PinCode: "PIN", events.Password: "password"}
	onOff          = map[bool]string{true: "on", false: "off"}
	placedReleased = map[bool]string{true: "placed", false: "released"}
)

func unreadable(record eventstore.Record) Entry {
	return Entry{EventID: record.ID, Revision: record.Revision, Type: record.Type, Summary: "Unreadable"}
}

func describe(before *user.User, s events.Stored) Entry {
	entry := Entry{EventID: s.ID, Revision: s.Revision, OccurredAt: s.At, Type: events.Name(s.Event), Actor: s.Actor, TraceID: s.TraceID()}
	entry.Origin = Origin{Recorded: !s.Origin().IsZero(), Device: s.Origin().Value, SessionID: s.BySession}
	deviceOf := func(sid id.Session, changed events.Device) Device {
		session, _ := before.ActiveSession(id.SessionOf(id.FamilyOf(sid), 0), s.At)
		return Device{session.Platform, cmp.Or(changed, session.Device)}
	}
	switch e := s.Event.(type) {
	case *events.UserRegistered:
		entry.Summary = "Registered"
	case *events.UserRenamed:
		entry.Summary, entry.Comment = "Name set", e.Public.Value.FirstName
		if e.Public.IsZero() {
			entry.Summary = "Name removed"
		}
	case *events.EmailChanged:
		entry.Summary, entry.Comment = "Email set", e.Email.Value
		if e.Email.IsZero() {
			entry.Summary = "Email removed"
		}
	case *events.UserStatusChanged:
		entry.Summary = "Status set to " + string(e.Status)
	case *events.UserErased:
		entry.Summary = "Personal data erased"
	case *events.CredentialSet:
		entry.Summary, entry.Method = "New "+methodNames[e.Method]+" set", e.Method
	case *events.TwoFactorSet:
		entry.Summary = "Two-factor turned " + onOff[e.Enabled]
	case *events.SecurityReset:
		entry.Summary = "PIN, password and two-factor cleared"
	case *events.LegalHoldSet:
		entry.Summary = "Legal hold " + placedReleased[e.Held]
	case *events.CodeRequested:
		entry.Summary, entry.Device.Device = "SMS code requested", e.Device.Value
		if e.Fixed {
			entry.Summary = "Code requested for a test number; no SMS sent"
		}
	case *events.CodeNotSent:
		entry.Summary = "SMS code not sent"
	case *events.SignInFailed:
		entry.Summary, entry.Method, entry.Device = "Wrong "+methodNames[e.Method], e.Method, Device{e.Platform, e.Device.Value}
		entry.Refusal, entry.Attempts = e.Refusal(), 1
	case *events.SignInRefused:
		entry.Summary, entry.Method, entry.Device = describeRefusal(e), e.Method, Device{e.Platform, e.Device.Value}
		entry.Refusal, entry.Attempts, entry.OccurredAt = e.Refusal, e.Count, e.LastAt
	case *events.UserLockedOut:
		entry.Summary, entry.Until = fmt.Sprint("Locked out for ", e.Until.Sub(s.At)), e.Until
	case *events.UserSignedIn:
		entry.Summary, entry.Method, entry.Device = "Signed in by "+methodNames[e.Method], e.Method, Device{e.Platform, e.Device.Value}
		entry.SessionID, entry.ExpiresAt = e.SessionID, e.ExpiresAt
	case *events.SessionRotated:
		was := deviceOf(e.SessionID, events.Device{}).Device
		entry.Summary, entry.Device = "Refreshed"+change(was, e.Device.Value), deviceOf(e.SessionID, e.Device.Value)
		entry.SessionID, entry.ExpiresAt = e.SessionID, e.ExpiresAt
		entry.Origin = Origin{Recorded: true, Device: entry.Device.Device, SessionID: id.Parent(e.SessionID)}
	case *events.SessionRevoked:
		entry.Summary, entry.Device = "Session revoked: "+string(e.Reason), deviceOf(e.SessionID, e.Presenter.Value)
		entry.SessionID, entry.Reason, entry.Comment = e.SessionID, e.Reason, e.Comment.Value
	case *events.AdminActed:
		entry.Summary = fmt.Sprintf("Admin: %s (%d revoked)", e.Operation, len(e.Result.RevokedSessionIDs))
		if since := e.Parameters["undoSince"]; since != "" {
			entry.Summary += fmt.Sprintf(", undoing %v since %s", e.Result.Undone, since)
		}
		entry.SessionID, entry.Operation, entry.Comment = e.SessionID, e.Operation, e.Comment.Value
	case *events.AdminAccessed:
		entry.Summary = "Admin: " + string(e.Operation)
		entry.SessionID, entry.Operation, entry.UserID, entry.Comment = e.SessionID, e.Operation, e.UserID, string(e.Refusal)
	}
	entry.FamilyID = id.FamilyOf(entry.SessionID)
	return entry
}

func describeRefusal(e *events.SignInRefused) string {
	what, times := "Sign-in by "+methodNames[e.Method], ""
	if e.AskedForCode {
		what = "Request for an SMS code"
	}
	if e.Count > 1 {
		times = fmt.Sprintf(" %d times", e.Count)
	}
	return fmt.Sprintf("%s refused%s: %s", what, times, e.Refusal.Words())
}

func change(was, is events.Device) string {
	switch moved := was.IPAddress != is.IPAddress; {
	case is == events.Device{}:
		return ""
	case was.ID == is.ID && was.UserAgent == is.UserAgent:
		return " from a new address"
	case moved:
		return " from a new device and address"
	default:
		return " from a new device"
	}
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
