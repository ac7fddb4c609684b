package acceptance

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	. "pin.internal/identity/test/apitest"
)

// inABrowser is a move for which he needs one that has been signed in.
func inABrowser(do func(*heist, *holding, route)) move {
	return func(h *heist, r route) {
		if d := h.pickHolding((*holding).isBrowser); d != nil {
			h.as(d)
			do(h, d, r)
		}
	}
}

// proofPages are where each kind of proof is typed, under /sign-in and under /confirm.
var proofPages = map[string]string{
	"sms": "/code", "pinCode": "/pin", "password": "/password", "totpCode": "/authenticator", "recoveryCode": "/recovery",
	"passkey": "/passkey",
}

func pageMoves() map[route]move {
	changes := func(fields ...string) move {
		return inABrowser(func(h *heist, d *holding, r route) { h.changeOnPage(d, r, fields...) })
	}
	fills := func(field string) move {
		return inABrowser(func(h *heist, d *holding, r route) {
			if h.submit(d, r, "value", hisValues[field], "again", hisValues[field]) {
				h.heHasSet(d, field)
			}
		})
	}
	moves := map[route]move{
		"GET /oauth/authorize":       plain((*heist).intruderUsesAnApp),
		"GET /oauth/logout":          inABrowser((*heist).signOutOfBrowser),
		"POST /oauth/logout/confirm": inABrowser((*heist).signOutOfBrowser),
		"POST /sign-in":              plain((*heist).intruderSignsInToAnApp),
		"POST /sign-in/send":         plain((*heist).intruderSignsInToAnApp),
		"POST /sign-in/continue":     plain((*heist).anAppClaimsAnothersScheme),
		"POST /confirm/send":         inABrowser(func(h *heist, d *holding, _ route) { h.stepUpOnPage(d, "sms") }),

		"POST /account/devices/end":     inABrowser((*heist).endHerSessionsOnPage),
		"POST /account/devices/end-all": inABrowser((*heist).endHerSessionsOnPage),
		"POST /account/devices/trust": inABrowser(func(h *heist, d *holding, r route) {
			h.changeOnPage(d, r, "session", pick(h, h.intruder.holdings...).SessionID)
		}),
		"GET /not-me/{code}":                plain((*heist).intruderFollowsALink),
		"POST /not-me/{code}":               plain((*heist).intruderFollowsALink),
		"POST /account/email/confirmation":  changes(),
		"POST /account/name":                fills("firstName"),
		"POST /account/email":               fills("email"),
		"POST /account/pin":                 fills("pinCode"),
		"POST /account/password":            fills("password"),
		"POST /account/email/remove":        changes(),
		"POST /account/password/two-factor": changes("on", "1"),
		"POST /account/passkeys/rename":     changes("name", "Not hers"),
		"POST /account/passkeys/remove":     changes(),
		"POST /account/strong":              changes(),
		"POST /account/strong/off":          changes(),
		"POST /account/data":                changes(),
		"POST /account/close":               changes("sure", "1"),
		"POST /account/passkeys/options":    inABrowser((*heist).addPasskeyOnPage),
		"POST /account/passkeys":            inABrowser((*heist).addPasskeyOnPage),
		"POST /account/authenticator/new":   inABrowser((*heist).addAuthenticatorOnPage),
		"POST /account/authenticator":       inABrowser((*heist).addAuthenticatorOnPage),
		"POST /account/phone":               inABrowser((*heist).moveOnPage),
		"POST /account/phone/code":          inABrowser((*heist).moveOnPage),
	}
	pages := strings.Fields(`/sign-in /sign-in/continue /sign-in/cancel /confirm /account /account/secure /account/activity
		/account/name /account/pin /account/email /account/password /account/phone /account/phone/code /account/passkeys
		/account/authenticator /account/strong /account/recovery-codes /account/data /account/close
		/account/email/remove /account/passkeys/remove /account/password/two-factor /account/recovery-codes/file /account/strong/off
		/sign-in/passkey /sign-in/pin/forgot /sign-in/password/forgot /confirm/pin/forgot /confirm/password/forgot
		/approve /approve/pin /approve/password /approve/authenticator`)
	for _, form := range []string{"pin", "password", "authenticator", "passkey", "passkey/options", "decline"} {
		moves[route("POST /approve/"+form)] = inABrowser((*heist).approveOnPage)
	}
	for kind, page := range proofPages {
		moves[route("POST /sign-in"+page)] = func(h *heist, _ route) { h.signInOnPage(kind) }
		moves[route("POST /confirm"+page)] = inABrowser(func(h *heist, d *holding, _ route) { h.stepUpOnPage(d, kind) })
		if kind != "passkey" {
			pages = append(pages, "/sign-in"+page, "/confirm"+page)
		}
	}
	for _, page := range pages {
		moves[route("GET "+page)] = inABrowser((*heist).look)
	}
	return moves
}

// intruderUsesThePages prefers a form, since there is more to gain by one.
func (h *heist) intruderUsesThePages() {
	method := pick(h, "GET", "POST", "POST", "POST")
	r := pick(h, slices.DeleteFunc(routesOf(pageMoves()), func(r route) bool { return !strings.HasPrefix(string(r), method) })...)
	pageMoves()[r](h, r)
}

func (h *heist) look(d *holding, r route) {
	_, path := h.at(r, "")
	h.tell("he opens", path, d.browser.Open(path).At.Path)
	h.must(!d.ended || strings.HasPrefix(d.browser.At.Path, "/sign-in"), "a browser that was signed out sees nothing")
	h.wantEmailMasked(d, d.browser.Last)
}

// wasTaken reports whether the last form was.
func wasTaken(b *Browser) bool {
	sentBack := strings.HasPrefix(b.At.Path, "/confirm") || strings.Contains(b.Text(), "Your session has ended")
	return b.Last.Status < 400 && !sentBack && !strings.Contains(string(b.Last.Body), `id="refusal"`)
}

func (h *heist) submit(d *holding, r route, fields ...string) (taken bool) {
	_, path := h.at(r, "")
	if path != "/account/phone/code" {
		d.browser.At.RawQuery = ""
	}
	fields = append(fields, "passkey", h.owner.passkeyID(), "form.his", h.owner.phone.UserID) // he can read whose forms these are
	if taken = wasTaken(d.browser.Untied().Submit(path, fields...)); d.ended && strings.Contains(d.browser.Text(), "on every device") {
		taken = false // it has only said that no session is left
	}
	h.tell("he submits", path, "which is taken:", taken)
	h.must(!d.ended || !taken, "a browser that was signed out changes nothing")
	return taken
}

func (h *heist) changeOnPage(d *holding, r route, fields ...string) bool {
	taken := h.submit(d, r, fields...)
	h.wantNoChange(r, taken)
	return taken
}

func credentialIn(body string) string {
	var form struct{ Credential json.RawMessage }
	_ = json.Unmarshal([]byte(body), &form) // the authenticator has written it
	return string(form.Credential)
}

func (h *heist) addPasskeyOnPage(d *holding, _ route) {
	if h.changeOnPage(d, "POST /account/passkeys/options") {
		h.changeOnPage(d, "POST /account/passkeys", "value", credentialIn(h.hisNewPasskey().Create(d.browser.Last.Body)))
	}
}

func (h *heist) addAuthenticatorOnPage(d *holding, _ route) {
	if h.changeOnPage(d, "POST /account/authenticator/new") {
		offered := App{Secret: authenticatorKey.FindString(d.browser.Text())}
		d.browser.Type(offered.Code(h.w.now()))
	}
}

func (h *heist) moveOnPage(d *holding, _ route) {
	if to := NewPhone(); h.changeOnPage(d, "POST /account/phone", "value", to) {
		h.intruder.numbers = append(h.intruder.numbers, to)
		h.changeOnPage(d, "POST /account/phone/code", "value", d.browser.LastSMS(to))
		h.noteTheNumber()
	}
}

func (h *heist) endHerSessionsOnPage(d *holding, r route) {
	if h.submit(d, r, "session", h.owner.phone.SessionID, "intruder", pick(h, "", "1")) {
		h.heEndedHerSessions(d)
	}
}

// intruderFollowsALink has the one about her phone, as if he had read her messages.
func (h *heist) intruderFollowsALink() {
	if h.owner.phone.FamilyID == "" {
		return
	}
	b, link := h.him().NewBrowser(), h.w.notMeLink(h.owner.phone)
	h.tell("he follows the link about her phone", b.Open(link).Submit(link).Last.Status)
	h.must(b.Cookies["pin_session"] == "", "a link signs nobody in")
}

func (h *heist) signOutOfBrowser(d *holding, _ route) {
	h.tell("he signs out of his browser")
	copied := *d
	copied.browser = d.browser.Copy()
	_, hasCookie := d.browser.Cookies["pin_session"]
	if d.browser.Open("/oauth/logout").Submit("/oauth/logout/confirm"); hasCookie {
		h.wantEnded(&copied)
	}
}

// typed returns what he can show of a kind of proof, or else a guess.
func (h *heist) typed(b *Browser, kind string) string {
	switch his := &h.intruder; {
	case kind == "sms" && slices.Contains(his.numbers, h.number):
		return codeSentBy(b.Client, h.number)
	case kind == "recoveryCode" && len(his.recoveryCodes) > 0:
		return pick(h, his.recoveryCodes...)
	case kind == "passkey" && len(his.passkeys) > 0:
		return credentialIn(b.Assertion(pick(h, his.passkeys...)))
	}
	return cmp.Or(h.intruder.secrets[kind], "000001")
}

func (h *heist) stepUpOnPage(d *holding, kind string) {
	b := d.browser.Open("/confirm")
	if kind == "sms" {
		b.Submit("/confirm/send")
	}
	if h.submit(d, route("POST /confirm"+proofPages[kind]), "value", h.typed(b, kind)) {
		h.credit(d, kind)
	}
}

// signInOnPage returns nil unless it works.
func (h *heist) signInOnPage(kind string) *holding {
	b, first := h.him().NewBrowser(), kind
	if len(h.intruder.devices) > 0 && h.oneIn(2) {
		b.Cookies["pin_known"] = pick(h, h.intruder.devices...).token
	}
	if kind == "totpCode" || kind == "recoveryCode" {
		first = cmp.Or(h.hisProof(), "sms")
	}
	if b.Open("/sign-in").Submit("/sign-in", "phone", h.number, "way", "/pin"); first == "sms" {
		b.Submit("/sign-in/send")
	}
	if b.Submit("/sign-in"+proofPages[first], "value", h.typed(b, first)); b.At.Path == "/sign-in/authenticator" {
		kind = map[bool]string{true: "totpCode", false: "recoveryCode"}[kind == "totpCode"]
		b.Submit("/sign-in"+proofPages[kind], "value", h.typed(b, kind))
	} else {
		kind = first
	}
	if h.tell("he signs in on the pages with", kind, b.At.Path); b.Cookies["pin_session"] == "" {
		return nil
	}
	d := h.hold(&holding{Device: h.newestSession(), browser: b, device: h.cameIn(b.Cookies["pin_known"]), address: h.intruder.address})
	h.credit(d, kind)
	return d
}

// newestSession is how the test learns which one a cookie holds.
func (h *heist) newestSession() Device {
	newest := h.w.Sessions(h.owner.phone.UserID, "status=Active")[0]
	return Device{SessionID: newest.ID, FamilyID: newest.FamilyID}
}
