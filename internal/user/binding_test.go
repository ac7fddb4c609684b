package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

const herKey, hisKey events.Thumbprint = "hers", "his"

func withBoundLaptop(t *testing.T) *scenario {
	signIn := signedInOn(laptop, herLaptop)
	signIn.Key = events.Private(herKey)
	return given(t, registered, pinSet("hash"), signIn)
}

func presenting(shown Presented) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return u.Refresh(shown, policy, now) }
}

func TestABoundSessionNeedsItsKeyUnlessItsAppSignsAndShowsAnother(t *testing.T) {
	s := withBoundLaptop(t)
	s.when(presenting(Presented{Session: laptop, Key: herKey})).then(rotated(laptop))
	s.when(presenting(Presented{Session: laptop, Key: hisKey, SignedByApp: true})).then(rotated(laptop))
	for _, shown := range []Presented{{Session: laptop}, {Session: laptop, Key: hisKey}, {Session: laptop, SignedByApp: true}} {
		s.when(presenting(shown)).thenRefused(ErrWithoutKey)
		equal(t, s.user.AcceptsRefresh(shown, policy, now), true) // so a sign-out picks it among several cookies
	}
}

func TestAnOldTokenOfABoundSessionEndsNothingWhoeverShowsIt(t *testing.T) {
	s := withBoundLaptop(t).and(rotated(laptop)).after(time.Minute)
	s.when(presenting(Presented{Session: laptop, Key: herKey, From: events.Device{IPAddress: "192.0.2.9"}})).then()
	s.when(presenting(Presented{Session: laptop, Key: hisKey})).thenRefused(ErrWithoutKey)
}

func TestABoundDeviceIsKnownOnlyWithItsKey(t *testing.T) {
	u := withBoundLaptop(t).user
	for key, isKnown := range map[events.Thumbprint]bool{herKey: true, hisKey: false, "": false} {
		attempt := onHerLaptop
		attempt.Key = key
		equal(t, []bool{u.Knows(attempt, now), u.SeesCopyIn(attempt, now)}, []bool{isKnown, !isKnown})
	}
	equal(t, u.SeesCopyIn(Attempt{Shown: []id.KnownDevice{hisPhone}}, now), false)
	equal(t, u.deviceIn(Attempt{Shown: []id.KnownDevice{herLaptop}, SignedIn: true}, now), herLaptop) // a step-up's token had the key
}
