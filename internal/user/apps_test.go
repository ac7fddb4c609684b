package user

import (
	"errors"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

func codeFor(n byte) AppCode {
	return AppCode{Ticket: events.Ticket{ID: id.Ticket{1, n}, ExpiresAt: now.Add(time.Minute)}, App: "shop", Via: laptop,
		Family: id.Family{7, n}}
}

func redeem(code AppCode) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.SignInToApp(code, events.Device{}, policy, now)
	}
}

func withApps(t *testing.T, n byte) *scenario {
	s := given(t, registered, signedIn(laptop), signedIn(mobile))
	for i := range n {
		s.and(s.when(redeem(codeFor(i))).decided...)
	}
	return s
}

func (s *scenario) ended() (sessions []id.Session) {
	for _, event := range s.decided {
		if revoked, ok := event.(*events.SessionRevoked); ok {
			sessions = append(sessions, revoked.SessionID)
		}
	}
	return sessions
}

var inShop = id.SessionOf(codeFor(0).Family, 0)

func TestAnAppsSessionEndsWithItsBrowsersButNotTheReverse(t *testing.T) {
	equal(t, withApps(t, 1).when(signOut(laptop, false)).ended(), []id.Session{laptop, inShop})
	equal(t, withApps(t, 1).when(signOut(inShop, false)).ended(), []id.Session{inShop})
	equal(t, withApps(t, 1).when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.EndDevice(mobile, inShop, now)
	}).ended(), []id.Session{laptop, inShop})
}

func TestACodeThatComesAgainEndsItsSessionAndNeverStartsAnother(t *testing.T) {
	s := withApps(t, 1).when(redeem(codeFor(0)))
	equal(t, []any{s.ended(), s.refusal}, []any{[]id.Session{inShop}, fault.RefreshInvalid})
	s.and(s.decided...).when(redeem(codeFor(0))).thenRefused(fault.RefreshInvalid)
}

func TestAnAppsSignInProvesNothingAndOutlivesNoLimit(t *testing.T) {
	s, code := given(t, registered, signedIn(laptop)).after(time.Hour), codeFor(0)
	code.Ticket.ExpiresAt = s.now.Add(time.Minute)
	session, _ := s.and(s.when(redeem(code)).decided...).user.ActiveSession(inShop, s.now)
	equal(t, []time.Time{session.SignedInAt, session.Assurance.At}, []time.Time{now, now})
}

func TestAnAppThatSignsInOverAndOverDisplacesOnlyItsOwnSessions(t *testing.T) {
	equal(t, withApps(t, sessionsPerApp).when(redeem(codeFor(99))).ended(), []id.Session{inShop})
}

func TestABrowserSignsInToAppsOnlySoOften(t *testing.T) {
	s := withApps(t, appSignInBurst)
	s.when(redeem(codeFor(99))).thenRefused(fault.RateLimited)
	_, err := s.user.family(id.FamilyOf(laptop)).CodeFor("shop", "", s.now)
	equal(t, errors.Is(err, fault.RateLimited), true)
	s.after(appSignInPace).does(redeem(codeFor(99))).when(redeem(codeFor(100))).thenRefused(fault.RateLimited)
}

func TestARefreshTokenIsNotForALaterAppOfTheSameName(t *testing.T) {
	withApps(t, 1).when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.Refresh(Presented{Session: inShop, App: "shop", Registration: "later"}, policy, now)
	}).thenRefused(fault.RefreshInvalid)
}

func TestRemovingAnAppEndsOnlyItsSessions(t *testing.T) {
	s, inBank := withApps(t, 1), codeFor(1)
	inBank.App = "bank"
	equal(t, s.does(redeem(inBank)).when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.EndApp("shop", AdminRequest{}, now), nil
	}).ended(), []id.Session{inShop})
}

func TestAnAppThatNeedsStrongSignInKeepsTheStepUpThatItBeganWith(t *testing.T) {
	start := Evidence{Assurance: Assurance{At: now, Strong: events.Passkey, Network: "here"}}
	session := Session{StepUps: []stepUp{{Evidence: start, Inherited: true}}, StrongStart: &start}.AsRefreshed("elsewhere")
	equal(t, session.Under(Policy{}).Latest(), Evidence{})
	equal(t, session.Under(Policy{NeedsStrong: true}).Latest(), start)
}
