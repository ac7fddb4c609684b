package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

func TestOnlyAnAccountThatNobodyUsedGivesUpItsNumberOrIsForgotten(t *testing.T) {
	giveUp := func(u *User, now time.Time) ([]events.Event, error) { return u.GiveUpNumber(number, now) }
	forget := func(u *User, now time.Time) ([]events.Event, error) { return u.ForgetIfUnused(now.Add(-day)), nil }
	s := given(t, registered, codeRequested("right"))
	s.when(giveUp).then(&events.UserErased{Unused: true})
	s.after(day - time.Second).when(forget).then()
	s.after(time.Second).when(forget).then(&events.UserErased{Unused: true})
	s.and(erased).when(forget).then()
	for _, use := range []events.Event{signedIn(mobile), statusSet(events.Closed), &events.AdminActed{Key: id.IdempotencyKey{1}}} {
		s := given(t, registered, use).after(9 * day)
		s.when(giveUp).thenRefused(fault.PhoneTaken)
		s.when(forget).then()
	}
}
