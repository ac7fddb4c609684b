package relay

import (
	"slices"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// The types of signal, as CAEP, RISC and the Shared Signals Framework name them.
const (
	SessionRevokedSignal   = "https://schemas.openid.net/secevent/caep/event-type/session-revoked"
	CredentialChangeSignal = "https://schemas.openid.net/secevent/caep/event-type/credential-change"
	AccountDisabledSignal  = "https://schemas.openid.net/secevent/risc/event-type/account-disabled"
	AccountEnabledSignal   = "https://schemas.openid.net/secevent/risc/event-type/account-enabled"
	AccountPurgedSignal    = "https://schemas.openid.net/secevent/risc/event-type/account-purged"
	VerificationSignal     = "https://schemas.openid.net/secevent/ssf/event-type/verification"
)

// SignalTypes lists those that a stream may ask for.
var SignalTypes = []string{SessionRevokedSignal, CredentialChangeSignal, AccountDisabledSignal, AccountEnabledSignal, AccountPurgedSignal}

// CAEP's words for credentials, and for what became of one. A receiver may refuse any other.
const (
	pin, password, passkey, authenticatorApp, smsNumber = "pin", "password", "fido2-platform", "app", "phone-sms"
	created, updated, revoked, deleted                  = "create", "update", "revoke", "delete"
)

// reasonsToEndAll has the acts of an admin that leave an account no session.
var reasonsToEndAll = map[events.Operation]events.Reason{
	events.RevokeSessions: events.AdminBlock, events.BlockUser: events.AdminBlock, events.ResetSecurity: events.SecurityWasReset,
	events.CloseUser: events.UserDeleted, events.EraseUser: events.UserDeleted,
}

// signalsOf says which signals an event gives. It reads no personal field, so none can get into one.
func signalsOf(s events.Stored) (all []token.Signal) {
	caep := func(reason string) token.SignalFacts {
		facts := token.SignalFacts{At: s.At.Unix(), Initiator: "user", Reason: map[string]string{"en": reason}}
		if s.Actor.IsStaff() {
			facts.Initiator = "admin"
		}
		return facts
	}
	risc := func(kind string) { all = append(all, token.Signal{Type: kind, User: s.Owner}) }
	change := func(happened bool, credential, how string) {
		if happened {
			facts := caep(string(events.AboutOf(s.Event).Notice))
			facts.Credential, facts.Change = credential, how
			all = append(all, token.Signal{Type: CredentialChangeSignal, User: s.Owner, Facts: facts})
		}
	}
	switch e := s.Event.(type) {
	case *events.SessionRevoked:
		facts := caep(string(e.Reason))
		if e.Reason == events.TokenReuse || e.Reason == events.SessionLimit || e.Reason == events.RulesTightened {
			facts.Initiator = "policy"
		}
		all = []token.Signal{{Type: SessionRevokedSignal, User: s.Owner, Session: id.FamilyOf(e.SessionID), Facts: facts}}
		if e.EndsAll { // the CAEP profile lets a receiver take only simple subjects
			all = append(all, token.Signal{Type: SessionRevokedSignal, User: s.Owner, Facts: facts})
		}
	case *events.AdminActed:
		// A receiver's own sessions may outlive all that were left here.
		if reason, endsAll := reasonsToEndAll[e.Operation]; endsAll && e.SessionID.IsZero() && len(e.Result.RevokedSessionIDs) == 0 {
			return []token.Signal{{Type: SessionRevokedSignal, User: s.Owner, Facts: caep(string(reason))}}
		}
	case *events.AdminAccessed:
		if e.Operation == events.Restore && e.Refusal == "" { // the sessions of the lost time are in no event, so this names everyone's
			return []token.Signal{{Type: SessionRevokedSignal, Facts: caep("Restore")}}
		}

	case *events.CredentialSet:
		change(e.Method == events.PinCode, pin, updated)
		change(e.Method == events.Password, password, updated)
	case *events.PasskeyAdded:
		change(true, passkey, created)
	case *events.PasskeyRemoved:
		change(true, passkey, deleted)
	case *events.TOTPSet:
		change(true, authenticatorApp, updated)
	case *events.TOTPRemoved:
		change(true, authenticatorApp, deleted)
	case *events.StrongSignInSet:
		change(!e.Enabled, authenticatorApp, deleted)
	case *events.PhoneChanged:
		change(true, smsNumber, updated)
	case *events.DeviceDismissed:
		change(slices.Contains(e.Withdrawn, events.PinCodeSetting), pin, revoked)
		change(slices.Contains(e.Withdrawn, events.PasswordSetting), password, revoked)
	case *events.DeviceDisowned:
		change(slices.Contains(e.Exposed, events.PinCodeSetting), pin, revoked)
		change(slices.Contains(e.Exposed, events.PasswordSetting), password, revoked)
	case *events.SecurityReset:
		change(true, pin, revoked)
		change(true, password, revoked)
		for _, credential := range []string{passkey, authenticatorApp} {
			change(e.Undo, credential, updated)
			change(!e.Undo, credential, revoked)
		}

	case *events.UserStatusChanged:
		if e.Status == events.Blocked || e.Status == events.Closed {
			risc(AccountDisabledSignal)
		} else {
			risc(AccountEnabledSignal)
		}
	case *events.UserErased:
		if !e.Unused {
			risc(AccountPurgedSignal)
		}

	case *events.UserRegistered, *events.UserImported, *events.UserRenamed, *events.EmailChanged, *events.TwoFactorSet,
		*events.ClaimsSet, *events.LegalHoldSet, *events.CodeRequested, *events.CodeNotSent, *events.CodeInDoubt, *events.CodesCancelled,
		*events.SignInFailed, *events.SignInRefused, *events.UserLockedOut, *events.UserUnlocked, *events.FirstFactorPassed,
		*events.UserSignedIn, *events.SteppedUp, *events.SessionRotated, *events.IdleDevicesForgotten, *events.TOTPOffered,
		*events.PhoneCodeRequested, *events.PhoneMoveStarted, *events.ProbationEnded, *events.PasskeyCloned, *events.PasskeyRenamed,
		*events.CredentialRehashed, *events.ShortcutKept, *events.ChangeRefused, *events.NamedInFinding, *events.ShownWithoutKey,
		*events.ProbationProlonged, *events.MessageDue, *events.LanguageUsed, *events.EmailConfirmed, *events.PasskeyPinned,
		*events.ApprovalAsked, *events.ApprovalGiven, *events.ApprovalDeclined, *events.ApprovalCancelled, *events.ApprovalSpent,
		*events.ChangedByApp, events.Audited:
	}
	return all
}

// mayBeHeardOf is asked of a blank event, so it allows for every value of its fields.
func mayBeHeardOf(blank events.Event) bool {
	_, audit := blank.(*events.AdminAccessed)
	_, act := blank.(*events.AdminActed)
	return audit || act || isPublished(blank) || isMessage(blank) || signalsOf(events.Stored{Event: blank}) != nil
}
