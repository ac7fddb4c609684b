package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// History is a user's stream, less the events that a baseline does not need.
type History struct {
	// Start, if set, is the user as of the events that come before these.
	Start  *User
	Events []Happening
	// Damaged says that some are lost.
	Damaged bool
}

// Happening is an event, and when it came.
type Happening struct {
	Event events.Event
	At    time.Time
}

// ShapesBaseline tells by its type whether an event belongs in a History. The others may run into millions.
func ShapesBaseline(event events.Event) bool {
	switch event.(type) { // the default is the safe side
	case *events.SessionRotated, *events.SessionRevoked, *events.UserSignedIn, *events.SteppedUp, *events.FirstFactorPassed,
		*events.CodeRequested, *events.SignInFailed, *events.SignInRefused, *events.PasskeyCloned, *events.MessageDue,
		*events.ApprovalAsked, *events.ApprovalGiven, *events.ApprovalDeclined, *events.ApprovalCancelled, *events.ApprovalSpent:
		return false
	default:
		return true
	}
}

// Baseline is what an undo goes back to: the account as it was at a time, with what admins have decided since.
type Baseline struct {
	account *User
	closed  bool
}

// Number is empty if damage has taken it.
func (b *Baseline) Number() phone.Number { return b.account.profile.Phone }

// Reaches reports whether the history goes back far enough for the Baseline of a time.
func (h History) Reaches(since time.Time) bool {
	return h.Start == nil || h.Start.IsBefore(h.earliestUndone(since))
}

func (h History) start() *User {
	if h.Start == nil {
		return New(id.User{})
	}
	start := h.Start.Clone()
	start.probations = nil // without the sign-ins, only the events can say how each ends
	return start
}

// Baseline returns the account as it was just before a time.
func (h History) Baseline(since time.Time) *Baseline {
	since = h.earliestUndone(since)
	then, latest, past := h.start(), h.start(), 0
	for ; past < len(h.Events) && (!then.Exists() || h.Events[past].At.Before(since)); past++ { // the registration stays, for its number
		then.Apply(h.Events[past].Event, h.Events[past].At)
	}
	b := &Baseline{then, then.profile.Status == events.Closed}
	for i, happening := range h.Events {
		if latest.Apply(happening.Event, happening.At); i >= past {
			b.honour(happening, latest)
		}
	}
	if h.Damaged { // a lost event may have removed one
		then.applySecurityReset(&events.SecurityReset{TwoFactor: then.profile.TwoFactor})
	}
	return b
}

// earliestUndone keeps an undo from bringing back what another has taken away, by starting later than that did.
func (h History) earliestUndone(since time.Time) time.Time {
	for _, happening := range slices.Backward(h.Events) {
		if acted, ok := happening.Event.(*events.AdminActed); ok && !happening.At.Before(since) {
			if other, err := time.Parse(time.RFC3339Nano, acted.Parameters[events.UndoSince]); err == nil && other.Before(since) {
				since = other
			}
		}
	}
	return since
}

// honour takes in a later event that is no session's doing. latest is the account just after it.
func (b *Baseline) honour(happening Happening, latest *User) {
	if dismissed, ok := happening.Event.(*events.DeviceDismissed); ok {
		b.account.applyDismissal(dismissed)
	}
	switch acted, ok := happening.Event.(*events.AdminActed); {
	case !ok:
	case acted.Operation == events.ChangePhone && len(latest.moves) > 0:
		b.account.profile.Phone = latest.moves[len(latest.moves)-1].To
	case acted.Operation == events.ChangePhone:
		b.account.profile.Phone = latest.profile.Phone
	case acted.Operation == events.ResetSecurity && acted.Parameters[events.UndoSince] == "":
		b.account.applySecurityReset(&events.SecurityReset{})
	case acted.Operation == events.CloseUser || acted.Operation == events.ReopenUser:
		b.closed = acted.Operation == events.CloseUser
	}
}
