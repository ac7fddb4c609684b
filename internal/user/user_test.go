package user

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

var (
	anna           = id.User{1}
	mobile, laptop = id.Session{2}, id.Session{3}
	now            = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)
	policy         = Policy{CodeTTL: 5 * time.Minute, Lockout: 15 * time.Minute, RefreshGrace: 10 * time.Second, SessionIdleTTL: day,
		SessionMaxTTL: 3 * day}

	registered = &events.UserRegistered{}
	wrongPin   = &events.SignInFailed{Method: events.PinCode}
)

func signedIn(session id.Session) events.Event {
	return &events.UserSignedIn{SessionID: session, ExpiresAt: now.Add(day)}
}

func rotated(session id.Session) events.Event {
	return &events.SessionRotated{SessionID: id.Successor(session), ExpiresAt: now.Add(day)}
}

func pinSet(hash secret.Hash) events.Event {
	return &events.CredentialSet{Method: events.PinCode, Hash: events.Private(hash)}
}

func revoked(session id.Session, reason events.Reason, by id.User) events.Event {
	return &events.SessionRevoked{SessionID: session, UserID: anna, Reason: reason, By: by}
}

type scenario struct {
	t       *testing.T
	user    *User
	decided []events.Event
	refusal error
}

func given(t *testing.T, history ...events.Event) *scenario {
	return (&scenario{t: t, user: New(anna)}).times(1, history...)
}

func (s *scenario) times(n int, history ...events.Event) *scenario {
	for range n {
		for _, event := range history {
			s.user.Apply(event, now)
		}
	}
	return s
}

type rule func(*User) ([]events.Event, error)

func (s *scenario) when(decide rule) *scenario {
	s.decided, s.refusal = decide(s.user)
	return s
}

func (s *scenario) then(want ...events.Event) { s.t.Helper(); s.thenRefused(nil, want...) }

func (s *scenario) thenRefused(refusal error, want ...events.Event) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.decided); diff != "" || !errors.Is(s.refusal, refusal) {
		s.t.Errorf("got %v, want %v; events (-want +got):\n%s", s.refusal, refusal, diff)
	}
}

func signOut(current id.Session) rule {
	return func(u *User) ([]events.Event, error) { return u.SignOut(current, false, now), nil }
}

func refresh(presented id.Session, after time.Duration, p Policy) rule {
	return func(u *User) ([]events.Event, error) { return u.Refresh(presented, events.Device{}, p, now.Add(after)) }
}

func tryPin(against secret.Hash, matched bool) rule {
	return func(u *User) ([]events.Event, error) {
		return u.SignInBySecret(Comparison{events.PinCode, against, matched}, Attempt{}, policy, now)
	}
}

func TestSignOutEndsOnlyTheCurrentDevice(t *testing.T) {
	given(t, registered, signedIn(mobile), signedIn(laptop)).
		when(signOut(mobile)).
		then(revoked(mobile, events.UserLogout, anna))
}

func TestARotatedTokenIsForgivenOnlyBriefly(t *testing.T) {
	s := given(t, registered, signedIn(mobile), rotated(mobile))
	s.when(refresh(mobile, 9*time.Second, policy)).then()
	s.when(refresh(mobile, 10*time.Second, policy)).
		thenRefused(fault.RefreshInvalid, revoked(id.Successor(mobile), events.TokenReuse, id.User{}))
}

func TestATokenFromAfterARestoreIsRefusedWithoutAlarm(t *testing.T) {
	given(t, registered, signedIn(mobile)).
		when(refresh(id.Successor(mobile), 0, policy)).
		thenRefused(fault.RefreshInvalid)
}

func TestAShortenedLongestLifeHoldsForOldSessions(t *testing.T) {
	shorter := policy
	shorter.SessionMaxTTL = time.Hour
	given(t, registered, signedIn(mobile)).
		when(refresh(mobile, time.Hour, shorter)).
		thenRefused(fault.RefreshInvalid)
}

func TestTheTenthWrongPinStartsALockoutThatBindsGuessesInFlight(t *testing.T) {
	lockedOut := &events.UserLockedOut{Until: now.Add(15 * time.Minute)}
	s := given(t, registered, pinSet("hash")).times(9, wrongPin)
	s.when(tryPin("hash", false)).thenRefused(fault.SignInFailed, wrongPin, lockedOut)
	s.times(1, wrongPin, lockedOut).when(tryPin("hash", true)).thenRefused(fault.UserLockedOut)
}

func TestAPinThatWasReplacedWhileItWasHashedDoesNotSignIn(t *testing.T) {
	given(t, registered, pinSet("old"), pinSet("new")).
		when(tryPin("old", true)).
		thenRefused(fault.SignInFailed)
}

func TestStateDoesNotGrowWithHistory(t *testing.T) {
	u := given(t, registered).user
	for hour := range 1000 {
		at := now.Add(time.Duration(hour) * time.Hour)
		u.Apply(&events.CodeRequested{RequestID: id.NewCodeRequest(), ExpiresAt: at.Add(time.Minute)}, at)
		u.Apply(&events.UserSignedIn{SessionID: id.SessionOf(id.NewFamily(), 0), ExpiresAt: at.Add(2 * time.Hour)}, at)
		u.Apply(&events.AdminActed{Key: id.NewIdempotencyKey()}, at)
	}
	if got := [3]int{len(u.codes), len(u.sessions), len(u.answers)}; got != [3]int{11, 2, 25} {
		t.Errorf("codes, sessions and answers: %v", got)
	}
}

func TestChangingACloneLeavesTheOriginal(t *testing.T) {
	s := given(t, registered, signedIn(mobile))
	s.user.Clone().Apply(rotated(mobile), now)
	s.when(signOut(mobile)).then(revoked(mobile, events.UserLogout, anna))
}

func TestASnapshotHoldsEveryField(t *testing.T) {
	u := given(t, registered, pinSet("pin"), &events.CredentialSet{Method: events.Password, Hash: events.Private[secret.Hash]("password")},
		&events.CodeRequested{RequestID: id.NewCodeRequest()}, signedIn(mobile), rotated(mobile), wrongPin,
		&events.UserStatusChanged{Status: events.Blocked}, &events.AdminActed{Fingerprint: []byte{1}}).user
	for field, value := range reflect.ValueOf(*u).Fields() {
		if value.IsZero() {
			t.Errorf("this test does not set %s", field.Name)
		}
	}
	data, err := u.Snapshot()
	restored, readErr := FromSnapshot(data)
	if diff := cmp.Diff(u, restored, cmp.AllowUnexported(User{})); errors.Join(err, readErr) != nil || diff != "" {
		t.Errorf("%v, %v (-want +got):\n%s", err, readErr, diff)
	}
}
