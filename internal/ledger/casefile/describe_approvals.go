package casefile

import (
	"cmp"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// describeApproval words an approval's event. Its summary holds nothing personal, and its comment says what the approval is for.
func describeApproval(entry *wire.Entry, before *user.User, s events.Stored) {
	var statement events.Statement
	switch e := s.Event.(type) {
	case *events.ApprovalAsked:
		entry.ApprovalID, entry.Until, statement = e.ID, e.ExpiresAt, e.Statement.Value
		if entry.Summary = "Approval asked for by " + string(e.Client); !e.Agent.IsZero() {
			entry.Summary = "Approval asked for by support, to verify a caller"
		} else if e.Brought != (events.Brought{}) {
			entry.Summary += ", in a browser"
		}
	case *events.ApprovalGiven:
		entry.ApprovalID, entry.Until, entry.SessionID, entry.SignInMethod = e.ID, e.ExpiresAt, e.SessionID, e.Assent.Method
		entry.Summary = "Approval given by " + methodNames[e.Assent.Method]
	case *events.ApprovalDeclined:
		if entry.ApprovalID, entry.Summary = e.ID, "Approval declined"; e.TooLate {
			entry.Summary = "Spent approval reported"
		}
		if e.Unasked {
			entry.Summary += ": the owner did not ask for it"
		}
	case *events.ApprovalCancelled:
		entry.ApprovalID, entry.Summary = e.ID, "Approval cancelled"
	case *events.ApprovalSpent:
		entry.ApprovalID, entry.Summary = e.ID, "Approval spent by "+s.Actor.ClientID
		if s.Actor.Kind == events.Admin {
			entry.Summary = "Verification of the caller used for a request"
		}
	default:
	}
	asked, _ := before.Approval(entry.ApprovalID, s.At)
	entry.Comment = cmp.Or(statement, asked.Statement).Words()
}

// Evidence opens what an approval's event has sealed. The digests in the leaves vouch for it, and not the file's signature.
type Evidence struct {
	// Statement goes with the event that asks, and Signature with the one that gives it by a passkey.
	Statement string           `json:"statement,omitzero"`
	Signature events.Signature `json:"passkey,omitzero"`
}

// EvidenceOf returns nil for an event that has none, or has not been opened.
func EvidenceOf(event events.Event) *Evidence {
	var found Evidence
	if asked, is := event.(*events.ApprovalAsked); is && asked.Statement.Value.Format != "" {
		found.Statement = asked.Statement.Value.Text()
	} else if given, is := event.(*events.ApprovalGiven); is {
		found.Signature = given.Signature.Value
	}
	return wire.OrNull(found)
}
