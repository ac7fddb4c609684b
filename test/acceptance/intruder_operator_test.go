package acceptance

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events/subscription"
	. "pin.internal/identity/test/apitest"
)

// adminActs picks the slow steps seldom.
func (h *heist) adminActs() {
	usual := []func(){h.adminEndsSessions, h.adminEndsSessions, h.adminRescues, h.staffApproveARequest, h.adminRemovesHisApp}
	if h.oneIn(6) {
		usual = []func(){h.staffDenyNetworks, h.staffDenyNetworks, h.keysAreReplaced, h.keysAreReplaced, h.databaseIsRestored}
	}
	pick(h, usual...)()
}

func TestTheIntruderGainsNothingByADenialARequestNewKeysOrARestore(t *testing.T) {
	t.Parallel()
	h := newScene(t).newHeist(0)
	h.only = []string{"pinCode"}
	h.play([]string{"cookie", "pinCode"}, func() {
		for _, step := range []func(){h.staffDenyNetworks, h.keysAreReplaced, h.databaseIsRestored, h.staffApproveARequest} {
			h.signInOn("")
			step()
			h.intruderMoves()
			h.wantNothingGained()
		}
	})
}

// staffApproveARequest trusts a new device of hers, or rescues her.
func (h *heist) staffApproveARequest() {
	if h.intruder.hasEnough || h.blocked {
		return
	}
	values, action := h.agentsValues(), pick(h, "endProbation", "move")
	if action == "endProbation" {
		values["sessionId"] = h.ownerSignsIn(Device{}).SessionID
	}
	h.tell("two members of staff", action)
	done := h.on().Enter("role", "supervisor").Approve(h.on().Enter("role", "support").Ask(h.wish(action, values)))
	if h.must(done.Status == "Done", "an approved request is carried out", done); action == "move" {
		h.sheHasANewNumber(values["phoneNumber"])
	}
}

// staffDenyNetworks closes his, and that of a café which she has left.
func (h *heist) staffDenyNetworks() {
	const cafe = "198.51.100.7"
	var inBank Device
	if b := h.owner.browser; b != nil {
		if b.Client = h.on().From(cafe); b.Open(h.apps.bank.Authorize("prompt", "none")).Answer("code") != "" {
			inBank = b.Redeem(h.apps.bank.RelyingParty).Device
		}
	}
	h.tell("staff deny his network, and one that she has left")
	h.w.Admin("POST", "/denials", denialOf("ipAddress", cafe)).Want(200)
	h.w.deny("ipAddress", h.intruder.address, h.replicas[0], forwardedFor(h.intruder.address))
	Eventually(h.w.t, "the other replica has the denial", func() bool {
		return h.replicas[1].From(h.intruder.address).AskForCode(NewPhone()).Outcome() == denied
	})
	h.must(inBank.Refresh == "" || h.on().TryAppRefresh(h.apps.bank.RelyingParty, inBank).Status == 200,
		"a denial does not shut out an owner who has left that network")
	h.must(h.signInOn("") == nil, "a denied network does not sign in")
	for _, d := range h.intruder.holdings {
		h.must(d.address == "" || !h.refresh(d), "a denied network does not refresh")
	}
	h.pass(10 * time.Minute)
}

func (h *heist) keysAreReplaced() {
	emergency := h.oneIn(2)
	h.tell("every key is replaced, in an emergency:", emergency)
	NoError(h.w.t, h.w.rotateKeys(h.w.t.Context(), emergency, func() {}, h.replicas...))
	if emergency {
		h.wantHisSessionsEnded()
	}
}

// databaseIsRestored goes back to just before an admin ended every session.
func (h *heist) databaseIsRestored() {
	backup := h.w.backUp()
	h.tell("the database loses an admin's revocation, and is restored")
	h.admin(h.on(), "sessions/revoke", "").Want(200)
	h.w.awaitReader(subscription.Recorder)
	h.replicas[1].stop()
	h.w.goBackTo(backup)
	h.w.exec(`update readers set renewed_at = '-infinity'`) // the backup's leases would last for seconds
	h.w.restore()
	h.replicas = []*replica{h.w.replica, h.w.addReplica()}
	h.adminEndedSessions(h.blocked)
}
