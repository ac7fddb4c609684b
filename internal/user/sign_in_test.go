package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

func trySecret(c Comparison, attempt Attempt) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.SignIn(c, attempt, policy, now) }
}

func tryPin(against secret.Hash, matched bool) rule {
	return trySecret(Comparison{Method: events.PinCode, Against: against, Matched: matched}, onMobile)
}

func verifyPassword(matched bool) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.VerifyPassword(Comparison{Method: events.Password, Against: "hash", Matched: matched}, onMobile, code, policy, now)
	}
}

func TestTheRightPinSignsInAndAWrongOneIsCounted(t *testing.T) {
	s := given(t, registered, pinSet("hash"))
	s.when(tryPin("hash", true)).then(signedIn(mobile))
	s.when(tryPin("hash", false)).thenRefused(fault.SignInFailed, wrongPin)
}

func TestAnUnsetPinFailsAndIsNotCounted(t *testing.T) {
	given(t, registered).when(tryPin("", false)).thenRefused(fault.SignInFailed)
	given(t, registered, credentialSet(events.Password, "hash")).when(tryPin("hash", true)).thenRefused(fault.SignInFailed)
	given(t, registered, pinSet("hash"), erased).when(tryPin("hash", true)).thenRefused(fault.SignInFailed)
}

func TestAPinThatWasReplacedWhileItWasHashedDoesNotSignIn(t *testing.T) {
	given(t, registered, pinSet("old"), pinSet("new")).when(tryPin("old", true)).thenRefused(fault.SignInFailed)
}

func TestNoPinSignsInABarredUser(t *testing.T) {
	given(t, registered, pinSet("hash"), statusSet(events.Blocked)).when(tryPin("hash", true)).thenRefused(fault.UserBlocked)
}

func TestTheTenthWrongPinStartsALockoutThatBindsGuessesInFlight(t *testing.T) {
	s := given(t, registered, pinSet("hash")).times(9, wrongPin)
	s.when(tryPin("hash", false)).thenRefused(fault.SignInFailed, wrongPin, lockedOut)
	s.and(wrongPin, lockedOut).when(tryPin("hash", true)).thenRefused(fault.UserLockedOut)
	equal(t, s.after(15*time.Minute).when(tryPin("hash", true)).refusal, nil)
}

func TestASignInResetsTheCountOfFailures(t *testing.T) {
	given(t, registered, pinSet("hash")).times(9, wrongPin).and(signedIn(laptop)).
		when(tryPin("hash", false)).
		thenRefused(fault.SignInFailed, wrongPin)
}

func TestAfterThirtyFailuresOnlyAnSMSSignsIn(t *testing.T) {
	s := given(t, registered, pinSet("hash"), codeRequested("right")).times(30, wrongPin)
	s.when(tryPin("hash", true)).thenRefused(fault.TwoFactorRequired)
	s.when(tryCode("right")).then(signedInByCode())
}

func TestUnderTwoFactorAPinIsNeitherTakenNorCounted(t *testing.T) {
	s := given(t, registered, pinSet("hash"), twoFactorOn)
	s.when(tryPin("hash", true)).thenRefused(fault.TwoFactorRequired)
	s.when(tryPin("hash", false)).thenRefused(fault.TwoFactorRequired)
}

func TestTheRightPasswordSignsInOrUnderTwoFactorEarnsACode(t *testing.T) {
	s := given(t, registered, credentialSet(events.Password, "hash"))
	s.when(verifyPassword(true)).then(signedInBy(events.Password, mobile))
	earned := codeRequested("right")
	earned.AfterPassword = true
	s.and(twoFactorOn).when(verifyPassword(true)).then(earned)
	s.when(verifyPassword(false)).thenRefused(fault.SignInFailed, &events.SignInFailed{Method: events.Password})
	s.and(lockedOut).when(verifyPassword(true)).thenRefused(fault.UserLockedOut)
}

func TestASignInFillsAnEmptyNameAndTakesTheReferrerOnlyThen(t *testing.T) {
	attempt, referred := onMobile, signedIn(mobile)
	attempt.FirstName, attempt.Attribution.ReferrerURL = "Анна", "friend"
	referred.Attribution = events.Private(attempt.Attribution)
	s, decide := given(t, registered, pinSet("hash")),
		trySecret(Comparison{Method: events.PinCode, Against: "hash", Matched: true}, attempt)
	s.when(decide).then(referred, named("Анна", "friend"))
	s.and(named("Мария", "")).when(decide).then(signedIn(mobile))
}

func TestThe101stDeviceEndsTheLeastRecentlyUsed(t *testing.T) {
	s := given(t, registered, pinSet("hash"))
	for i := range byte(100) {
		s.and(signedIn(id.Session{7, i}))
	}
	signIn := signedIn(mobile)
	signIn.ExpiresAt = now.Add(time.Second + day)
	s.after(time.Second).and(rotated(id.Session{7, 0})).
		when(tryPin("hash", true)).
		then(revoked(id.Session{7, 1}, events.SessionLimit, id.User{}), signIn)
}
