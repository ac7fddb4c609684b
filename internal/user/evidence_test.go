package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
)

var (
	home, nextDoor = events.Device{IPAddress: "192.0.2.1"}, events.Device{IPAddress: "192.0.2.200"}
	elsewhere      = events.Device{IPAddress: "203.0.113.9"}
)

func atHome(t *testing.T) *scenario {
	signIn := signedIn(mobile)
	signIn.Device = events.Private(home)
	return given(t, registered, pinSet("hash"), totpSet, signIn)
}

func stepUpFrom(from events.Device, claim Claim) rule {
	return func(u *User, now time.Time) ([]events.Event, error) {
		return u.StepUp(mobile, claim, Attempt{Device: from}, policy, now)
	}
}

func TestAProofIsRecentOnlyInTheNetworkThatGaveIt(t *testing.T) {
	s := atHome(t)
	isRecent := func(provedAt time.Time) (from []bool) {
		for _, device := range []events.Device{home, nextDoor, elsewhere} {
			from = append(from, s.user.IsRecent(Caller{Session: mobile, ProvedAt: provedAt, Network: device.Network()}, s.now))
		}
		return from
	}
	equal(t, isRecent(now), []bool{true, true, false})
	first := s.after(time.Minute).does(stepUpFrom(elsewhere, rightPin)).now
	s.after(time.Minute).does(stepUpFrom(home, rightPin))
	equal(t, [][]bool{isRecent(now), isRecent(first), isRecent(s.now)},
		[][]bool{{true, true, false}, {false, false, true}, {true, true, false}})
}

func TestARefreshShowsAStepUpOnlyInItsNetwork(t *testing.T) {
	s := atHome(t).does(stepUpFrom(home, appCodeOf(9))).does(refresh(mobile))
	for from, want := range map[events.Device]events.Method{nextDoor: events.TOTP, {}: events.TOTP, elsewhere: ""} {
		equal(t, s.user.sessions[0].AsRefreshed(from.Network()).Latest().Assurance.Strong, want)
	}
}

func TestAnAppsRefreshShowsItsStepUpOnlyInThatNetworkToo(t *testing.T) {
	s := inABrowser(t).after(time.Second)
	code, _ := s.browser(s.confirm(laptop, appCodeOf(9), Attempt{App: "shop"}), home).CodeFor("shop", "", s.now)
	code.Ticket, code.Family = codeFor(0).Ticket, codeFor(0).Family
	inApp := s.does(redeem(code)).user.family(code.Family)
	equal(t, inApp.AsRefreshed(home.Network()).Latest().Assurance.At, s.now)
	equal(t, inApp.AsRefreshed(elsewhere.Network()).Latest().Assurance.At, now)
}

func TestASessionRemembersOnlyAFewRecentStepUps(t *testing.T) {
	s := atHome(t)
	for range 2 * stepUpsKept {
		s.does(stepUpFrom(home, rightPin))
	}
	equal(t, len(s.user.sessions[0].StepUps), stepUpsKept)
	equal(t, len(s.after(time.Hour).does(stepUpFrom(home, rightPin)).user.sessions[0].StepUps), 1)
}

func TestTheRetryOfAnEarlierRefreshGainsNoStepUp(t *testing.T) {
	s := atHome(t).does(refresh(mobile)).does(stepUpFrom(home, appCodeOf(9)))
	s.when(refresh(mobile)).then()
	equal(t, s.user.sessions[0].AsRefreshed("").Latest().Assurance.Strong, "")
}

func TestAStepUpBelongsToTheAppThatAskedForIt(t *testing.T) {
	s := inABrowser(t).after(time.Second)
	early, _ := s.browser(laptop, home).CodeFor("shop", "", s.now)
	cookie := s.confirm(laptop, appCodeOf(9), Attempt{App: "shop"})
	codes := map[string]AppCode{"a code from before": early}
	codes["its own"], _ = s.browser(cookie, home).CodeFor("shop", "", s.now)
	codes["another app's"], _ = s.browser(cookie, home).CodeFor("bank", "", s.now)
	codes["from another network"], _ = s.browser(cookie, elsewhere).CodeFor("shop", "", s.now)
	codes["a later app's of that name"], _ = s.browser(cookie, home).CodeFor("shop", "later", s.now)
	steppedUpAt := s.now
	s.after(time.Second).confirm(cookie, appCodeOf(10), Attempt{App: "shop"}) // in another tab
	got := map[string]time.Time{"the pages": s.browser(cookie, home).Latest().Assurance.At}
	for what, code := range codes {
		code.Ticket, code.Family = codeFor(byte(len(got))).Ticket, codeFor(byte(len(got))).Family
		got[what] = s.does(redeem(code)).user.family(code.Family).Latest().Assurance.At
	}
	equal(t, got, map[string]time.Time{
		"its own": steppedUpAt, "the pages": now, "a code from before": now, "another app's": now, "from another network": now,
		"a later app's of that name": now,
	})
}
