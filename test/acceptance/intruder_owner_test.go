package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/accesstoken"
	. "pin.internal/identity/test/apitest"
)

type owner struct {
	// account is how she and the admins have left it.
	account   standing
	number    string
	secrets   map[string]string
	passkey   *Passkey
	app       *App
	isInvited bool
	// signature is what her passkey has last given an approval with.
	signature string

	phone Device
	// She has a laptop if something is stolen from it. It has the API's tokens or else a browser, which may have let in hisApp.
	laptop       Device
	laptopSignIn accesstoken.Claims
	browser      *Browser
	hisApp       *scopedApp

	lostNumberAt time.Time
	// mayBeUnknown says that an admin, or something stolen from her, has ended her phone's session.
	mayBeUnknown bool
}

func (o *owner) hasAFactor() bool { return len(o.secrets) > 0 || o.passkey != nil || o.app != nil }

func (o *owner) lacks(field string) bool {
	return map[string]string{"firstName": o.account.FirstName, "email": o.account.Email}[field]+o.secrets[field] == ""
}

func (o *owner) passkeyID() string {
	if o.passkey == nil {
		return "none"
	}
	return o.passkey.ID()
}

// ownerSetsUp gives the account what is about to be stolen, and more by chance.
func (h *heist) ownerSetsUp(stolen []string) {
	w, o := h.w, &h.owner
	wants := func(what string, oneIn int) bool {
		return slices.Contains(stolen, what) || slices.Contains(h.only, what) || h.only == nil && h.oneIn(oneIn)
	}
	o.number, o.secrets, h.usedAt = NewPhone(), map[string]string{}, w.now()
	h.number = o.number
	if slices.Equal(stolen, []string{"password"}) && wants("invited", 8) {
		h.ownerIsImported()
		return
	}
	o.phone = w.SignIn(o.number)
	if wants("firstName", 2) {
		w.patch(o.phone, Object("firstName", "Анна", "email", "anna@example.org")).Want(200)
	}
	if wants("pinCode", 2) {
		o.secrets["pinCode"] = pin
		w.Set(o.phone, "pin-code", Object("pinCode", pin)).Want(204)
	}
	if wants("password", 3) {
		o.secrets["password"] = password
		w.Set(o.phone, "password", Object("password", password)).Want(204)
	}
	if wants("twoFactor", 4) {
		w.Set(o.phone, "two-factor", `{"enabled": true}`).Want(204)
	}
	if wants("recoveryCode", 8) {
		o.app = new(w.AddApp(o.phone, w.now()))
		o.phone = w.StepUp(o.phone, Object("totpCode", o.app.Code(w.now())))
	}
	if wants("passkey", 4) {
		o.passkey = w.AddPasskey(o.phone, authenticator)
	}
	o.account = h.account()
	h.tell("she has", fmt.Sprintf("%+v", o.account))
	switch w.advance(day); {
	case strings.HasSuffix(stolen[0], "Token"):
		o.laptop = h.ownerSignsIn(Device{})
		h.admin(h.on(), "probation/end", Object("sessionId", o.laptop.SessionID)).Want(200)
		o.laptop = w.Refresh(o.laptop)
		o.laptopSignIn = Claims(o.laptop.Access)
	case stolen[0] == "cookie" || strings.HasPrefix(stolen[0], "app:"):
		o.browser = h.ownerSignsInOnThePages(Device{})
		o.laptop = h.newestSession()
		h.admin(h.on(), "probation/end", Object("sessionId", o.laptop.SessionID)).Want(200)
		o.laptopSignIn = Claims(o.browser.Open(h.apps.bank.Authorize()).Redeem(h.apps.bank.RelyingParty).Access)
	case wants("dormant", 3):
		h.tell("the account lies unused")
		w.advance(dormancy)
	}
}

func (h *heist) ownerIsImported() {
	o := &h.owner
	h.tell("she was imported as Invited")
	o.phone.UserID, o.secrets["password"], o.isInvited, o.mayBeUnknown = uuid.NewString(), ForeignPassword, true, true
	h.w.Import("", Object("id", o.phone.UserID, "phone", o.number, "status", "Invited", "passwordHash", ForeignHash))
	o.account = h.account()
	o.account.Status = "Active" // as his sign-in leaves it
	h.w.advance(day)
}

func (h *heist) ownerSignsIn(on Device) Device {
	var answer *Response
	o := &h.owner
	if o.passkey != nil {
		answer = h.on().TryPasskey(o.passkey, on.Known())
		h.must(answer.Status == 200, "her passkey signs her in", answer)
	} else if answer = h.on().Confirm(h.askForCode(o.number).Form(), on.Known()); o.app != nil {
		h.must(answer.Outcome() == "IDENTITY_SECOND_FACTOR_REQUIRED", "her app is asked for", answer)
		h.pass(30 * time.Second)
		answer = h.on().TrySecondFactor(answer.SecondFactorToken(), "totpCode", o.app.Code(h.w.now()), on.Known())
	}
	h.must(answer.Status == 200, "her number signs her in", answer)
	d := answer.Device(o.number)
	h.must(d.UserID == o.phone.UserID, "her number leads to her account")
	d.Token, _, _ = strings.Cut(d.Token, ".")
	h.sheUsed(d)
	return d
}

func (h *heist) sheUsed(d Device) {
	h.usedAt = h.w.now()
	for _, his := range h.intruder.devices {
		his.sheCameMeanwhile = his.sheCameMeanwhile || !isOnProbation(d.Access)
	}
}

func (h *heist) ownerSignsInOnThePages(on Device) *Browser {
	b := h.on().NewBrowser()
	b.Cookies["pin_known"] = on.Token
	if b.Open("/account").SignIn(h.owner.number); h.owner.app != nil {
		h.pass(30 * time.Second)
		b.Type(h.owner.app.Code(h.w.now())).SkipQuestions()
	}
	h.must(b.At.Path == "/account", "her number signs her in on the pages", b.Text())
	h.usedAt = h.w.now()
	return b
}

func (h *heist) herBrowser() *Browser {
	h.owner.browser.Client, h.usedAt = h.on().Client, h.w.now()
	return h.owner.browser
}

// ownerUsesHerLaptop may find it signed out. Its browser may first lose an answer.
func (h *heist) ownerUsesHerLaptop() {
	o := &h.owner
	if o.browser == nil {
		answer := h.on().TryRefresh(o.laptop)
		if answer.Status == 200 {
			o.laptop = answer.Device(o.number)
			h.sheUsed(o.laptop)
			h.w.advance(time.Minute)
		}
		return
	}
	isIn := func(b *Browser) bool { return b.Open("/account").At.Path == "/account" }
	if o.hisApp == nil || !isIn(h.herBrowser().Copy()) {
		h.herBrowser().Open("/account")
		return
	}
	h.tell("her browser has lost an answer")
	h.w.advance(pick(h, 0, time.Minute, proofIsOld))
	h.must(isIn(h.herBrowser()), "a lost answer signs nobody out")
}

// ownerGoesOnUsingHerLaptop has him use his copy between her turns.
func (h *heist) ownerGoesOnUsingHerLaptop() {
	if h.owner.laptop.SessionID == "" {
		return
	}
	h.tell("she goes on using her laptop")
	copied, hisTurn := h.intruder.holdings[0], h.random.IntN(2)
	for turn := range 6 {
		if turn%2 == 0 {
			h.w.advance(proofIsOld)
		}
		if turn%2 == hisTurn {
			h.refresh(copied)
		} else {
			h.ownerUsesHerLaptop()
		}
		if copied.hasTokens() {
			h.w.advance(time.Minute) // within the grace period, a copy passes for another tab
		}
	}
	if h.noteWhoHasEarnedTrust(); copied.app == nil && (copied.isBrowser() || copied.Refresh != "") {
		h.must(!h.refresh(copied), "a copy is found out when both holders go on using it")
	}
}

// ownerStepsUp does so on her laptop: for the API, for the pages, or for an app that is not his. He tries his luck straight after.
func (h *heist) ownerStepsUp() {
	o := &h.owner
	if o.laptop.SessionID == "" || h.intruder.hasEnough || h.blocked {
		return
	}
	h.w.advance(30 * time.Second)
	if o.browser == nil {
		if !h.w.now().Before(Claims(o.laptop.Access).ExpiresAt.Time) {
			h.ownerUsesHerLaptop()
		}
		h.tell("she steps up", h.on().TryStepUp(o.laptop, h.herProof()).Outcome())
		if h.oneIn(2) {
			h.ownerRefreshesInHisShadow()
		}
	} else if b := h.herBrowser().Open(pick(h, "/confirm", h.apps.bank.Authorize("prompt", "login"))); b.At.Path == "/confirm" {
		h.tell("she steps up, for an app:", b.At.RawQuery != "")
		switch {
		case o.passkey != nil:
			b.Submit("/confirm/passkey", "value", credentialIn(b.Assertion(o.passkey)))
		case o.app != nil:
			b.Follow("Use my authenticator app").Type(o.app.Code(h.w.now()))
		default:
			b.Follow("Get a code by SMS").Type(codeSentBy(b.Client, o.number))
		}
	}
	h.w.advance(pick(h, 0, time.Minute))
	pick(h, h.intruderUsesAnApp, h.intruderUsesAnApp, h.intruderUsesThePages, h.intruderMoves)()
}

// ownerRefreshesInHisShadow has him show his copy within the grace period.
func (h *heist) ownerRefreshesInHisShadow() {
	if answer := h.on().TryRefresh(h.owner.laptop); answer.Status == 200 {
		h.tell("she refreshes, and he straight after her")
		h.owner.laptop = answer.Device(h.owner.number)
		h.sheUsed(h.owner.laptop)
		h.refresh(h.intruder.holdings[0])
	}
}

func (h *heist) herProof() string {
	switch o := &h.owner; {
	case o.passkey != nil:
		return h.on().Assertion(o.passkey)
	case o.app != nil:
		return Object("totpCode", o.app.Code(h.w.now()))
	}
	return h.askForCode(h.number).Proof()
}

func (h *heist) ownerComesBy() { h.ownerComesBack() }

// ownerComesBack reports whether she is on a device that the account trusts.
func (h *heist) ownerComesBack() bool {
	if h.intruder.hasEnough || h.blocked {
		return false
	}
	h.tell("she signs in on her phone")
	again := h.ownerSignsIn(h.owner.phone)
	h.must(h.owner.mayBeUnknown || again.Token == h.owner.phone.Token && !isOnProbation(again.Access), "her phone stays known")
	h.owner.phone = again
	h.wantHisOldTokensHarmless()
	return !h.intruder.hasEnough && !isOnProbation(again.Access)
}

func (h *heist) wantHisOldTokensHarmless() {
	for _, d := range h.intruder.holdings {
		if d.ended && d.hasTokens() {
			h.him().SignOut(d.Device, `{"allDevices": true}`)
		}
	}
	h.must(h.on().Do("GET", MePath+"/sessions", "", Bearer(h.owner.phone.Access)).Status == 200, "a revoked token ends no later session")
}

func (h *heist) ownerEndsHisDevices() {
	pick(h, h.ownerSignsOutEverywhere, h.ownerEndsEachOfHisSessions, h.ownerEndsHisSessionsFromANewDevice, h.ownerSaysItWasNotHer)()
}

func (h *heist) ownerSignsOutEverywhere() {
	if h.ownerComesBack() {
		h.tell("she signs out everywhere")
		h.on().SignOut(h.owner.phone, `{"allDevices": true}`).Want(204)
		h.wantHimOut()
	}
}

func (h *heist) ownerEndsEachOfHisSessions() {
	if h.ownerComesBack() {
		h.endHisSessionsFrom(h.owner.phone)
		clear(h.intruder.filled)
	}
}

func (h *heist) ownerEndsHisSessionsFromANewDevice() {
	if !h.intruder.hasEnough && !h.blocked {
		h.tell("she signs in on a new device")
		h.endHisSessionsFrom(h.ownerSignsIn(Device{}))
	}
}

func (h *heist) endHisSessionsFrom(hers Device) {
	h.tell("she ends each of his sessions")
	for _, d := range h.intruder.holdings {
		h.on().Do("DELETE", MePath+"/sessions/"+d.SessionID, "", Bearer(hers.Access)).Want(204)
	}
	h.wantHisSessionsEnded()
}

// ownerSaysItWasNotHer presses that button on the first sign-in of one of his devices.
func (h *heist) ownerSaysItWasNotHer() {
	if len(h.intruder.devices) == 0 || !h.ownerComesBack() {
		return
	}
	device := pick(h, h.intruder.devices...)
	its := slices.DeleteFunc(slices.Clone(h.intruder.holdings), func(d *holding) bool { return d.device != device })
	h.tell("she says that a sign-in was not hers")
	h.ownerSignsInOnThePages(h.owner.phone).Submit("/account/devices/end", "session", its[0].SessionID, "intruder", "1").Says("Secure your")
	for _, d := range its {
		h.wantEnded(d)
	}
	if device.thrownOut = true; device.provedHerSecret && len(h.intruder.secrets) == 1 {
		for field, text := range h.intruder.secrets {
			h.must(h.him().Confirm(Object("phoneNumber", h.number, field, text)).Status == 400,
				"what a disowned device showed stops working")
		}
	}
}

// ownerTurnsStrongSignInOn is also her way to be rid of an intruder who has added a passkey.
func (h *heist) ownerTurnsStrongSignInOn() {
	o := &h.owner
	if o.passkey == nil || !h.oneIn(3) {
		return
	}
	answer := h.on().TryPasskey(o.passkey, o.phone.Known())
	if h.tell("she signs in by passkey, to turn strong sign-in on", answer.Outcome()); answer.Status != 200 {
		return
	}
	o.phone = answer.Device(o.number)
	o.phone.Token, _, _ = strings.Cut(o.phone.Token, ".")
	h.on().Set(o.phone, "strong-sign-in", `{"enabled": true}`).Want(200)
	h.wantHimOut()
	h.wantHisPasskeysGone()
	h.must(!h.account().HasTOTP, "only what she proved or named stays")
	h.adminGivesItBack()
}

func (h *heist) wantHisPasskeysGone() {
	for _, key := range h.intruder.passkeys {
		h.must(h.on().TryPasskey(key).Outcome() == "IDENTITY_SIGN_IN_FAILED", "his passkey is gone")
	}
}

func (h *heist) ownerTriesHerNumber() {
	o := &h.owner
	if h.number != o.number && h.w.now().Sub(o.lostNumberAt) < quarantine {
		h.tell("she tries her number")
		h.must(h.on().Confirm(h.askForCode(o.number).Form()).Status != 200, "her former number opens no new account")
	}
	h.must(slices.ContainsFunc(h.w.search(o.number), func(p Profile) bool { return p.ID == o.phone.UserID }),
		"staff find her by her number")
}
