package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
)

// Apply folds in an event that happened at a time.
func (u *User) Apply(event events.Event, at time.Time) {
	switch e := event.(type) {
	case *events.UserRegistered:
		u.profile.Status, u.profile.Phone, u.profile.RegisteredAt = cmp.Or(u.profile.Status, events.Invited), e.Phone.Value, at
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
	case *events.TwoFactorSet:
		u.profile.TwoFactor = e.Enabled
	case *events.SecurityReset:
		u.applySecurityReset()
	case *events.LegalHoldSet:
		u.profile.Held = e.Held

	case *events.CodeRequested:
		u.forgetOldCodes(at)
		u.codes = append(u.codes, codeRequest{ID: e.RequestID, Hash: e.Hash.Value, RequestedAt: at, ExpiresAt: e.ExpiresAt})
		u.cooldownWaived = false
	case *events.CodeNotSent:
		u.codes = slices.DeleteFunc(u.codes, func(c codeRequest) bool { return c.ID == e.RequestID })
		u.cooldownWaived = true
	case *events.SignInFailed:
		if e.Method != events.SMS {
			u.failures++
		}
		for i, code := range u.codes {
			if code.ID == e.RequestID {
				u.codes[i].Failures++
			} else if slices.Contains(e.AlsoTried, code.ID) {
				u.codes[i].LaterFailures++
			}
		}
	case *events.UserLockedOut:
		u.profile.LockedUntil = e.Until
	case *events.UserSignedIn:
		u.applySignIn(e, at)

	case *events.SessionRotated:
		if u.profile.Damaged {
			u.suspect(e.SessionID)
		}
		if session := u.family(id.FamilyOf(e.SessionID)); session != nil {
			session.rotate(e, at)
		}
	case *events.SessionRevoked:
		u.sessions = slices.DeleteFunc(u.sessions, func(s Session) bool { return id.FamilyOf(s.ID) == id.FamilyOf(e.SessionID) })

	case *events.AdminActed:
		u.applyAnswer(AnswerOf(e, at))
		u.recoverFrom(e)
	case *events.AdminAccessed, *events.SignInRefused: // change nothing
	}
	u.forgetOldAnswers(at)
}

func (u *User) applySignIn(e *events.UserSignedIn, at time.Time) {
	u.failures, u.cooldownWaived = 0, true
	u.profile.Status, u.profile.LastSignInAt = events.Active, at
	if referrer := e.Attribution.Value.ReferrerURL; referrer != "" {
		u.profile.Public.ReferrerURL = referrer
	}
	for i, code := range u.codes {
		if code.ID == e.RequestID || code.ID == e.LaterRequestID {
			u.codes[i].Spent = true
		}
	}
	if e.Method == events.SMS && u.profile.PhoneConfirmedAt.IsZero() {
		u.profile.PhoneConfirmedAt = at
	}
	u.sessions = append(slices.DeleteFunc(u.sessions, func(s Session) bool { return !s.activeAt(at) }), Session{
		ID: e.SessionID, Platform: e.Platform, Device: e.Device.Value, SignedInAt: at, CreatedAt: at, ExpiresAt: e.ExpiresAt,
	})
}

func (u *User) applySecurityReset() {
	if u.profile.Damaged {
		u.profile.Damaged, u.sessions = false, nil
	}
	u.setCredential(events.PinCode, "", false)
	u.setCredential(events.Password, "", false)
	u.profile.TwoFactor, u.profile.LockedUntil, u.failures = false, time.Time{}, 0
	for i := range u.codes {
		u.codes[i].Spent = true // but still counted in the budgets
	}
}

// setCredential takes isSet apart from the hash, which is blank once the person is erased.
func (u *User) setCredential(method events.Method, hash secret.Hash, isSet bool) {
	if stored, shown := u.credentialFields(method); stored != nil {
		*stored, *shown = hash, isSet
	}
}
