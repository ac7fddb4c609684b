package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
)

var byMobile = Caller{Session: mobile, ProvedAt: now}

func updateProfile(firstName, email string) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.UpdateProfile(byMobile, firstName, email, now)
	}
}

func setCredential(method events.Method) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.SetCredential(byMobile, method, "new", now)
	}
}

func emailSet(address string) *events.EmailChanged {
	return &events.EmailChanged{Email: events.Private(address)}
}

func removeEmail(u *User, now time.Time) ([]events.Event, error) { return u.RemoveEmail(byMobile, now) }

func closeAccount(u *User, now time.Time) ([]events.Event, error) { return u.Close(byMobile, now) }

func turnTwoFactorOn(u *User, now time.Time) ([]events.Event, error) {
	return u.SetTwoFactor(byMobile, true, now)
}

func TestAProfileUpdateRecordsOnlyWhatChanged(t *testing.T) {
	emailSet := emailSet("anna@example.com")
	s := given(t, registered, signedIn(mobile), named("Анна", "friend"))
	s.when(updateProfile("Мария", "anna@example.com")).then(named("Мария", "friend"), emailSet)
	s.and(emailSet).when(updateProfile("Анна", "anna@example.com")).then()
	s.when(updateProfile("", "")).then()
}

func TestOnlyReplacingASecretSignsOutTheOtherDevices(t *testing.T) {
	s := given(t, registered, signedIn(mobile), rotated(mobile), signedIn(laptop), credentialSet(events.Password, "old"))
	s.when(setCredential(events.PinCode)).then(pinSet("new"))
	s.when(setCredential(events.Password)).then(credentialSet(events.Password, "new"), revoked(laptop, events.CredentialsChanged, anna))
}

func TestAMethodWithoutACredentialNeverTouchesThePassword(t *testing.T) {
	s := given(t, registered, signedIn(mobile), credentialSet(events.Password, "password"), credentialSet(events.Passkey, "other"))
	equal(t, s.user.Credential(events.Password), "password")
	s.when(trySecret(Comparison{Method: events.Passkey, Against: "password", Matched: true}, onMobile)).thenRefused(fault.SignInFailed)
	if s.when(setCredential(events.SMS)); s.refusal == nil || s.decided != nil {
		t.Errorf("got %v", s.decided)
	}
}

func TestTwoFactorIsRecordedOnlyWhenItChanges(t *testing.T) {
	s := given(t, registered, signedIn(mobile))
	s.when(turnTwoFactorOn).then(twoFactorOn)
	s.and(twoFactorOn).when(turnTwoFactorOn).then()
}

func TestNoChangeIsMadeFromADeviceThatIsSignedOut(t *testing.T) {
	for _, change := range []rule{updateProfile("Анна", ""), setCredential(events.PinCode), turnTwoFactorOn} {
		given(t, registered, signedIn(mobile), signedOut(mobile)).when(change).thenRefused(fault.Unauthorized)
	}
}

func TestSecretsAndTheEmailNeedASignInWithinFifteenMinutesWhichARefreshIsNot(t *testing.T) {
	for _, change := range []rule{setCredential(events.PinCode), turnTwoFactorOn, updateProfile("", "eve@example.net"), removeEmail} {
		s := given(t, registered, signedIn(mobile), emailSet("anna@example.org")).after(15 * time.Minute)
		equal(t, s.when(change).refusal, nil)
		s.after(time.Second).and(rotated(mobile)).when(change).thenRefused(fault.ReauthenticationRequired)
	}
}

func TestNextActionIsTheFirstGapInTheProfile(t *testing.T) {
	s := given(t, registered)
	got := []NextAction{s.user.Profile().NextAction()}
	for _, fill := range []events.Event{
		named("Анна", ""), pinSet("hash"), &events.EmailChanged{Email: events.Private("a@example.com")},
		credentialSet(events.Password, "hash"),
	} {
		got = append(got, s.and(fill).user.Profile().NextAction())
	}
	equal(t, got, []NextAction{"FillName", "FillPinCode", "FillEmail", "FillPassword", ""})
}

func TestAnEmailIsRemovedOnce(t *testing.T) {
	s := given(t, registered, signedIn(mobile), &events.EmailChanged{Email: events.Private("anna@example.com")})
	s.when(removeEmail).then(&events.EmailChanged{})
	s.and(&events.EmailChanged{}).when(removeEmail).then()
	s.and(signedOut(mobile)).when(removeEmail).thenRefused(fault.Unauthorized)
}

func TestClosingAnAccountArchivesItAndEndsEverySession(t *testing.T) {
	s := given(t, registered, signedIn(mobile), signedIn(laptop))
	s.when(closeAccount).then(statusSet(events.Closed), revoked(mobile, events.UserDeleted, anna),
		revoked(laptop, events.UserDeleted, anna))
	s.after(16 * time.Minute).when(closeAccount).thenRefused(fault.ReauthenticationRequired)
}
