package ocsf

import (
	"cmp"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
)

const (
	product = "PIN Identity"
	// unknown stands where the schema wants a value that the event lacks.
	unknown = "unknown"
)

var (
	logon   = authentication.activity(1, "Logon")
	logoff  = authentication.activity(2, "Logoff")
	preauth = authentication.activity(6, "Preauth")

	factors = map[events.Method]authFactor{
		events.SMS: {1, "SMS"}, events.Password: {11, "Password"}, events.PinCode: {99, "PIN"},
		events.Passkey: {10, "WebAuthn"}, events.TOTP: {7, "OTP"}, events.RecoveryCode: {99, "Recovery Code"},
	}

	statusChanges = map[events.Status]kind{
		events.Invited: accountChange.activity(2, "Enable"), events.Active: accountChange.activity(2, "Enable"),
		events.Blocked: accountChange.activity(5, "Disable"), events.Closed: accountChange.activity(5, "Disable"),
	}
	twoFactorChanges = map[bool]kind{
		true: accountChange.activity(10, "MFA Factor Enable"), false: accountChange.activity(11, "MFA Factor Disable"),
	}
	holdChanges = map[bool]kind{true: accountChange.other("Legal Hold"), false: accountChange.other("Legal Hold Release")}
)

// Of returns an event as OCSF, or false if it does not bear on security. No phone, name, email or free text is in it.
func Of(s events.Stored) (_ Event, inFeed bool) {
	o := Event{SeverityID: informational, StatusID: success}
	switch e := s.Event.(type) {
	case *events.UserRegistered:
		o.kind = accountChange.activity(1, "Create")
	case *events.UserImported:
		o.kind, o.StatusCode = accountChange.activity(1, "Create"), string(e.Source)
	case *events.UserRenamed:
		o.kind = accountChange.other("Name Change")
	case *events.EmailChanged:
		o.kind = accountChange.other("Email Change")
	case *events.UserStatusChanged:
		o.kind, o.StatusCode = statusChanges[e.Status], string(e.Status)
	case *events.UserErased:
		o.kind = accountChange.activity(6, "Delete")
	case *events.CredentialSet:
		o.kind, o.StatusCode = accountChange.activity(3, "Password Change"), string(e.Method)
	case *events.TwoFactorSet:
		o.kind = twoFactorChanges[e.Enabled]
	case *events.StrongSignInSet:
		o.kind, o.StatusCode = twoFactorChanges[e.Enabled], string(events.StrongSetting)
	case *events.TOTPSet:
		o.kind, o.StatusCode = twoFactorChanges[true], string(events.TOTP)
	case *events.PasskeyAdded:
		o.kind, o.StatusCode = twoFactorChanges[true], string(events.Passkey)
	case *events.PasskeyRemoved:
		o.kind, o.StatusCode = twoFactorChanges[false], string(events.Passkey)
	case *events.TOTPRemoved:
		o.kind, o.StatusCode = twoFactorChanges[false], string(events.TOTP)
	case *events.PasskeyRenamed:
		o.kind = accountChange.other("Passkey Rename")
	case *events.ProbationEnded:
		o.kind = accountChange.other("Probation End")
	case *events.ProbationProlonged:
		o.kind = accountChange.other("Probation Prolonged")
	case *events.DeviceDisowned:
		o.kind, o.SeverityID, o.StatusCode = accountChange.other("Device Disowned"), high, string(e.By)
	case *events.EmailConfirmed:
		o.kind = accountChange.other("Email Confirmation")
	case *events.DeviceDismissed:
		o.kind = accountChange.other("Device Dismissal")
	case *events.ChangeRefused:
		o.kind = accountChange.other("Change On Probation")
		o.refuse(fault.OnProbation)
	case *events.CodesCancelled:
		o.kind = accountChange.other("Codes Cancelled")
	case *events.TOTPOffered:
		o.kind = accountChange.other("Authenticator Offer")
	case *events.PhoneCodeRequested:
		o.kind = accountChange.other("Phone Change Request")
	case *events.PhoneMoveStarted:
		o.kind = accountChange.other("Phone Change Start")
	case *events.PhoneChanged:
		o.kind, o.SeverityID = accountChange.other("Phone Change"), medium
	case *events.IdleDevicesForgotten:
		o.kind = accountChange.other("Devices Forgotten")
	case *events.UserUnlocked:
		o.kind = accountChange.activity(12, "Unlock")
	case *events.SecurityReset:
		o.kind = accountChange.activity(4, "Password Reset")
	case *events.ClaimsSet:
		o.kind = accountChange.other("Claims Change")
	case *events.LegalHoldSet:
		o.kind = holdChanges[e.Held]
	case *events.UserLockedOut:
		o.kind, o.SeverityID = accountChange.activity(9, "Lock"), medium

	case *events.CodeRequested:
		o.attempt(preauth, events.SMS)
	case *events.SignInFailed:
		o.attempt(logon, e.Method)
		o.refuse(e.Refusal())
	case *events.PasskeyCloned:
		o.attempt(logon, events.Passkey)
		o.refuse(fault.SignInFailed)
		o.SeverityID = high
	case *events.SignInRefused:
		if o.attempt(logon, e.Method); e.AskedForCode {
			o.kind = preauth
		}
		o.refuse(e.Refusal)
		o.Count, s.At = e.Count, e.LastAt
	case *events.UserSignedIn:
		o.attempt(logon, e.Proof().Methods()...)
		if o.Session.UID, o.Service.Name = e.SessionID, string(e.App); !e.Probation.IsZero() {
			o.StatusCode = string(fault.OnProbation)
		}
	case *events.FirstFactorPassed:
		o.attempt(preauth, e.Proof.Methods()...)
		o.StatusCode = string(fault.SecondFactorRequired)
	case *events.SteppedUp:
		o.attempt(authentication.other("Step-Up"), e.Proof.Methods()...)
		o.Session.UID = e.SessionID
	case *events.ApprovalAsked:
		o.kind, o.Service = authentication.other("Approval Request"), named{string(e.Client)}
	case *events.ApprovalGiven:
		o.attempt(authentication.other("Approval"), e.Assent.Method)
		o.Session.UID = e.SessionID
	case *events.ApprovalDeclined:
		o.kind, o.Service = authentication.other("Approval"), named{string(e.Client)}
		if o.refuse(fault.ApprovalClosed); e.Unasked {
			o.StatusCode, o.SeverityID = string(fault.ApprovalUnwanted), high
		}
	case *events.ApprovalCancelled:
		o.kind = authentication.other("Approval Cancellation")
	case *events.ApprovalSpent:
		o.kind, o.Service = authentication.other("Approval Use"), named{string(e.Client)}
	case *events.SessionRotated:
		if e.Device.IsZero() { // a routine refresh
			return o, false
		}
		o.kind, o.Session.UID = authentication.other("Refresh From Elsewhere"), e.SessionID
	case *events.ShownWithoutKey:
		o.kind, o.Session.UID = authentication.other("Token Without Its Key"), e.SessionID
		o.refuse(fault.Unauthorized)
		o.SeverityID = high
	case *events.SessionRevoked:
		if o.kind, o.Session.UID, o.StatusCode = logoff, e.SessionID, string(e.Reason); e.Reason == events.TokenReuse ||
			e.Reason == events.Disowned {
			o.SeverityID = high
		}

	case *events.NamedInFinding:
		o.find(s, e)
	case *events.AdminActed:
		o.call(s, e.Operation, e.Parameters)
	case *events.FindingClosed:
		o.kind, o.StatusID, o.Finding.UID = detectionFinding.activity(3, "Close"), resolved, e.Finding.String()
	case events.Audited:
		access := e.Access()
		if access.Operation == events.ReadAuditFeed { // or the feed would feed itself
			return o, false
		}
		if o.call(s, access.Operation, access.Parameters); access.Refusal != "" {
			o.refuse(access.Refusal)
		}
	case *events.CodeNotSent, *events.CodeInDoubt, *events.CredentialRehashed, *events.MessageDue, *events.LanguageUsed,
		*events.PasskeyPinned, *events.ChangedByApp, *events.ShortcutKept:
		return o, false
	}
	o.addCircumstances(s)
	return o, true
}

func (o *Event) attempt(k kind, methods ...events.Method) {
	o.kind = k
	for _, method := range methods {
		o.AuthFactors = append(o.AuthFactors, factors[method])
	}
}

func (o *Event) refuse(code fault.Code) {
	o.StatusID, o.StatusCode, o.SeverityID = failure, string(code), low
}

// find tells of one account. A finding's first creates it, and the others update it.
func (o *Event) find(s events.Stored, e *events.NamedInFinding) {
	if o.kind, o.StatusID, o.SeverityID = detectionFinding.activity(2, "Update"), unseen, high; !s.Owner.IsZero() {
		o.Resources = []resource{{"User", s.Owner}}
	}
	if e.By == events.StaffSource {
		o.Resources = []resource{{"Staff", e.Staff.ID}}
	}
	o.Finding = findingInfo{UID: e.Finding.String(), Title: e.Rule.Words(), Types: []events.Rule{e.Rule}}
	if e.First {
		o.kind, o.Finding.FirstSeen = detectionFinding.activity(1, "Create"), e.SeenAt.UnixMilli()
	}
	if e.Rule == events.ChangeOnProbation { // an owner who has forgotten the PIN does that too
		o.SeverityID = medium
	}
}

func (o *Event) call(s events.Stored, operation events.Operation, parameters events.Parameters) {
	if o.kind, o.API.Operation = apiActivity.activity(3, "Update"), operation; slices.Contains(events.Reads, operation) {
		o.kind = apiActivity.activity(2, "Read")
	}
	if len(parameters) > 0 {
		o.API.Request = apiRequest{s.ID, parameters}
	}
	if !s.Person().IsZero() {
		o.Resources = []resource{{"User", s.Person()}}
	}
}

func (o *Event) addCircumstances(s events.Stored) {
	from, code := s.Origin().Value, events.Name(s.Event)
	if _, audited := s.Event.(events.Audited); audited { // a SIEM's rules know all of these by this one name
		code = events.Name(&events.AdminAccessed{})
	}
	o.Time, o.Metadata = s.At.UnixMilli(), metadata{Version, named{product}, s.ID, code, s.TraceID()}
	o.Source, o.HTTPRequest = endpoint{IP: from.IPAddress, UID: from.ID}, httpRequest{from.UserAgent}
	o.Actor = actor{User: person{s.Actor.ID, s.Actor.Name}, Session: session{s.BySession}, AppName: s.Actor.ClientID}
	if s.Actor.Kind == events.Admin {
		o.Staff = &staffFacts{s.Actor.Verified, s.Actor.ApprovedBy}
	}
	if s.Actor.Kind == events.Operator || s.Actor == (events.Actor{Kind: events.Machine}) {
		o.Actor.AppName = "identity"
	}
	switch o.ClassUID {
	case authentication:
		o.Service = cmp.Or(o.Service, named{product})
		fallthrough
	case accountChange:
		if o.User.UID = s.Owner; s.Owner.IsZero() {
			o.User.Name = unknown
		}
	case detectionFinding: // the class has no place for a request
		if o.Source != (endpoint{}) && s.Actor.Kind != events.Admin {
			o.Evidences = []evidence{{o.Source}}
		}
		o.Actor, o.Source, o.HTTPRequest = actor{}, endpoint{}, httpRequest{}
	case apiActivity:
		o.Source = cmp.Or(o.Source, endpoint{Name: unknown})
	}
}
