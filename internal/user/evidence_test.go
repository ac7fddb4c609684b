package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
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
	s.after(time.Minute).does(stepUpFrom(elsewhere, rightPin))
	equal(t, [][]bool{isRecent(now), isRecent(first), isRecent(s.now)},
		[][]bool{{true, true, false}, {false, false, true}, {false, false, true}})
}

func TestARefreshPassesOnANewStepUpOnlyInItsNetwork(t *testing.T) {
	for from, want := range map[events.Device]events.Method{nextDoor: events.TOTP, {}: events.TOTP, elsewhere: ""} {
		s := atHome(t).does(stepUpFrom(home, appCodeOf(9))).does(refreshFrom(from, mobile, policy))
		s.does(refreshFrom(elsewhere, id.Successor(mobile), policy)).does(refreshFrom(home, id.SessionOf(id.FamilyOf(mobile), 2), policy))
		equal(t, s.user.sessions[0].AsRefreshed().Latest().Assurance.Strong, want)
	}
}

func TestTheRetryOfAnEarlierRefreshGainsNoStepUp(t *testing.T) {
	s := atHome(t).does(refresh(mobile)).does(stepUpFrom(home, appCodeOf(9)))
	s.when(refresh(mobile)).then()
	equal(t, s.user.sessions[0].AsRefreshed().Latest().Assurance.Strong, "")
}

func TestAStepUpBelongsToTheAppThatAskedForIt(t *testing.T) {
	s := inABrowser(t).after(time.Second)
	early, _ := s.browser(laptop, home).CodeFor("shop", s.now)
	cookie := s.confirm(laptop, appCodeOf(9), Attempt{App: "shop"})
	codes := map[string]AppCode{"a code from before": early}
	codes["its own"], _ = s.browser(cookie, home).CodeFor("shop", s.now)
	codes["another app's"], _ = s.browser(cookie, home).CodeFor("bank", s.now)
	codes["from another network"], _ = s.browser(cookie, elsewhere).CodeFor("shop", s.now)
	got := map[string]time.Time{"the pages": s.browser(cookie, home).Latest().Assurance.At}
	for what, code := range codes {
		code.Ticket, code.Family = codeFor(byte(len(got))).Ticket, codeFor(byte(len(got))).Family
		got[what] = s.does(redeem(code)).user.family(code.Family).Latest().Assurance.At
	}
	equal(t, got, map[string]time.Time{
		"its own": s.now, "the pages": now, "a code from before": now, "another app's": now, "from another network": now,
	})
}
