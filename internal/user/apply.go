package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
)

// Apply folds in an event that happened at a time.
func (u *User) Apply(event events.Event, at time.Time) {
	switch e := event.(type) {
	case *events.UserRegistered:
		u.profile.Status, u.profile.Phone, u.profile.RegisteredAt = cmp.Or(u.profile.Status, events.Invited), e.Phone.Value, at
	case *events.UserImported:
		u.applyImport(e, at)
	case *events.UserRenamed:
		u.profile.Public = e.Public.Value
	case *events.EmailChanged:
		u.profile.Email = e.Email.Value
	case *events.UserStatusChanged:
		u.unblocked, u.profile.Status = u.profile.Status, e.Status
	case *events.UserErased:
		*u = User{answers: u.answers, answerCount: u.answerCount, pushedOutAt: u.pushedOutAt, profile: Profile{
			ID: u.profile.ID, Status: events.Archived, Erased: true, RegisteredAt: u.profile.RegisteredAt,
		}}

	case *events.CredentialSet:
		u.setCredential(e.Method, e.Hash.Value, true)
	case *events.CredentialRehashed:
		if c := u.credentialFields(e.Method); c.own != nil {
			*c.own = e.Hash.Value
		}
	case *events.TwoFactorSet:
		u.profile.TwoFactor = e.Enabled
	case *events.PasskeyAdded:
		u.setPasskeys(append(u.passkeys, Passkey{ID: e.ID, Credential: e.Credential.Value, Counter: e.Counter, AddedAt: at}))
		u.tickets.add(e.Challenge, at)
	case *events.PasskeyRemoved:
		u.setPasskeys(slices.DeleteFunc(u.passkeys, func(p Passkey) bool { return p.ID == e.ID }))
	case *events.TOTPOffered:
		u.second.Offered = e.Authenticator.Value
	case *events.TOTPSet:
		u.second.Authenticator, u.second.LastStep, u.profile.HasTOTP = e.Authenticator.Value, e.Step, true
	case *events.StrongSignInSet:
		u.applyStrongSignIn(e)
	case *events.SecurityReset:
		u.applySecurityReset()
	case *events.LegalHoldSet:
		u.profile.Held = e.Held

	case *events.PhoneCodeRequested:
		u.addCode(codeRequest{
			ID: e.RequestID, Hash: e.Hash.Value, RequestedAt: at, ExpiresAt: e.ExpiresAt, purse: purse{ForMove: true}, To: e.Phone.Value,
		})
	case *events.PhoneMoveStarted:
		u.moves = append(u.moves[max(0, len(u.moves)+1-maxMoves):], move{e.Phone.Value, !e.RequestID.IsZero()})
		u.spendCodes(e.RequestID)
	case *events.PhoneChanged:
		u.applyPhoneChanged(e, at)

	case *events.CodeRequested:
		u.addCode(codeRequest{ID: e.RequestID, Hash: e.Hash.Value, RequestedAt: at, ExpiresAt: e.ExpiresAt,
			purse: purse{Device: e.KnownDevice}})
		u.allowanceOf(e.KnownDevice).CooldownWaived = false
	case *events.CodeNotSent:
		if code := u.code(e.RequestID); code != nil && !code.ForMove {
			u.allowanceOf(code.Device).CooldownWaived = true
		}
		u.codes = slices.DeleteFunc(u.codes, func(c codeRequest) bool { return c.ID == e.RequestID })
	case *events.SignInFailed:
		*u.allowanceOf(e.KnownDevice).failuresOf(e.Method)++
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
	case *events.FirstFactorPassed:
		u.useUp(e.Proof, at)
	case *events.SteppedUp:
		u.applyStepUp(e, at)
	case *events.UserSignedIn:
		u.applySignIn(e, at)

	case *events.SessionRotated:
		if u.profile.Damaged {
			u.suspect(e.SessionID)
		}
		if session := u.family(id.FamilyOf(e.SessionID)); session != nil {
			session.rotate(e, at)
		}
	case *events.IdleDevicesForgotten:
		u.devices = slices.DeleteFunc(u.devices, u.isIdleAt(at))
	case *events.SessionRevoked:
		if session := u.family(id.FamilyOf(e.SessionID)); session != nil && e.Forgets {
			u.forget(session.KnownDevice)
		}
		u.sessions = slices.DeleteFunc(u.sessions, func(s Session) bool { return id.FamilyOf(s.ID) == id.FamilyOf(e.SessionID) })

	case *events.AdminActed:
		u.applyAnswer(AnswerOf(e, at))
		u.recoverFrom(e)
	case *events.AdminAccessed, *events.SignInRefused: // change nothing
	}
	u.forgetOldAnswers(at)
}

func (u *User) applySecurityReset() {
	if u.profile.Damaged {
		u.profile.Damaged, u.sessions = false, nil
	}
	u.setCredential(events.PinCode, "", false)
	u.setCredential(events.Password, "", false)
	u.setPasskeys(nil)
	u.applyStrongSignIn(&events.StrongSignInSet{})
	u.profile.TwoFactor, u.devices = false, nil
	u.spendCodes(id.CodeRequest{})
	u.applyUnlock()
}
