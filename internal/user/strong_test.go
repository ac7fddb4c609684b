package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

var (
	app              = events.Private(events.Authenticator{Secret: "hers"})
	totpSet          = &events.TOTPSet{Authenticator: app, Step: 1}
	recoveryCodes    = events.RecoveryCodes{{1}, {2}}
	strongOn         = &events.StrongSignInSet{Enabled: true, RecoveryCodes: events.Private(recoveryCodes)}
	wrongTOTP        = &events.SignInFailed{Method: events.TOTP}
	stronglyByMobile = Caller{Session: mobile, ProvedAt: now, Strong: true}
)

func appCodeOf(step int64) TOTPGuess {
	return func(events.Authenticator, time.Time) int64 { return step }
}

func strongAccount(t *testing.T) *scenario {
	return given(t, registered, pinSet("hash"), totpSet, strongOn)
}

// finish follows a right PIN that earned the nth ticket just now.
func (s *scenario) finish(n byte, second Claim) rule {
	return signInWith(BothFactors{s.user.FirstFactor(events.Proof{Method: events.PinCode}, id.Ticket{n}, s.now), second})
}

func stepUpBy(claim Claim) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.StepUp(mobile, claim, Attempt{}, policy, now)
	}
}

func setStrong(by Caller, enabled bool) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.SetStrongSignIn(by, enabled, Factors{}, recoveryCodes, now)
	}
}

func confirmTOTP(by Caller, step int64) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.ConfirmTOTP(by, NewApp{Code: appCodeOf(step)}, Factors{}, recoveryCodes, now)
	}
}

func TestAConfirmedAppTurnsStrongSignInOnAndSignsOutTheOthers(t *testing.T) {
	s := given(t, registered, signedIn(mobile), signedIn(laptop))
	s.when(confirmTOTP(byMobile, 1)).thenRefused(fault.ConfirmationExpired)
	s.and(&events.TOTPOffered{Authenticator: app}).when(setStrong(byMobile, true)).thenRefused(fault.StrongFactorNeeded)
	s.when(confirmTOTP(byMobile, 0)).thenRefused(fault.ConfirmationInvalid)
	s.when(confirmTOTP(byMobile, 1)).then(totpSet, strongOn, revoked(laptop, events.CredentialsChanged, anna))
}

func TestUnderStrongSignInARightCodeIsSpentAndStartsNoSession(t *testing.T) {
	s := strongAccount(t).and(codeRequested("right"))
	s.when(tryCode("right")).
		thenRefused(fault.SecondFactorRequired, &events.FirstFactorPassed{Proof: events.Proof{Method: events.SMS,
			RequestID: code.RequestID}})
	s.and(s.decided...).when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
}

func TestEachTokenAppCodeAndRecoveryCodeWorksOnce(t *testing.T) {
	s := strongAccount(t)
	equal(t, s.does(s.finish(1, appCodeOf(2))).refusal, nil)
	s.when(s.finish(1, appCodeOf(3))).thenRefused(fault.ConfirmationExpired)
	s.when(s.finish(2, appCodeOf(2))).thenRefused(fault.ConfirmationInvalid, wrongTOTP)
	equal(t, s.does(s.finish(2, RecoveryGuess{2})).refusal, nil)
	s.when(s.finish(3, RecoveryGuess{2})).thenRefused(fault.ConfirmationInvalid, &events.SignInFailed{Method: events.RecoveryCode})
}

func TestAFirstFactorCountsForFiveMinutesAndNotPastAChange(t *testing.T) {
	for _, change := range []events.Event{pinSet("new"), moved, strongOn, &events.SecurityReset{}} {
		s := strongAccount(t)
		finish := s.finish(1, appCodeOf(2))
		s.and(change).when(finish).thenRefused(fault.ConfirmationExpired)
	}
	s := strongAccount(t)
	finish := s.finish(1, appCodeOf(2))
	s.after(TicketLife).when(finish).thenRefused(fault.ConfirmationExpired)
}

func TestSecondFactorsAreLimitedAsPinsAreAndAFirstFactorResetsNothing(t *testing.T) {
	s := strongAccount(t).times(9, wrongTOTP).does(tryPin("hash", true))
	s.when(s.finish(1, appCodeOf(0))).thenRefused(fault.ConfirmationInvalid, wrongTOTP, lockedOut)
	s.and(wrongTOTP, lockedOut).when(s.finish(1, appCodeOf(2))).thenRefused(fault.UserLockedOut)
	s.times(20, wrongTOTP).after(time.Hour).when(s.finish(1, appCodeOf(2))).thenRefused(fault.ConfirmationExhausted)
	equal(t, s.when(s.finish(1, RecoveryGuess{1})).refusal, nil)
}

func TestAWeakSignInChangesNoFactorOfAStrongAccount(t *testing.T) {
	s := strongAccount(t).and(signedIn(mobile), passkeyAdded)
	for _, change := range []rule{
		setCredential(events.PinCode), turnTwoFactorOn, setStrong(byMobile, false), setStrong(byMobile, true), confirmTOTP(byMobile, 2),
		addPasskey(byMobile, events.PasskeyAdded{}), removePasskey(byMobile), requestMove, confirmMove("right"),
		func(u *User, now time.Time) ([]events.Event, error) { return u.OfferTOTP(byMobile, app.Value, now) },
		closeAccount, updateProfile("", "eve@example.net"),
	} {
		s.when(change).thenRefused(fault.ReauthenticationRequired)
	}
	s.when(stepUpBy(rightPin)).thenRefused(fault.SecondFactorRequired)
	s.when(setStrong(stronglyByMobile, false)).then(&events.StrongSignInSet{})
}

func TestAStepUpRenewsOneSessionAndCountsItsGuessesAsThatDevices(t *testing.T) {
	s := given(t, registered, pinSet("hash"), totpSet, signedInOn(mobile, herLaptop), signedIn(laptop), lockedOut).after(time.Minute)
	s.when(stepUpBy(appCodeOf(0))).thenRefused(fault.ConfirmationInvalid, &events.SignInFailed{Method: events.TOTP, KnownDevice: herLaptop})
	sessions := s.does(stepUpBy(appCodeOf(2))).user.ActiveSessions(s.now)
	equal(t, []Assurance{sessions[0].Latest().Assurance, sessions[1].Latest().Assurance},
		[]Assurance{{At: s.now, Method: events.PinCode, Strong: events.TOTP}, {At: now, Method: events.PinCode}})
	equal(t, s.does(stepUpBy(rightPin)).user.sessions[0].Latest().Assurance, Assurance{At: s.now, Method: events.PinCode})
	s.and(signedOut(mobile)).when(stepUpBy(rightPin)).thenRefused(fault.Unauthorized)
}

func TestTurningStrongSignInOnKeepsOnlyWhatIsProvedOrNamed(t *testing.T) {
	his := &events.PasskeyAdded{ID: id.Passkey{66}}
	keeping := func(keep Factors) rule {
		return func(u *User, now time.Time) ([]events.Event, error) {
			return u.SetStrongSignIn(stronglyByMobile, true, keep, recoveryCodes, now)
		}
	}
	s := given(t, registered, signedIn(mobile), passkeyAdded, his, totpSet)
	s.when(setStrong(byMobile, true)).thenRefused(ErrNoneKept)
	s.when(keeping(Factors{Passkeys: []id.Passkey{{1}}})).thenRefused(ErrNoSuchPasskey)
	s.does(stepUpBy(assertion(ticket(2), 0, "hers")))
	s.when(keeping(Factors{})).then(&events.PasskeyRemoved{ID: his.ID}, &events.TOTPRemoved{}, strongOn)
	s.when(keeping(Factors{Passkeys: []id.Passkey{his.ID}, TOTP: true})).then(strongOn)
	s.when(keeping(Factors{TOTP: true, Chosen: true})).
		then(&events.PasskeyRemoved{ID: passkeyAdded.ID}, &events.PasskeyRemoved{ID: his.ID}, strongOn)
	s.when(setStrong(byMobile, true)).thenRefused(ErrNoneKept) // an older token gains nothing by the step-up
	s.and(&events.TOTPOffered{Authenticator: app}).when(confirmTOTP(byMobile, 1)).
		then(totpSet, &events.PasskeyRemoved{ID: passkeyAdded.ID}, &events.PasskeyRemoved{ID: his.ID}, strongOn)
}

func TestAStepUpClearsOnlyTheCountOfWhatItProved(t *testing.T) {
	s := withKnownLaptop(t).and(passkeyAdded, returnedOn(mobile, herLaptop)).
		times(9, &events.SignInFailed{Method: events.PinCode, KnownDevice: herLaptop})
	equal(t, s.does(stepUpBy(assertion(ticket(2), 0, "hers"))).user.allowanceOf(herLaptop).Failures, 9)
	equal(t, s.does(stepUpBy(rightPin)).user.allowanceOf(herLaptop).Failures, 0)
}
