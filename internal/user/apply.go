package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// Apply folds in an event that happened at a time.
func (u *User) Apply(event events.Event, at time.Time) {
	if e, ok := event.(*events.ProbationProlonged); ok { // first, since a restore repeats one after its probation seems to be served
		u.applyProlonging(e)
	}
	factors := u.factors()
	u.settleProbations(at)
	u.unplant(settingOf(event))
	switch e := event.(type) {
	case *events.UserRegistered:
		u.profile.Status, u.profile.Phone, u.profile.RegisteredAt = cmp.Or(u.profile.Status, events.Invited), e.Phone.Value, at
	case *events.UserImported:
		u.applyImport(e, at)
	case *events.UserRenamed:
		u.profile.Public = e.Public.Value
		u.noteFill(events.NameSetting, e.FilledBy)
	case *events.EmailChanged:
		u.profile.Email, u.profile.EmailConfirmed = e.Email.Value, e.Confirmed
		u.noteFill(events.EmailSetting, e.FilledBy)
	case *events.EmailConfirmed:
		u.profile.EmailConfirmed = true
	case *events.LanguageUsed:
		u.language = e.Language
	case *events.MessageDue:
		u.applyMessage(e, at)
	case *events.UserStatusChanged:
		u.setStatus(e.Status)
	case *events.UserErased:
		*u = User{answers: u.answers, answerCount: u.answerCount, pushedOutAt: u.pushedOutAt, profile: Profile{
			ID: u.profile.ID, Status: events.Closed, Erased: true, RegisteredAt: u.profile.RegisteredAt,
		}}

	case *events.CredentialSet:
		if e.FilledBy.IsZero() {
			u.setCredential(e.Method, e.Hash.Value, true)
		} else {
			u.fills = append(u.fills, fill{secretSettings[e.Method], e.FilledBy, e.Hash.Value})
		}
	case *events.CredentialRehashed:
		if c := u.credentialFields(e.Method); c.own != nil {
			*c.own = e.Hash.Value
		}
	case *events.ShortcutKept:
		if device := u.device(e.KnownDevice); device != nil {
			device.Shortcut = e.Shortcut.Value
		}
	case *events.TwoFactorSet:
		u.profile.TwoFactor = e.Enabled
	case *events.PasskeyAdded:
		u.setPasskeys(append(u.passkeys, Passkey{ID: e.ID, Credential: e.Credential.Value, Counter: e.Counter, AddedAt: at}))
		if u.tickets.add(e.Challenge, at); e.Key != "" {
			u.pinned = append(u.pinned, e.ID)
		}
	case *events.PasskeyPinned:
		u.pinned = append(u.pinned, e.ID)
	case *events.PasskeyRenamed:
		if passkey := u.passkey(e.ID); passkey != nil {
			passkey.Credential.Name = e.Name.Value
		}
	case *events.PasskeyRemoved:
		u.setPasskeys(slices.DeleteFunc(u.passkeys, func(p Passkey) bool { return p.ID == e.ID }))
	case *events.PasskeyCloned:
		u.tickets.add(e.Challenge, at)
	case *events.TOTPOffered:
		u.second.Offered = e.Authenticator.Value
	case *events.TOTPSet:
		u.second.Authenticator, u.second.LastStep, u.profile.HasTOTP = e.Authenticator.Value, e.Step, true
	case *events.TOTPRemoved:
		u.second.Authenticator, u.second.LastStep, u.profile.HasTOTP = events.Authenticator{}, 0, false
	case *events.StrongSignInSet:
		u.applyStrongSignIn(e)
	case *events.SecurityReset:
		u.applySecurityReset(e)
	case *events.ClaimsSet:
		u.profile.Claims = e.Claims.Value
	case *events.LegalHoldSet:
		u.profile.Held = e.Held

	case *events.PhoneCodeRequested:
		u.addCode(codeRequest{
			ID: e.RequestID, Hash: e.Hash.Value, RequestedAt: at, ExpiresAt: e.ExpiresAt,
			codeBudget: codeBudget{ForMove: true}, To: e.Phone.Value,
		})
	case *events.PhoneMoveStarted:
		u.moves = append(u.moves[max(0, len(u.moves)+1-maxMoves):], move{e.Phone.Value, !e.RequestID.IsZero()})
		u.spendCodes(e.RequestID)
	case *events.PhoneChanged:
		u.applyPhoneChanged(e, at)

	case *events.CodeRequested:
		u.addCode(codeRequest{ID: e.RequestID, Hash: e.Hash.Value, RequestedAt: at, ExpiresAt: e.ExpiresAt,
			codeBudget: u.budgetOf(e.KnownDevice, at), AfterPassword: e.AfterPassword})
		u.allowanceOf(e.KnownDevice).CooldownWaived = false
		u.noteTry(e.KnownDevice, at)
	case *events.CodesCancelled:
		u.spendCodes(id.CodeRequest{})
	case *events.CodeNotSent:
		if code := u.code(e.RequestID); code != nil && !code.ForMove {
			u.allowanceOf(code.Device).CooldownWaived = true
		}
		u.codes = slices.DeleteFunc(u.codes, func(c codeRequest) bool { return c.ID == e.RequestID })
	case *events.CodeInDoubt:
		if code := u.code(e.RequestID); code != nil {
			code.InDoubt = true
		}
	case *events.SignInFailed:
		u.countFailure(e, at)
		u.noteTry(e.KnownDevice, at)
		for i, code := range u.codes {
			if code.ID == e.RequestID {
				u.codes[i].Failures++
			} else if slices.Contains(e.AlsoTried, code.ID) {
				u.codes[i].LaterFailures++
			}
		}
	case *events.UserLockedOut:
		u.allowanceOf(e.KnownDevice).LockedUntil = e.Until
	case *events.UserUnlocked:
		u.applyUnlock()
		u.unlockedAt = at
	case *events.FirstFactorPassed:
		u.useUp(e.Proof, at)
		u.firstFactorAt, u.firstFactor = at, *e
	case *events.SteppedUp:
		u.applyStepUp(e, at)
	case *events.ApprovalAsked:
		u.applyAsking(e, at)
	case *events.ApprovalGiven:
		u.applyGiving(e, at)
	case *events.ApprovalDeclined:
		u.applyDeclining(e, at)
	case *events.ChangedByApp:
		u.applyAppChange(e, at)
	case *events.ApprovalCancelled:
		u.changeApproval(e.ID, func(a *Approval) { a.Status = Cancelled })
	case *events.ApprovalSpent:
		u.changeApproval(e.ID, func(a *Approval) { a.Status, a.Key = Spent, e.Key })
	case *events.UserSignedIn:
		u.applySignIn(e, at)
	case *events.ProbationEnded:
		u.trust(e.KnownDevice, at)
		u.usedAt = at
	case *events.DeviceDismissed:
		u.applyDismissal(e)
	case *events.DeviceDisowned:
		u.applyDisowning(e, at)

	case *events.SessionRotated:
		if u.profile.Damaged {
			u.suspect(e.SessionID)
		}
		if session := u.family(id.FamilyOf(e.SessionID)); session != nil {
			session.rotate(e, at)
			u.noteUse(session.KnownDevice, at)
		}
	case *events.IdleDevicesForgotten:
		u.devices = slices.DeleteFunc(u.devices, func(d knownDevice) bool { return !u.isSignedIn(d.ID, at) })
	case *events.SessionRevoked:
		u.applyRevocation(e, at)

	case *events.AdminActed:
		u.applyAnswer(AnswerOf(e, at))
		u.applyAdminsWord(e)
	case events.Audited, *events.SignInRefused, *events.ChangeRefused, *events.NamedInFinding, *events.ProbationProlonged,
		*events.ShownWithoutKey:
	}
	u.latestAt = later(u.latestAt, at)
	u.dateFactors(factors, at)
	u.forgetApprovals(at)
	u.forgetOldAnswers(at)
	u.forgetOldEndings(at)
}

// IsBefore reports whether all of the user's events are known to be from before a time.
func (u *User) IsBefore(t time.Time) bool { return !u.latestAt.IsZero() && u.latestAt.Before(t) }

// After returns the user as some events would leave them, for a rule that goes on from there.
func (u *User) After(decided []events.Event, now time.Time) *User {
	next := u.Clone()
	for _, event := range decided {
		next.Apply(event, now)
	}
	return next
}
