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

func TestOnlyAnActAgainstAllSessionsMarksItsLastRevocation(t *testing.T) {
	marks := func(decided []events.Event) (marked []bool) {
		for _, event := range decided {
			if revoked, is := event.(*events.SessionRevoked); is {
				marked = append(marked, revoked.EndsAll)
			}
		}
		return marked
	}
	u, both := given(t, registered, signedIn(mobile), signedIn(laptop)).user, []id.Session{mobile, laptop}
	erasure, _ := u.Erase(AdminRequest{}, now)
	for _, decided := range [][]events.Event{
		u.RevokeAll(AdminRequest{}, now), u.ResetSecurity(AdminRequest{}, now), u.SignOut(both[:1], true, now), erasure,
	} {
		equal(t, marks(decided), []bool{false, true})
	}
	equal(t, marks(u.SignOut(both, false, now)), []bool{false, false})
	equal(t, marks(u.endOthersAfter(nil, mobile, now)), []bool{false})

	u = given(t, registered, signedIn(mobile), signedIn(laptop), signedOut(mobile), signedIn(id.SessionOf(id.Family{77}, 0))).user
	equal(t, marks(u.SignOut(both[:1], true, now)), []bool{false}) // an ended token does not reach the later sign-in
}
