package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// renew returns the refresh token that a holder has afterwards, or zero if it is refused.
func (s *scenario) renew(from events.Device, token id.Session) id.Session {
	if s.answer(token, refreshFrom(from, token, policy)).IsZero() {
		return id.Session{}
	}
	return s.user.family(id.FamilyOf(token)).ID
}

func TestACopyThatComesWithinTheGraceFromAnotherNetworkIsFoundOut(t *testing.T) {
	s := atHome(t)
	hers, his := s.renew(home, mobile), s.renew(elsewhere, mobile)
	s.after(time.Hour).renew(home, hers)
	equal(t, []any{s.renew(elsewhere, his), len(s.user.ActiveSessions(s.now))}, []any{id.Session{}, 0})
}

func TestADeviceThatRetriesFromAnotherNetworkMayKeepEitherAnswer(t *testing.T) {
	for kept := range 2 {
		s := atHome(t)
		token := []id.Session{s.renew(home, mobile), s.renew(elsewhere, mobile)}[kept]
		next := s.after(time.Hour).renew(home, token)
		equal(t, s.after(time.Second).renew(nextDoor, token), next)
		s.after(time.Hour).renew(home, next)
		equal(t, s.refusal, nil)
	}
}

func TestAChangeOfNetworkDoesNotLengthenTheGrace(t *testing.T) {
	s := atHome(t)
	s.renew(home, mobile)
	s.after(policy.RefreshGrace-time.Second).renew(elsewhere, mobile)
	equal(t, s.after(time.Second).renew(home, mobile), id.Session{})
}

func TestRefreshingTwiceDoesNotHideACopy(t *testing.T) {
	s := atHome(t)
	s.renew(elsewhere, s.renew(elsewhere, mobile))
	equal(t, []any{s.renew(home, mobile), len(s.user.ActiveSessions(s.now))}, []any{id.Session{}, 0})
}

func TestTheEarlierOfTwoSuccessorsKeepsItsStepUpAndItsGrace(t *testing.T) {
	s := atHome(t)
	kept := s.renew(home, mobile)
	s.renew(elsewhere, mobile)
	newest := s.renew(home, s.after(time.Hour).does(stepUpFrom(home, appCodeOf(9))).renew(home, kept))
	equal(t, s.user.sessions[0].AsRefreshed(home.Network()).Latest().Assurance.Strong, events.TOTP)
	equal(t, s.renew(home, kept), newest)
}
