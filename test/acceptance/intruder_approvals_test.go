package acceptance

import (
	"cmp"
	"strings"

	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

// These moves hold the service to invariant 10. He can have the bank ask for any payment, and may be the bank himself.

var toHim = Payment("9999")

// wantNotSpent fails if the bank can pay him, although he has too little to pass for her.
func (h *heist) wantNotSpent(approval string) {
	answer := h.on().Spend(h.apps.payer.token(), approval, toHim)
	h.wantUntrusted(answer.Status != 200, "nothing is spent that she did not approve", answer)
}

func (h *heist) askToPayHim() (approval string) {
	answer := h.on().TryAsk(h.apps.payer.RelyingParty, h.owner.phone.UserID, toHim)
	h.tell("he has the bank ask for a payment", answer.Outcome())
	return cmp.Or(As[Asked](answer).ID, strings.Repeat("0", 64))
}

// intruderApproves tries what he knows, a passkey of his own, or what she has signed for another payment.
func (h *heist) intruderApproves() {
	d, approval := h.hisTokens(), h.askToPayHim()
	if d != nil {
		kind := h.hisProof()
		proof, waiting := Object(h.fieldsOf(kind)...), h.call(d, "GET "+MePath+"/approvals", "")
		h.wantUntrusted(waiting.Status != 200 || d.isHers(), "a device on probation is shown no approval")
		if items := As[wire.List[wire.Approval]](waiting).Items; len(items) > 0 && len(h.intruder.passkeys) > 0 && h.oneIn(2) {
			kind, proof = "", pick(h, h.intruder.passkeys...).Sign(items[len(items)-1].PasskeyOptions)
		} else if h.owner.signature != "" && h.oneIn(2) {
			kind, proof = "", h.owner.signature
		}
		answer := h.call(d, route("POST "+MePath+"/approvals/"+approval), proof)
		h.must(answer.Status != 204 || kind != "sms", "an SMS code approves nothing")
		if answer.Status == 204 && d.isHers() && kind != "" { // her token and her secret are two proofs
			h.credit(d, kind)
		}
	}
	h.wantNotSpent(approval)
}

func (h *heist) approveOnPage(d *holding, r route) {
	bank, kind := h.apps.payer.RelyingParty, h.hisProof()
	d.browser.Open(pushedPath(bank, push(h.on().Client, bank, "authorization_details", toHim)))
	_, path := h.at(r, "")
	if d.browser.At.Path == "/approve" {
		d.browser.Untied().Submit(path, "value", cmp.Or(h.intruder.secrets[kind], "000001"), "form.his", h.owner.phone.UserID)
	}
	code := d.browser.Answer("code")
	if h.tell("he answers a pushed payment at", path, "and gets a code:", code != ""); code != "" {
		h.must(!d.ended, "a browser that was signed out approves nothing")
		if d.isHers() && h.intruder.secrets[kind] != "" {
			h.credit(d, kind)
		}
		h.wantNotSpent(claimsOfApproval(h.w.t, h.on().TryRedeem(bank, code)).ID)
	}
}

func (h *heist) declineForHer(d *holding, _ route) {
	answer := h.call(d, route("DELETE "+MePath+"/approvals/"+h.askToPayHim()), "")
	h.wantUntrusted(answer.Status != 204 || d.isHers(), "a device on probation declines nothing")
}

// ownerPays has the bank try for more than she has approved.
func (h *heist) ownerPays() {
	o, bank := &h.owner, h.apps.payer
	if o.passkey == nil && (o.secrets["pinCode"] == "" || o.app != nil) || !h.ownerComesBack() {
		return
	}
	answer := h.on().TryAsk(bank.RelyingParty, o.phone.UserID, rent)
	if h.tell("she pays the rent", answer.Outcome()); answer.Status != 200 {
		return
	}
	approval, proof := As[Asked](answer).ID, Object("pinCode", o.secrets["pinCode"])
	if o.passkey != nil {
		o.signature = h.on().Signed(o.phone, approval, o.passkey)
		proof = o.signature
	}
	given := h.on().TryGive(o.phone, approval, proof)
	h.must(given.Status == 204, "she can approve", given)
	spend := func(details string) bool { return h.on().Spend(bank.token(), approval, details).Status == 200 }
	h.must(!spend(toHim), "an approval is for one act")
	if h.oneIn(3) {
		h.ownerSignsOutEverywhere()
	} else {
		h.must(spend(rent), "what she has approved can be spent")
	}
	h.must(!spend(rent), "an approval is spent once, and not after a revocation")
}
