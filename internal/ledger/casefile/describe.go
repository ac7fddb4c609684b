package casefile

import (
	"cmp"
	"fmt"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

var (
	methodNames = map[events.Method]string{
		events.SMS: "SMS code", events.PinCode: "PIN", events.Password: "password",
		events.Passkey: "passkey", events.TOTP: "authenticator code", events.RecoveryCode: "recovery code",
	}
	sourceNames  = map[events.Source]string{events.Keycloak: "Keycloak", events.Supabase: "Supabase Auth", events.JSONL: "a jsonl file"}
	channelNames = map[events.Channel]string{events.BySMS: "SMS", events.ByEmail: "Mail"}
	topicNames   = map[events.Topic]string{
		events.AboutNewDevice: "a new device", events.AboutChange: "a change to a way in", events.AboutAddress: "confirm the address",
		events.AboutLeaving: "the account has left this number or address",
	}
	disownerNames = map[events.Disowner]string{
		events.TrustedDevice: "a trusted device", events.NewDevice: "a device on probation", events.NoticeLink: "the link in a message",
	}
	onOff          = map[bool]string{true: "on", false: "off"}
	placedReleased = map[bool]string{true: "placed", false: "released"}
)

// MethodName names a kind of proof within a sentence.
func MethodName(method events.Method) string { return cmp.Or(methodNames[method], "proof") }

// Unreadable is the entry of a record that an edit has garbled.
func Unreadable(record eventstore.Record) wire.Entry {
	return wire.Entry{EventID: record.ID, Revision: record.Revision, Type: record.Type, Summary: "Unreadable"}
}

// Describe words an event, given the state before it.
func Describe(before *user.User, s events.Stored) wire.Entry {
	entry := wire.Entry{EventID: s.ID, Revision: s.Revision, OccurredAt: s.At, Type: s.Type, Actor: s.Actor, TraceID: s.TraceID()}
	entry.Origin = wire.Origin{Recorded: !s.Origin().IsZero(), Device: s.Origin().Value, SessionID: s.BySession}
	deviceOf := func(sid id.Session, changed events.Device) wire.Device {
		session, _ := before.ActiveSession(id.SessionOf(id.FamilyOf(sid), 0), s.At)
		session.Device = cmp.Or(changed, session.Device)
		return wire.DeviceOf(session)
	}
	switch e := s.Event.(type) {
	case *events.UserRegistered:
		entry.Summary = "Registered"
	case *events.UserImported:
		entry.Summary = fmt.Sprintf("Imported from %s, as %s", sourceNames[e.Source], e.Status)
	case *events.CredentialRehashed:
		entry.Summary, entry.SignInMethod = "Imported hash of the "+methodNames[e.Method]+" replaced", e.Method
	case *events.ShortcutKept:
		entry.Summary = "Known device got a shortcut for the PIN"
	case *events.UserRenamed:
		entry.Summary, entry.Comment = "Name set", e.Public.Value.FirstName
		if e.Public.IsZero() || e.Public.Value.FirstName == "" && e.Public.Value.ReferrerURL != "" {
			entry.Summary = "Name removed"
		}
	case *events.EmailChanged:
		entry.Summary, entry.Comment = "Email set", e.Email.Value
		if e.Email.IsZero() {
			entry.Summary = "Email removed"
		}
	case *events.UserStatusChanged:
		if entry.Summary = "Status set to " + string(e.Status); e.Reopens {
			entry.Summary = "Reopened, as " + string(e.Status)
		}
	case *events.UserErased:
		entry.Summary = "Personal data erased"
		if e.Unused {
			entry.Summary += ": the number never signed in"
		}
	case *events.CredentialSet:
		entry.Summary, entry.SignInMethod = "New "+methodNames[e.Method]+" set", e.Method
	case *events.TwoFactorSet:
		entry.Summary = "Two-factor turned " + onOff[e.Enabled]
	case *events.PasskeyAdded:
		entry.Summary, entry.Comment = "Passkey added", e.Credential.Value.Name
	case *events.ChangedByApp:
		entry.Summary = "That change may be an app's, so a factor that it has set approves nothing for a while"
	case *events.PasskeyPinned:
		entry.Summary, entry.Comment = "Digest of a passkey's public key put into the log", passkeyName(before, e.ID)
	case *events.ApprovalAsked, *events.ApprovalGiven, *events.ApprovalDeclined, *events.ApprovalCancelled, *events.ApprovalSpent:
		describeApproval(&entry, before, s)
	case *events.PasskeyRenamed:
		entry.Summary, entry.Comment = "Passkey renamed", strings.Trim(passkeyName(before, e.ID)+" → "+e.Name.Value, " →")
	case *events.PasskeyRemoved:
		entry.Summary, entry.Comment = "Passkey removed", passkeyName(before, e.ID)
	case *events.PasskeyCloned:
		entry.Summary, entry.SignInMethod, entry.Comment = "Passkey refused: it has been copied", events.Passkey, passkeyName(before, e.ID)
		entry.Refusal, entry.Attempts, entry.Device.Device = fault.SignInFailed, 1, entry.Origin.Device
	case *events.TOTPRemoved:
		entry.Summary = "Authenticator app removed"
	case *events.ProbationEnded:
		entry.Summary, entry.SessionID, entry.Device = "Probation ended", e.SessionID, deviceOf(e.SessionID, events.Device{})
		if e.Vouched {
			entry.Summary += ": a trusted device has vouched"
		}
	case *events.ProbationProlonged:
		entry.Summary = "Time no longer ends the probation of " + typed.Counted(len(e.KnownDevices), "device")
	case *events.DeviceDisowned:
		entry.Summary, entry.SessionID, entry.Device.Device = describeDisowning(e), e.SessionID, e.Device.Value
	case *events.MessageDue:
		entry.Summary = fmt.Sprintf("%s queued: %s", channelNames[e.Channel], topicNames[e.Topic])
	case *events.LanguageUsed:
		entry.Summary = "Language of messages set to " + string(e.Language)
	case *events.EmailConfirmed:
		entry.Summary, entry.Comment = "Email confirmed", before.Profile().Email
	case *events.DeviceDismissed:
		entry.Summary = "Device on probation dismissed, taking back " + listOf(e.Withdrawn)
	case *events.ChangeRefused:
		entry.Summary = "A device on probation was refused a change of " + string(e.Setting)
	case *events.NamedInFinding:
		entry.Summary, entry.Comment = "Finding: "+e.Rule.Words(), e.Finding.String()
	case *events.CodesCancelled:
		entry.Summary = "Pending codes cancelled"
	case *events.TOTPOffered:
		entry.Summary = "Secret for an authenticator app shown"
	case *events.TOTPSet:
		entry.Summary = "Authenticator app set"
	case *events.StrongSignInSet:
		entry.Summary = "Strong sign-in turned " + onOff[e.Enabled]
	case *events.PhoneCodeRequested:
		entry.Summary, entry.Comment = "SMS code requested for a new number", e.Phone.Value.E164()
	case *events.PhoneMoveStarted:
		entry.Summary, entry.Comment = "Move to a new number started", e.Phone.Value.E164()
	case *events.PhoneChanged:
		entry.Summary, entry.Comment = "Number changed", strings.Trim(before.Profile().Phone.E164()+" → "+e.Phone.Value.E164(), " →")
	case *events.SecurityReset:
		if entry.Summary = "Every factor and known device cleared"; e.Undo {
			entry.Summary = "PIN, password and known devices cleared; other factors set back"
		}
	case *events.ClaimsSet:
		entry.Summary, entry.Comment = "Claims set", string(e.Claims.Value)
	case *events.LegalHoldSet:
		entry.Summary = "Legal hold " + placedReleased[e.Held]
	case *events.CodeRequested:
		entry.Summary, entry.Device.Device = "SMS code requested", e.Device.Value
		if e.Fixed {
			entry.Summary = "Code requested for a test number; no SMS sent"
		}
	case *events.CodeNotSent:
		entry.Summary = "SMS code not sent"
	case *events.CodeInDoubt:
		entry.Summary = "SMS code may not have been sent: the provider failed"
	case *events.SignInFailed:
		entry.Summary, entry.SignInMethod, entry.Device = "Wrong "+methodNames[e.Method], e.Method, wire.Device{Platform: e.Platform,
			Device: e.Device.Value}
		entry.Refusal, entry.Attempts = e.Refusal(), 1
	case *events.SignInRefused:
		entry.Summary, entry.SignInMethod = describeRefusal(e), e.Method
		entry.Device = wire.Device{Platform: e.Platform, Device: e.Device.Value}
		entry.Refusal, entry.Attempts, entry.OccurredAt = e.Refusal, e.Count, e.LastAt
	case *events.UserLockedOut:
		entry.Summary, entry.Until = fmt.Sprint("Locked out for ", e.Until.Sub(s.At)), e.Until
		if !e.KnownDevice.IsZero() {
			entry.Summary += ", on one known device"
		}
	case *events.UserUnlocked:
		entry.Summary = "Lockouts and allowances cleared"
	case *events.FirstFactorPassed:
		entry.Summary, entry.SignInMethod = "Right "+namesOf(e.Proof)+"; second factor asked for", e.Proof.Method
	case *events.SteppedUp:
		entry.Summary, entry.SessionID, entry.Device = "Stepped up by "+namesOf(e.Proof), e.SessionID,
			deviceOf(e.SessionID, events.Device{})
		if e.For != "" {
			entry.Summary += ", for " + string(e.For)
		}
	case *events.IdleDevicesForgotten:
		entry.Summary = "Known devices that were signed out are forgotten"
	case *events.UserSignedIn:
		entry.Summary, entry.SignInMethod, entry.Device = "Signed in by "+namesOf(e.Proof()), e.Method, wire.Device{Platform: e.Platform,
			Device: e.Device.Value}
		entry.SessionID, entry.ExpiresAt = e.SessionID, e.ExpiresAt
		if entry.Device.ClientID = e.App; !e.Via.IsZero() {
			entry.Summary = fmt.Sprintf("Signed in to %s through the session %.8s", e.App, e.Via)
			if !e.SteppedUpAt.IsZero() {
				entry.Summary += ", with its step-up"
			}
		} else if e.Returning {
			entry.Summary += ", on a known device"
		}
		if !e.Probation.IsZero() {
			entry.Summary += ", on probation"
		}
		if entry.Device.Bound = !e.Key.IsZero(); entry.Device.Bound {
			entry.Summary += ", bound to a key"
		}
	case *events.ShownWithoutKey:
		entry.Summary = fmt.Sprintf("A bound %s token was shown without its key", e.Token)
		entry.SessionID, entry.Device.Device = e.SessionID, entry.Origin.Device
	case *events.SessionRotated:
		was := deviceOf(e.SessionID, events.Device{}).Device
		entry.Summary, entry.Device = "Refreshed"+change(was, e.Device.Value), deviceOf(e.SessionID, e.Device.Value)
		entry.SessionID, entry.ExpiresAt = e.SessionID, e.ExpiresAt
		entry.Origin = wire.Origin{Recorded: true, Device: entry.Device.Device, SessionID: e.Shown()}
	case *events.SessionRevoked:
		entry.Summary, entry.Device = "Session revoked: "+string(e.Reason), deviceOf(e.SessionID, e.Presenter.Value)
		entry.SessionID, entry.RevokedReason, entry.Comment = e.SessionID, e.Reason, e.Comment.Value
	case *events.AdminActed:
		entry.Summary = fmt.Sprintf("Admin: %s (%d revoked)", e.Operation, len(e.Result.RevokedSessionIDs))
		if since := e.Parameters[events.UndoSince]; since != "" {
			entry.Summary += fmt.Sprintf(", undoing %s since %s", listOf(e.Result.Undone), since)
		}
		if len(e.Result.Remaining) > 0 {
			entry.Summary += ", but not " + listOf(e.Result.Remaining)
		}
		entry.SessionID, entry.Operation, entry.Comment = e.SessionID, e.Operation, e.Comment.Value
	case events.Audited:
		a := e.Access()
		entry.Summary = "Admin: " + string(a.Operation)
		entry.SessionID, entry.Operation, entry.UserID, entry.Comment = a.SessionID, a.Operation, a.UserID, string(a.Refusal)
	}
	entry.FamilyID = id.FamilyOf(entry.SessionID)
	return entry
}

func listOf(settings []events.Setting) string {
	return cmp.Or(strings.Trim(fmt.Sprint(settings), "[]"), "nothing")
}

func passkeyName(u *user.User, passkeyID id.Passkey) string {
	for _, passkey := range u.Passkeys() {
		if passkey.ID == passkeyID {
			return passkey.Credential.Name
		}
	}
	return ""
}

func namesOf(proof events.Proof) string {
	var names []string
	for _, method := range proof.Methods() {
		names = append(names, methodNames[method])
	}
	return strings.Join(names, " and ")
}

func describeDisowning(e *events.DeviceDisowned) string {
	by := "Device disowned by " + disownerNames[e.By]
	if !e.Forgets {
		return by + ", and only signed out, since it is trusted"
	}
	return fmt.Sprintf("%s and forgotten; it knows %s, and has added %s", by, listOf(e.Exposed), listOf(e.Added))
}

func describeRefusal(e *events.SignInRefused) string {
	what, times := "Sign-in by "+methodNames[e.Method], ""
	if e.AskedForCode {
		what = "Request for an SMS code"
	}
	if e.Count > 1 {
		times = fmt.Sprintf(" %d times", e.Count)
	}
	if e.OverBudget {
		return fmt.Sprintf("%s sent to SMS%s: too much guessing across accounts", what, times)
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
