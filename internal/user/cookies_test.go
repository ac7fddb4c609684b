package user

import (
	"math/rand/v2"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

const cookieLife = 15 * time.Minute

func inABrowser(t *testing.T) *scenario {
	signIn := signedIn(laptop)
	signIn.App, signIn.Device = events.HostedPages, events.Private(home)
	return given(t, registered, pinSet("hash"), totpSet, signIn)
}

func cookieFrom(from events.Device, cookie id.Session) Presented {
	return Presented{Session: cookie, From: from, App: events.HostedPages}
}

// answer returns the cookie that a browser has after a rule, or zero if it is refused.
func (s *scenario) answer(cookie id.Session, decide rule) id.Session {
	if s.and(s.when(decide).decided...); s.refusal != nil {
		return id.Session{}
	} else if len(s.decided) > 0 {
		return s.user.family(id.FamilyOf(cookie)).ID
	}
	return cookie
}

func (s *scenario) visit(cookie id.Session) id.Session {
	return s.answer(cookie, func(u *User, now time.Time) ([]events.Event, error) {
		return u.Visit(cookieFrom(home, cookie), cookieLife, policy, now)
	})
}

func (s *scenario) confirm(cookie id.Session, claim Claim, attempt Attempt) id.Session {
	attempt.Device = home
	return s.answer(cookie, func(u *User, now time.Time) ([]events.Event, error) {
		return u.StepUpInBrowser(cookieFrom(home, cookie), claim, attempt, policy, now)
	})
}

func (s *scenario) browser(cookie id.Session, from events.Device) Session {
	return s.user.family(id.FamilyOf(cookie)).AsHeldWith(cookie, from.Network())
}

func anyPause(random *rand.Rand) time.Duration {
	return []time.Duration{0, time.Second, policy.RefreshGrace, cookieLife}[random.IntN(4)]
}

func TestNeitherTabsNorLostAnswersSignABrowserOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		s, cookie := inABrowser(t), laptop
		for range 30 {
			kept := []id.Session{cookie}
			s.after(anyPause(random))
			for range 1 + random.IntN(3) {
				kept = append(kept, s.visit(cookie))
				equal(t, s.refusal, nil)
			}
			cookie = kept[random.IntN(len(kept))]
		}
	}
}

func TestACopyIsFoundOutWhenBothHoldersGoOn(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		s, hers, his := inABrowser(t), laptop, laptop
		for range 3 {
			s.after(cookieLife)
			for turn := range 2 + random.IntN(6) {
				if turn == 0 || turn > 1 && random.IntN(2) == 0 {
					if next := s.visit(his); random.IntN(2) == 0 { // he may prefer the cookie that he has
						his = next
					}
				} else {
					hers = s.visit(hers)
				}
				s.after(anyPause(random))
			}
		}
		equal(t, len(s.user.ActiveSessions(s.now)), 0)
	}
}

func TestTheCookieFromBeforeAStepUpNeverGainsIt(t *testing.T) {
	s := inABrowser(t).after(time.Minute)
	hers := s.confirm(laptop, appCodeOf(9), Attempt{})
	his := s.visit(laptop)
	levels := func() []events.Method {
		return []events.Method{s.browser(hers, home).Latest().Assurance.Strong, s.browser(his, home).Latest().Assurance.Strong}
	}
	equal(t, levels(), []events.Method{events.TOTP, ""})
	his = s.after(cookieLife).visit(his)
	equal(t, s.browser(his, home).Latest().Assurance.At, now)
}

func TestAStepUpWhoseAnswerIsLostIsGivenAgainForTheSameProof(t *testing.T) {
	s := inABrowser(t).after(time.Minute)
	s.confirm(laptop, appCodeOf(9), Attempt{RetryKey: "her page"})
	equal(t, s.confirm(laptop, appCodeOf(9), Attempt{RetryKey: "his page"}), id.Session{})
	again := s.after(time.Minute).confirm(laptop, appCodeOf(9), Attempt{RetryKey: "her page"})
	equal(t, s.browser(again, home).Latest().Assurance.Strong, events.TOTP)
}

func TestAStepUpThatIsSentTwiceHoldsWhicheverAnswerArrives(t *testing.T) {
	for arrived := range 2 {
		s, again := inABrowser(t).after(time.Minute), Attempt{RetryKey: "her page"}
		answers := []id.Session{s.confirm(laptop, appCodeOf(9), again), s.confirm(laptop, appCodeOf(9), again)}
		equal(t, s.browser(s.visit(laptop), home).Latest().Assurance.Strong, "")
		equal(t, s.browser(s.visit(answers[arrived]), home).Latest().Assurance.Strong, events.TOTP)
	}
}

func TestAProofForOneAppIsNoRetryForAnother(t *testing.T) {
	s := inABrowser(t)
	hers := s.confirm(laptop, appCodeOf(9), Attempt{RetryKey: "her page"})
	equal(t, s.confirm(hers, appCodeOf(9), Attempt{RetryKey: "her page", App: "shop"}), id.Session{})
}

func TestALateRequestWhoseAnswerIsLostSignsNobodyOut(t *testing.T) {
	s := inABrowser(t).after(cookieLife)
	kept := s.visit(laptop)
	s.after(time.Minute).visit(laptop)
	s.after(time.Minute).visit(s.visit(kept))
	equal(t, len(s.user.ActiveSessions(s.now)), 1)
}

func TestADeviceThatIsLockedOutCannotRetryAStepUp(t *testing.T) {
	s := inABrowser(t)
	s.confirm(laptop, appCodeOf(9), Attempt{RetryKey: "her page"})
	equal(t, s.and(lockedOut).confirm(laptop, appCodeOf(9), Attempt{RetryKey: "her page"}), id.Session{})
}

func TestAReplacedCookieThatComesOverAndOverEndsTheDevice(t *testing.T) {
	s := inABrowser(t).after(cookieLife)
	for range 1 + maxSiblings {
		s.visit(laptop)
		equal(t, s.refusal, nil)
	}
	equal(t, s.visit(laptop), id.Session{})
}

func TestALateRequestSignsNobodyOutAfterTabsHaveEachGotACookie(t *testing.T) {
	s := inABrowser(t).after(cookieLife)
	s.visit(laptop)
	kept := s.visit(laptop)
	for range 3 {
		kept = s.after(time.Minute).visit(kept)
		s.visit(laptop)
	}
	s.after(cookieLife).visit(kept)
	equal(t, len(s.user.ActiveSessions(s.now)), 1)
}

func TestWithinTheGraceACookieFromBeforeTwoRotationsIsServedWithoutStepUps(t *testing.T) {
	s := inABrowser(t).after(cookieLife)
	s.confirm(s.confirm(laptop, appCodeOf(9), Attempt{}), appCodeOf(10), Attempt{})
	equal(t, []any{s.visit(laptop), s.browser(laptop, home).Latest().Assurance.At}, []any{laptop, now})
	equal(t, s.after(policy.RefreshGrace).visit(laptop), id.Session{})
}

func TestAStepUpIsNotRetriedFromAnotherNetwork(t *testing.T) {
	s := inABrowser(t)
	s.confirm(laptop, appCodeOf(9), Attempt{RetryKey: "her page"})
	equal(t, s.answer(laptop, func(u *User, now time.Time) ([]events.Event, error) {
		return u.StepUpInBrowser(cookieFrom(elsewhere, laptop), appCodeOf(9), Attempt{Device: elsewhere, RetryKey: "her page"}, policy, now)
	}), id.Session{})
}
