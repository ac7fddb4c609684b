package recovery

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// change is an entry of the record. It holds no secret, and nothing personal but a number or what a denial keeps out.
type change struct {
	Kind   kind         `json:"kind"`
	At     time.Time    `json:"at"`
	Number phone.Number `json:"number,omitempty"`
	Client string       `json:"client,omitempty"`
	Family id.Family    `json:"family,omitzero"`
	Order  *storedOrder `json:"order,omitempty"`

	// These name its event.
	Event    id.Event `json:"event"`
	Stream   string   `json:"stream"`
	Revision uint64   `json:"revision"`
	Commit   uint64   `json:"commit"`

	epoch int
}

// storedOrder is an Order in the form that the audit shows, without the comment. A record of format 3 has none.
type storedOrder struct {
	Operation  events.Operation  `json:"operation"`
	Parameters events.Parameters `json:"parameters,omitempty"`
	// Source is what a denial keeps out.
	Source string `json:"source,omitempty"`
	By     string `json:"by,omitempty"`
}

func (o storedOrder) order() Order {
	access := events.AdminAccessed{Operation: o.Operation, Parameters: o.Parameters, Sought: events.Private(o.Source)}
	return Order{access.Typed(), o.By}
}

func (c change) owner() id.User {
	owner, _ := events.StreamOwner(c.Stream)
	return owner
}

func (c change) isOfAccount() bool { return c.Stream == events.UserStream(c.owner()) }

func (c change) place() eventstore.Place {
	return eventstore.Place{Stream: c.Stream, Revision: c.Revision}
}

// needsTables reports whether a change rests on rows outside the log. With EventStoreDB, those can be lost alone.
func (c change) needsTables() bool {
	return !c.isOfAccount() && c.Kind != denyListChanged ||
		slices.Contains([]kind{registered, imported, invited, signedIn, moved}, c.Kind)
}

func mayMatter(event events.Event) bool {
	_, refresh := event.(*events.SessionRotated)
	return !refresh
}

// changesIn returns the entries that an event adds to the record. Most events add none.
func changesIn(s events.Stored) (changes []change) {
	c := change{At: s.At, Event: s.ID, Stream: s.Stream, Revision: s.Revision, Commit: s.Position.Commit}
	note := func(is bool, k kind) {
		if c.Kind = k; is {
			changes = append(changes, c)
		}
	}
	switch e := s.Event.(type) {
	case *events.UserRegistered:
		c.Number = e.Phone.Value
		note(true, registered)
	case *events.UserImported:
		c.Number = e.Phone.Value
		note(true, imported)
	case *events.PhoneChanged:
		c.Number = e.Phone.Value
		note(true, moved)
	case *events.UserSignedIn:
		note(!e.Returning, signedIn)
		note(e.Returning, cameBack)
		note(e.Strong.RecoveryCode > 0, factorChanged)
		c.Client, c.Family = string(e.App), id.FamilyOf(e.SessionID)
		note(e.App != "" && e.App != events.HostedPages, enteredApp)
	case *events.SteppedUp:
		note(e.Proof.Strong.RecoveryCode > 0, factorChanged)
	case *events.SessionRevoked:
		note(e.Forgets, thrownOut)
		note(!e.Forgets, signedOut)
	case *events.IdleDevicesForgotten:
		note(true, thrownOut)
	case *events.DeviceDismissed:
		note(true, thrownOut)
		note(slices.Contains(e.Withdrawn, events.PinCodeSetting), pinWithdrawn)
		note(slices.Contains(e.Withdrawn, events.PasswordSetting), passwordWithdrawn)
	case *events.DeviceDisowned: // the record cannot say which secret or passkey it was, so a restore clears them all
		note(e.Forgets, thrownOut)
		note(e.Exposed != nil || e.Added != nil, factorChanged)
	case *events.ProbationProlonged:
		note(s.Actor.Kind != events.Operator, prolonged)
	case *events.ProbationEnded: // its device's PIN may have displaced another's, which time must not bring back
		note(true, prolonged)
	case *events.CredentialSet:
		note(e.Method == events.PinCode, pinSet)
		note(e.Method == events.Password, passwordSet)
	case *events.TwoFactorSet:
		note(e.Enabled, factorChanged)
	case *events.PasskeyAdded, *events.PasskeyRemoved, *events.TOTPSet, *events.TOTPRemoved, *events.StrongSignInSet:
		note(true, factorChanged)
	case *events.SecurityReset:
		note(!e.Undo && s.Actor.Kind != events.Operator, reset) // a restore's own must not hide why it was made
		note(e.Undo, factorChanged)
	case *events.UserStatusChanged:
		note(e.Status == events.Closed, closed)
		note(e.Reopens, reopened)
		note(e.Status == events.Blocked, blocked)
		note(e.Status == events.Active || e.Status == events.Invited, unblocked)
	case *events.ApprovalDeclined, *events.ApprovalCancelled:
		note(s.Actor.Kind != events.Operator, approvalClosed)
	case *events.ApprovalSpent:
		note(true, approvalSpent)
	case *events.ClaimsSet:
		note(s.Actor.Kind != events.Operator, claimsSet)
	case *events.LegalHoldSet:
		note(e.Held, held)
		note(!e.Held, released)
	case *events.UserErased:
		note(!e.Unused, erased)
	case *events.AdminActed:
		note(e.Operation == events.InviteUser, invited)
	case events.Audited:
		access := e.Access()
		kind, isOrder := kindOf(access)
		if c.Client = access.Parameters["client"]; isOrder {
			c.Order = &storedOrder{access.Operation, access.Parameters, access.Sought.Value, s.Actor.ClientID}
		}
		note(kind != "" && access.Refusal == "", kind)
	case *events.UserRenamed, *events.EmailChanged, *events.CodeRequested, *events.CodeNotSent, *events.CodesCancelled,
		*events.SignInFailed, *events.SignInRefused, *events.UserLockedOut, *events.UserUnlocked, *events.FirstFactorPassed,
		*events.SessionRotated, *events.TOTPOffered, *events.PhoneCodeRequested, *events.PhoneMoveStarted,
		*events.PasskeyCloned, *events.CredentialRehashed, *events.PasskeyRenamed, *events.CodeInDoubt, *events.ChangeRefused,
		*events.NamedInFinding, *events.MessageDue, *events.LanguageUsed, *events.EmailConfirmed, *events.ShownWithoutKey,
		*events.PasskeyPinned, *events.ApprovalAsked, *events.ApprovalGiven, *events.ChangedByApp, *events.ShortcutKept:
	}
	return changes
}

// kindOf returns the kind of an admin's or an operator's act, or none if a restore need not know of it.
// isOrder says that a restore must also know what exactly was changed.
func kindOf(access events.AdminAccessed) (_ kind, isOrder bool) {
	switch access.Operation {
	case events.AddClient:
		return clientAdded, false
	case events.RotateClient:
		return clientRotated, false
	case events.RemoveClient:
		return clientRemoved, false
	case events.UpdateClient:
		return clientUpdated, true
	case events.AddDenial, events.RemoveDenial:
		return denyListChanged, true
	case events.AddWebhook, events.UpdateWebhook, events.RotateWebhook, events.RemoveWebhook,
		events.AddStream, events.ChangeStream, events.RemoveStream:
		return receiversChanged, true
	case events.EnterConsole, events.EndStaffSession, events.ApproveRequest, events.DeclineRequest:
		return staffActed, false // each ends or uses up something that would work again in an earlier database
	case events.RotateMasterKey:
		return keysReplaced, false
	case events.RotateKeys:
		if all := access.Parameters["all"] != ""; all && access.Parameters["emergency"] != "" {
			return keysWithdrawn, false
		} else if all {
			return keysReplaced, false
		}
	}
	return "", false
}
