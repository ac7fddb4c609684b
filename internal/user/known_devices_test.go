package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

var (
	herLaptop   = id.KnownDevice{6}
	onHerLaptop = Attempt{Phone: number, Family: id.FamilyOf(mobile), Shown: []id.KnownDevice{{99}, herLaptop}}
	rightPin    = Comparison{Method: events.PinCode, Against: "hash", Matched: true}
)

func signedInOn(session id.Session, device id.KnownDevice) *events.UserSignedIn {
	signIn := signedIn(session)
	signIn.KnownDevice = device
	return signIn
}

func returnedOn(session id.Session, device id.KnownDevice) *events.UserSignedIn {
	signIn := signedInOn(session, device)
	signIn.Returning = true
	return signIn
}

func requestCodeOnHerLaptop(u *User, now time.Time) ([]events.Event, error) {
	return u.RequestCode(code, onHerLaptop, policy, now)
}

func withKnownLaptop(t *testing.T) *scenario {
	return given(t, registered, pinSet("hash"), signedInOn(laptop, herLaptop))
}

// does applies what a rule decides.
func (s *scenario) does(decide rule) *scenario {
	s.t.Helper()
	return s.and(s.when(decide).decided...)
}

func (s *scenario) knowsHerLaptop() bool { return !s.user.known(onHerLaptop.Shown, s.now).IsZero() }

func TestASignInOnAKnownDeviceReplacesItsSession(t *testing.T) {
	s := withKnownLaptop(t)
	s.when(trySecret(rightPin, onHerLaptop)).then(revoked(laptop, events.SessionLimit, id.User{}), returnedOn(mobile, herLaptop))
	equal(t, s.and(s.decided...).knowsHerLaptop(), true)
}

func TestAStrangerCannotLockOutAKnownDeviceNorItAStranger(t *testing.T) {
	s := withKnownLaptop(t).times(30, wrongPin).times(10, codeRequested("his")).and(lockedOut)
	equal(t, s.when(trySecret(rightPin, onHerLaptop)).refusal, nil)
	equal(t, s.when(requestCodeOnHerLaptop).refusal, nil)

	s = withKnownLaptop(t)
	for range 10 {
		s.does(trySecret(Comparison{Method: events.PinCode, Against: "hash"}, onHerLaptop))
	}
	s.when(trySecret(rightPin, onHerLaptop)).thenRefused(fault.UserLockedOut)
	s.when(tryPin("hash", true)).then(signedIn(mobile))
}

func TestAKnownDevicesSignInGivesAStrangerNoMoreGuesses(t *testing.T) {
	withKnownLaptop(t).times(30, wrongPin).and(returnedOn(mobile, herLaptop)).when(tryPin("hash", true)).
		thenRefused(fault.TwoFactorRequired)
}

func TestAStrangersGuessesCostAKnownDevicesCodeNothing(t *testing.T) {
	his := &events.CodeRequested{RequestID: id.CodeRequest{5}, ExpiresAt: now.Add(time.Minute)}
	withKnownLaptop(t).does(requestCodeOnHerLaptop).and(his).when(tryCodeFor(his.RequestID, "right")).
		thenRefused(fault.ConfirmationInvalid, &events.SignInFailed{Method: events.SMS, RequestID: his.RequestID})
}

func TestAllKnownDevicesTogetherGetThirtyCodesADay(t *testing.T) {
	s := withKnownLaptop(t)
	for device := range byte(30) {
		s.and(signedInOn(mobile, id.KnownDevice{100 + device}), &events.CodeRequested{KnownDevice: id.KnownDevice{100 + device}},
			signedInOn(laptop, herLaptop))
	}
	s.when(requestCodeOnHerLaptop).thenRefused(fault.RateLimited.RetryAfter(day))
}

func TestAPinCanBeKeptToKnownDevices(t *testing.T) {
	strict := policy
	strict.PinOnKnownDevices = true
	try := func(attempt Attempt) rule {
		return func(u *User, now time.Time) ([]events.Event, error) { return u.SignIn(rightPin, attempt, strict, now) }
	}
	s := withKnownLaptop(t)
	s.when(try(onMobile)).thenRefused(fault.TwoFactorRequired)
	equal(t, s.when(try(onHerLaptop)).refusal, nil)
}

func TestADeviceIsForgottenUnlessItEndsItsOwnSession(t *testing.T) {
	byAdmin := func(change func(*User, AdminRequest, time.Time) []events.Event) rule {
		return func(u *User, now time.Time) ([]events.Event, error) { return change(u, AdminRequest{}, now), nil }
	}
	endAll := map[string]rule{
		"all, from elsewhere": signOut(mobile, true), "a new PIN": setCredential(events.PinCode),
		"an admin": byAdmin((*User).RevokeAll), "a reset": byAdmin((*User).ResetSecurity),
	}
	for name, end := range endAll {
		t.Run(name, func(t *testing.T) {
			equal(t, withKnownLaptop(t).and(signedIn(mobile)).does(end).knowsHerLaptop(), false)
			equal(t, withKnownLaptop(t).and(signedIn(mobile), signedOut(laptop)).does(end).knowsHerLaptop(), false)
		})
	}
	endLaptop := func(u *User, now time.Time) ([]events.Event, error) { return u.EndDevice(mobile, laptop, now) }
	equal(t, withKnownLaptop(t).and(signedIn(mobile)).does(endLaptop).knowsHerLaptop(), false)
	equal(t, withKnownLaptop(t).does(signOut(laptop, false)).knowsHerLaptop(), true)
	equal(t, withKnownLaptop(t).does(signOut(laptop, true)).knowsHerLaptop(), true)
}

func TestADeviceStaysKnownFor400DaysOrUntilTwentyNewerOnes(t *testing.T) {
	s := withKnownLaptop(t)
	equal(t, s.after(400*day-time.Second).knowsHerLaptop(), true)
	equal(t, s.after(time.Second).knowsHerLaptop(), false)
	s = withKnownLaptop(t)
	for newer := range byte(20) {
		equal(t, s.knowsHerLaptop(), true)
		s.and(signedInOn(id.Session{100 + newer}, id.KnownDevice{100 + newer}))
	}
	equal(t, s.knowsHerLaptop(), false)
}

func TestAnUnlockOrAResetClearsEveryCount(t *testing.T) {
	locked := func() *scenario {
		return withKnownLaptop(t).times(30, wrongPin).times(10, codeRequested("his")).
			and(lockedOut, &events.UserLockedOut{Until: now.Add(day), KnownDevice: herLaptop})
	}
	s := locked().and(&events.UserUnlocked{})
	for _, try := range []rule{tryPin("hash", true), trySecret(rightPin, onHerLaptop), requestCode} {
		equal(t, s.when(try).refusal, nil)
	}
	equal(t, locked().and(&events.SecurityReset{}).when(requestCode).refusal, nil)
}
