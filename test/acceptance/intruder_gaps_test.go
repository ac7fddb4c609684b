package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "pin.internal/identity/test/apitest"
)

// gap is a way in which the service is known to break invariant 6. docs/security.md lists them. The model holds the service to the
// whole invariant, and lets only these pass. The test below fails once one is closed, so that it is taken out.
type gap string

const (
	signedOutAndWaited gap = "a known gap: time trusts a device that was signed out"
	sheWasThere        gap = "a known gap: time trusts a device although she used hers meanwhile"
	fillRipened        gap = "a known gap: what a device has filled in becomes the owner's, although it was never to be trusted"
	endlessDropped     gap = "a known gap: a replayed token drops the endless probation of a dormant account"
	invitedImport      gap = "a known gap: the password of an account that was imported as Invited is trusted at once"
	earlierSignIn      gap = "a known gap: ending a device by an earlier sign-in leaves it signed in"
)

// gapFor returns the one that would explain why the service trusts a holding, or keeps what he has filled in.
func (h *heist) gapFor(d *holding) gap {
	isRipe := func(d *hisDevice) bool {
		return d != nil && !d.cameToADormantAccount && h.w.now().Sub(d.came) >= probation
	}
	switch {
	case d != nil && d.isHers():
		return ""
	case isRipe(h.intruder.filledBy):
		return fillRipened
	case d == nil || d.device.thrownOut:
		return ""
	case h.owner.isInvited && d.device == h.intruder.devices[0]:
		return invitedImport
	case d.device.replayed && d.app != nil:
		return endlessDropped
	case isRipe(d.device) && d.device.sheCameMeanwhile && !d.device.signedInSince.After(d.device.came):
		return sheWasThere
	case isRipe(d.device):
		return signedOutAndWaited
	}
	return ""
}

// wantUntrusted is must for a promise of invariant 6, which no longer holds once he has enough.
func (h *heist) wantUntrusted(d *holding, holds bool, promise string, seen ...any) {
	if holds || h.intruder.hasEnough {
		return
	}
	known := h.gapFor(d)
	h.must(known != "", promise, seen...)
	h.fellInto(known)
	h.intruder.hasEnough = true
}

func (h *heist) fellInto(known gap) {
	h.tell(known)
	h.broken[string(known)]++
}

func TestTheIntrudersModelFindsEachKnownGap(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for known, story := range map[gap]struct {
		stolen, account string
		steps           func(*heist)
	}{
		signedOutAndWaited: {"pinCode", "", func(h *heist) {
			d := h.signInOn("")
			h.signOut(d)
			h.pass(probation)
			h.signInOn(d.device.token)
		}},
		sheWasThere: {"pinCode", "", func(h *heist) {
			d := h.signInOn("")
			h.ownerComesBy()
			h.pass(probation)
			h.refresh(d)
		}},
		fillRipened: {"sms", "", func(h *heist) {
			d := h.signInOn("")
			h.fillIn(d, "pinCode")
			h.ownerEndsHisSessionsFromANewDevice()
			h.pass(probation)
			h.signInOn(d.device.token)
		}},
		endlessDropped: {"sms", "pinCode dormant", func(h *heist) {
			inBrowser := h.signInOnPage("sms")
			inApp := h.signInTo(h.apps.pocket, inBrowser.browser, *inBrowser)
			inApp.polls = true
			h.pass(quarantine + day)
			h.replay(h.signInOn(inBrowser.device.token))
			h.refresh(inApp)
			h.refresh(inApp)
		}},
		invitedImport: {"password", "invited", func(*heist) {}},
		earlierSignIn: {"pinCode", "", func(h *heist) {
			h.signInOn(h.signInOn("").device.token)
			h.ownerSaysItWasNotHer()
		}},
	} {
		clear(s.broken)
		h := s.newHeist(0)
		h.only = append(strings.Fields(story.account), story.stolen)
		h.play([]string{story.stolen}, func() { story.steps(h) })
		Equal(t, "what the story breaks", slices.Collect(maps.Keys(s.broken)), []string{string(known)})
	}
	clear(s.broken)
}
