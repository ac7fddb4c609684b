package acceptance

import (
	"strings"
	"testing"
)

// These stories take more steps in a row than chance would soon find.
func TestPatienceGivesOneProofNothingLasting(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for name, story := range map[string]struct {
		stolen, account string
		steps           func(*heist)
	}{
		"he signs out and waits": {"pinCode", "", func(h *heist) {
			d := h.signInOn("")
			h.signOut(d)
			h.pass(probation)
			h.signInOn(d.device.token)
		}},
		"he waits while she uses her phone": {"pinCode", "", func(h *heist) {
			d := h.signInOn("")
			h.ownerComesBy()
			h.pass(probation)
			h.refresh(d)
		}},
		"she ends his session from a new device after he has filled in a PIN": {"sms", "", func(h *heist) {
			d := h.signInOn("")
			h.fillIn(d, "pinCode")
			h.ownerEndsHisSessionsFromANewDevice()
			h.pass(probation)
			h.signInOn(d.device.token)
		}},
		"a restore repeats the revocation that took back his PIN": {"sms", "", func(h *heist) {
			h.fillIn(h.signInOn(""), "pinCode")
			h.databaseIsRestored()
		}},
		"he replays his own token on a dormant account": {"sms", "pinCode dormant", func(h *heist) {
			inBrowser := h.signInOnPage("sms")
			inApp := h.signInTo(h.apps.pocket, inBrowser.browser, *inBrowser)
			inApp.polls = true
			h.pass(quarantine + day)
			h.replay(h.signInOn(inBrowser.device.token))
			h.refresh(inApp)
			h.refresh(inApp)
		}},
		"he is the first on an account that was imported as Invited": {"password", "invited", func(*heist) {}},
		"she disowns an earlier sign-in of his": {"pinCode", "", func(h *heist) {
			h.signInOn(h.signInOn("").device.token)
			h.ownerSaysItWasNotHer()
		}},
	} {
		h := s.newHeist(0)
		h.only = append(strings.Fields(story.account), story.stolen)
		h.tell(name)
		h.play([]string{story.stolen}, func() {
			story.steps(h)
			h.must(!h.intruder.hasEnough, "the story leaves him with one proof")
			h.intruderMoves()
			h.wantNothingGained()
		})
	}
}
