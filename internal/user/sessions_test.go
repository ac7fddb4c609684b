package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

func signOut(current id.Session, allDevices bool) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.SignOut([]id.Session{current}, allDevices, now), nil
	}
}

func TestSignOutEndsOnlyTheCurrentDevice(t *testing.T) {
	given(t, registered, signedIn(mobile), signedIn(laptop)).
		when(signOut(mobile, false)).
		then(signedOut(mobile))
}

func TestSignOutEverywhereEndsEveryActiveSession(t *testing.T) {
	given(t, registered, signedIn(mobile), signedIn(laptop)).
		when(signOut(mobile, true)).
		then(revoked(mobile, events.UserRevokedAll, anna), revoked(laptop, events.UserRevokedAll, anna))
}

func TestSignOutWithARotatedSidEndsThatDevice(t *testing.T) {
	given(t, registered, signedIn(mobile), rotated(mobile)).
		when(signOut(mobile, false)).
		then(signedOut(id.Successor(mobile)))
}

func TestSignOutOfNoActiveSessionSucceedsWithNoEvent(t *testing.T) {
	given(t, registered, signedIn(mobile), signedOut(mobile)).when(signOut(mobile, false)).then()
	given(t, registered, signedIn(mobile)).when(signOut(id.Session{}, false)).then()
	given(t, registered, signedIn(mobile)).after(day).when(signOut(mobile, true)).then()
}

func TestSignOutEndsEachDeviceThatTheCallerHoldsATokenOfOnce(t *testing.T) {
	given(t, registered, signedIn(mobile), signedIn(laptop), rotated(laptop)).when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.SignOut([]id.Session{mobile, laptop, id.Successor(laptop), mobile}, false, now), nil
	}).then(signedOut(mobile), signedOut(id.Successor(laptop)))
}

func TestARevokedTokenEndsOnlyTheSessionsFromBeforeItsEnd(t *testing.T) {
	later := id.Session{4}
	s := given(t, registered, signedIn(mobile), signedInOn(laptop, herLaptop), signedOut(mobile), signedIn(later), codeRequested("right"))
	s.when(signOut(mobile, true)).then(revoked(laptop, events.UserRevokedAll, anna))
	s.when(signOut(id.Session{5}, true)).then()
}
