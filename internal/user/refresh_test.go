package user

import (
	"math/rand/v2"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

func refresh(presented id.Session) rule { return refreshFrom(events.Device{}, presented, policy) }

func refreshFrom(from events.Device, presented id.Session, p Policy) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.Refresh(Presented{Session: presented, From: from}, p, now)
	}
}

func reused(session id.Session) *events.SessionRevoked {
	return revoked(session, events.TokenReuse, id.User{})
}

func TestARefreshRotatesTheSession(t *testing.T) {
	given(t, registered, signedIn(mobile)).when(refresh(mobile)).then(rotated(mobile))
}

func TestARefreshRecordsTheDeviceOnlyIfItChanged(t *testing.T) {
	signIn, moved := signedIn(mobile), rotated(mobile)
	signIn.Device = events.Private(events.Device{ID: "pixel", IPAddress: "192.0.2.1"})
	moved.Device, moved.LeftAt = events.Private(events.Device{ID: "pixel", IPAddress: "192.0.2.2"}), now
	s := given(t, registered, signIn)
	s.when(refreshFrom(events.Device{IPAddress: "192.0.2.1"}, mobile, policy)).then(rotated(mobile))
	s.when(refreshFrom(events.Device{IPAddress: "192.0.2.2"}, mobile, policy)).then(moved)
	moved.Device.Value.ID, moved.LeftAt = "another", time.Time{}
	s.when(refreshFrom(moved.Device.Value, mobile, policy)).then(moved)
}

func TestARotatedTokenIsForgivenOnlyBriefly(t *testing.T) {
	s, thief, alarm := given(t, registered, signedIn(mobile), rotated(mobile)), events.Device{ID: "thief"}, reused(id.Successor(mobile))
	alarm.Presenter = events.Private(thief)
	s.after(9 * time.Second).when(refresh(mobile)).then()
	s.after(time.Second).when(refreshFrom(thief, mobile, policy)).thenRefused(fault.RefreshInvalid, alarm)
}

func TestGraceReachesFiveGenerationsBack(t *testing.T) {
	s, newest := given(t, registered, signedIn(mobile)), mobile
	for range 6 {
		s.and(rotated(newest))
		newest = id.Successor(newest)
	}
	s.when(refresh(id.Successor(mobile))).then()
	s.when(refresh(mobile)).thenRefused(fault.RefreshInvalid, reused(newest))
	equal(t, s.user.AcceptsRefresh(Presented{Session: id.Successor(mobile)}, policy, now), true)
	equal(t, s.user.AcceptsRefresh(Presented{Session: mobile}, policy, now), false)
}

func TestARetryUnderItsKeyIsForgivenWhileItsSuccessorIsCurrent(t *testing.T) {
	refreshWith := func(key events.RetryKey) rule {
		return func(u *User, now time.Time) ([]events.Event, error) {
			return u.Refresh(Presented{Session: mobile, RetryKey: key}, policy, now)
		}
	}
	keyed, successor := rotated(mobile), id.Successor(mobile)
	keyed.RetryKey = "key"
	s := given(t, registered, signedIn(mobile))
	s.when(refreshWith("key")).then(keyed)
	s.and(keyed).after(time.Hour).when(refreshWith("key")).then()
	alarm := reused(successor)
	alarm.LiveFrom = 1
	s.when(refreshWith("another")).thenRefused(fault.RefreshInvalid, alarm)
	s.when(refreshWith("")).thenRefused(fault.RefreshInvalid, alarm)

	next := rotated(successor)
	next.RetryKey, alarm.SessionID = "key", next.SessionID
	s.and(next).when(refreshWith("key")).thenRefused(fault.RefreshInvalid, alarm)
}

func TestARevocationReachesEverySessionThatCouldHaveALiveToken(t *testing.T) {
	equal(t, tokenMemory, accesstoken.MaxRemembered)
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		s, newest, created := given(t, registered, signedIn(mobile)), mobile, []time.Time{now}
		pause := func() time.Duration { return time.Duration(random.Int64N(int64(time.Second << random.IntN(12)))) }
		for range random.IntN(60) {
			s.after(pause()).and(rotated(newest))
			newest, created = id.Successor(newest), append(created, s.now)
		}
		s.after(pause()).when(signOut(newest, false))
		liveFrom := int(s.decided[0].(*events.SessionRevoked).LiveFrom)
		if liveFrom > 0 && s.now.Sub(created[liveFrom]) < tokenMemory {
			t.Fatalf("session %d gave out tokens until %s ago", liveFrom-1, s.now.Sub(created[liveFrom]))
		}
		for generation, at := range created { // at worst, gateways also hear of one burst of quick refreshes that is long past
			if s.now.Sub(at) >= tokenMemory && at.Sub(created[liveFrom]) >= tokenMemory {
				t.Fatalf("the gateways hear of the sessions from %d on, though %d began %s ago", liveFrom, generation, s.now.Sub(at))
			}
		}
	}
}

func TestATokenOfNoActiveSessionIsRefusedWithoutAlarm(t *testing.T) {
	given(t, registered, signedIn(mobile), signedOut(mobile)).when(refresh(mobile)).thenRefused(fault.RefreshInvalid)
	given(t, registered, signedIn(mobile)).after(day).when(refresh(mobile)).thenRefused(fault.RefreshInvalid)
	// A successor that the log does not know was issued before a restore.
	given(t, registered, signedIn(mobile)).when(refresh(id.Successor(mobile))).thenRefused(fault.RefreshInvalid)
}

func TestNoRefreshOutlastsTheLongestLifeEvenIfThatWasShortened(t *testing.T) {
	shorter := policy
	shorter.SessionMaxTTL = time.Hour
	s, decide := given(t, registered, signedIn(mobile)), refreshFrom(events.Device{}, mobile, shorter)
	s.after(time.Minute).when(decide).then(&events.SessionRotated{SessionID: id.Successor(mobile), ExpiresAt: now.Add(time.Hour)})
	s.after(59 * time.Minute).when(decide).thenRefused(fault.RefreshInvalid)
}

func TestSignOutByRefreshTokenTellsAReuseFromALogout(t *testing.T) {
	signOutBy := func(presented id.Session) rule {
		return func(u *User, now time.Time) ([]events.Event, error) {
			return u.SignOutByRefreshToken(Presented{Session: presented}, policy, now), nil
		}
	}
	s, current := given(t, registered, signedIn(mobile), rotated(mobile)).after(time.Minute), id.Successor(mobile)
	s.when(signOutBy(current)).then(signedOut(current))
	s.when(signOutBy(mobile)).then(reused(current))
	s.when(signOutBy(laptop)).then()
}
