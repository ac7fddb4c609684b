package recovery

import (
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// Kind is what happened to an account, a client or the keys.
type Kind string

// The kinds. They are stored in Kafka.
const (
	Registered Kind = "registered"
	Imported   Kind = "imported"
	Invited    Kind = "invited"
	SignedIn   Kind = "signed-in"
	SignedOut  Kind = "signed-out"
	// EnteredApp began a session that an app keeps too.
	EnteredApp Kind = "entered-app"
	// ThrownOut also made devices unknown.
	ThrownOut Kind = "thrown-out"
	// Prolonged took the end off a probation.
	Prolonged   Kind = "prolonged"
	Moved       Kind = "moved"
	PinSet      Kind = "pin-set"
	PasswordSet Kind = "password-set"
	// FactorChanged is any other way in that was added, removed or used up.
	FactorChanged Kind = "factor-changed"
	Reset         Kind = "reset"
	Blocked       Kind = "blocked"
	Unblocked     Kind = "unblocked"
	Closed        Kind = "closed"
	Reopened      Kind = "reopened"
	Held          Kind = "held"
	Released      Kind = "released"
	ClaimsSet     Kind = "claims-set"
	Erased        Kind = "erased"

	ClientAdded     Kind = "client-added"
	ClientUpdated   Kind = "client-updated"
	ClientRotated   Kind = "client-rotated"
	ClientRemoved   Kind = "client-removed"
	KeysReplaced    Kind = "keys-replaced"
	KeysWithdrawn   Kind = "keys-withdrawn"
	DenyListChanged Kind = "deny-list-changed"
	// ReceiversChanged is of a webhook or a stream of signals.
	ReceiversChanged Kind = "receivers-changed"
	StaffActed       Kind = "staff-acted"
)

// Change is an entry of the record. It holds no secret, and nothing personal but a number or what a denial keeps out.
type Change struct {
	Kind   Kind         `json:"kind"`
	At     time.Time    `json:"at"`
	Number phone.Number `json:"number,omitempty"`
	Client string       `json:"client,omitempty"`
	Family id.Family    `json:"family,omitzero"`
	Order  *Order       `json:"order,omitempty"`

	// These name its event.
	Event    id.Event `json:"event"`
	Stream   string   `json:"stream"`
	Revision uint64   `json:"revision"`
	Commit   uint64   `json:"commit"`

	epoch int
}

func (c Change) place() eventstore.Place {
	return eventstore.Place{Stream: c.Stream, Revision: c.Revision}
}

// needsTables reports whether a change rests on rows outside the log. With EventStoreDB, those can be lost alone.
func (c Change) needsTables() bool {
	return !strings.HasPrefix(c.Stream, "user-") && c.Kind != DenyListChanged ||
		slices.Contains([]Kind{Registered, Imported, Invited, SignedIn, Moved}, c.Kind)
}

func mayMatter(event events.Event) bool {
	_, refresh := event.(*events.SessionRotated)
	return !refresh
}

func changesIn(s events.Stored) (changes []Change) {
	change := Change{At: s.At, Event: s.ID, Stream: s.Stream, Revision: s.Revision, Commit: s.Position.Commit}
	note := func(is bool, kind Kind) {
		if change.Kind = kind; is {
			changes = append(changes, change)
		}
	}
	switch e := s.Event.(type) {
	case *events.UserRegistered:
		change.Number = e.Phone.Value
		note(true, Registered)
	case *events.UserImported:
		change.Number = e.Phone.Value
		note(true, Imported)
	case *events.PhoneChanged:
		change.Number = e.Phone.Value
		note(true, Moved)
	case *events.UserSignedIn:
		note(!e.Returning, SignedIn)
		note(e.Strong.RecoveryCode > 0, FactorChanged)
		change.Client, change.Family = string(e.App), id.FamilyOf(e.SessionID)
		note(e.App != "" && e.App != events.HostedPages, EnteredApp)
	case *events.SteppedUp:
		note(e.Proof.Strong.RecoveryCode > 0, FactorChanged)
	case *events.SessionRevoked:
		note(e.Forgets, ThrownOut)
		note(!e.Forgets, SignedOut)
	case *events.IdleDevicesForgotten:
		note(true, ThrownOut)
	case *events.DeviceDismissed:
		note(true, ThrownOut)
		note(slices.Contains(e.Withdrawn, events.PinCodeSetting), PinSet)
		note(slices.Contains(e.Withdrawn, events.PasswordSetting), PasswordSet)
	case *events.DeviceDisowned: // the record cannot say which secret or passkey it was, so a restore clears them all
		note(e.Forgets, ThrownOut)
		note(e.Exposed != nil || e.Added != nil, FactorChanged)
	case *events.ProbationProlonged:
		note(s.Actor.Kind != events.Operator, Prolonged)
	case *events.CredentialSet:
		note(e.Method == events.PinCode, PinSet)
		note(e.Method == events.Password, PasswordSet)
	case *events.TwoFactorSet:
		note(e.Enabled, FactorChanged)
	case *events.PasskeyAdded, *events.PasskeyRemoved, *events.TOTPSet, *events.TOTPRemoved, *events.StrongSignInSet:
		note(true, FactorChanged)
	case *events.SecurityReset:
		note(!e.Undo && s.Actor.Kind != events.Operator, Reset) // a restore's own must not hide why it was made
		note(e.Undo, FactorChanged)
	case *events.UserStatusChanged:
		note(e.Status == events.Closed, Closed)
		note(e.Reopens, Reopened)
		note(e.Status == events.Blocked, Blocked)
		note(e.Status == events.Active || e.Status == events.Invited, Unblocked)
	case *events.ClaimsSet:
		note(s.Actor.Kind != events.Operator, ClaimsSet)
	case *events.LegalHoldSet:
		note(e.Held, Held)
		note(!e.Held, Released)
	case *events.UserErased:
		note(!e.Unused, Erased)
	case *events.AdminActed:
		note(e.Operation == events.InviteUser, Invited)
	case *events.AdminAccessed:
		ran, all := e.Refusal == "", e.Operation == events.RotateKeys && e.Parameters["all"] != ""
		change.Client, change.Order = e.Parameters["client"], orderOf(s, e)
		note(ran && e.Operation == events.AddClient, ClientAdded)
		note(ran && e.Operation == events.UpdateClient, ClientUpdated)
		note(ran && e.Operation == events.RotateClient, ClientRotated)
		note(ran && e.Operation == events.RemoveClient, ClientRemoved)
		note(ran && slices.Contains(denyListChanges, e.Operation), DenyListChanged)
		note(ran && slices.Contains(staffChanges, e.Operation), StaffActed)
		note(ran && slices.Contains(receiverChanges, e.Operation), ReceiversChanged)
		note(ran && all && e.Parameters["emergency"] != "", KeysWithdrawn)
		note(ran && (all && e.Parameters["emergency"] == "" || e.Operation == events.RotateMasterKey), KeysReplaced)
	case *events.UserRenamed, *events.EmailChanged, *events.CodeRequested, *events.CodeNotSent, *events.CodesCancelled,
		*events.SignInFailed, *events.SignInRefused, *events.UserLockedOut, *events.UserUnlocked, *events.FirstFactorPassed,
		*events.SessionRotated, *events.TOTPOffered, *events.PhoneCodeRequested, *events.PhoneMoveStarted, *events.ProbationEnded,
		*events.PasskeyCloned, *events.CredentialRehashed, *events.PasskeyRenamed, *events.CodeInDoubt, *events.ChangeRefused,
		*events.NamedInFinding, *events.MessageDue, *events.LanguageUsed, *events.EmailConfirmed:
	}
	return changes
}
