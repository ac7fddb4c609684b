package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

const (
	nativeRedirect  = "com.example.native:/done"
	forwardAuthPath = "/api/internal/v1/forward-auth"
)

// scopedApp asks for openid and for its scope.
type scopedApp struct {
	RelyingParty
	scope          string
	passesGateways bool
}

type apps struct {
	// The first two are public, so their names are all that the intruder needs to pass for them. He never holds the bank's secret.
	pocket, native, bank *scopedApp
	payer                payer
	withScope            func(string) *scopedApp
}

// registerApps gives each story its own, so that it may remove one.
func (h *heist) registerApps() {
	add := func(name, scope string, powers clients.Powers) *scopedApp {
		name = fmt.Sprint(name, "-", len(h.robbed))
		return &scopedApp{h.w.addApp(name, powers), scope, slices.Contains(powers.Audiences, "pin")}
	}
	h.apps = apps{
		pocket: add("pocket", "account", clients.Powers{Public: true, Scopes: []clients.Scope{"account"}, Audiences: []string{"pin"}}),
		native: add("native", "openid", clients.Powers{Public: true, RedirectURIs: []string{nativeRedirect}}),
		bank:   add("bank", "openid", clients.Powers{}),
		payer:  h.w.addPayer(fmt.Sprint("payer-", len(h.robbed))),
		withScope: func(scope string) *scopedApp {
			return add("shop", scope, map[string]clients.Powers{
				"account":     {Scopes: []clients.Scope{"account"}},
				"orders:read": {Scopes: []clients.Scope{"orders:read"}, Audiences: []string{"orders"}},
			}[scope])
		},
	}
}

// signInTo asks for more scopes than the app may have. It returns nil unless a browser gets a code without a page.
func (h *heist) signInTo(a *scopedApp, b *Browser, d holding) *holding {
	greed := "openid admin orders:write " + a.scope
	if !d.isHers() || h.oneIn(2) {
		greed += " account"
	}
	code := b.Open(a.Authorize("scope", greed, "prompt", "none")).Answer("code")
	if h.tell("he signs in to", a.ID, b.Answer("error")); code == "" {
		return nil
	}
	h.must(!d.ended, "a browser that was signed out gets no code")
	h.must(b.TryRedeem(a.RelyingParty, code, "code_verifier", pick(h, "", "a guess")).Status == 400, "a code is no use to who only sees it")
	got := h.hold(&holding{app: a, device: d.device, address: d.address, polls: h.oneIn(2)})
	h.take(got, b.TryRedeem(a.RelyingParty, code).AppSession().Device)
	return got
}

// ownerSignsInTo lets in an app that is his, or that he has broken into. It runs in her network.
func (h *heist) ownerSignsInTo(a *scopedApp) {
	h.owner.hisApp = a
	h.signInTo(a, h.herBrowser(), holding{})
}

func (h *heist) intruderSignsInToAnApp() {
	if kind := h.hisProof(); kind != "" {
		if d := h.signInOnPage(kind); d != nil {
			h.signInTo(h.apps.pocket, d.browser, *d)
			d.spareCode = d.browser.Open(h.apps.pocket.Authorize()).Answer("code")
		}
	}
}

func (h *heist) intruderUsesAnApp() {
	switch d := h.pickHolding((*holding).isBrowser); {
	case h.oneIn(5):
		h.anAppClaimsAnothersScheme()
	case d != nil && h.oneIn(20):
		h.loopSignIns(d)
	case d != nil:
		h.as(d)
		h.signInTo(h.apps.pocket, d.browser, *d)
	case h.owner.hisApp != nil: // it sends her browser round again
		h.signInTo(h.owner.hisApp, h.herBrowser(), holding{})
	}
}

// anAppClaimsAnothersScheme opens her browser. It may first have taken the same steps in a browser of its own.
func (h *heist) anAppClaimsAnothersScheme() {
	if h.owner.browser == nil {
		return
	}
	path := h.apps.native.Authorize("redirect_uri", nativeRedirect, "prompt", pick(h, "", "none"))
	if h.oneIn(2) {
		own := h.him().NewBrowser().Open(h.apps.native.Authorize("redirect_uri", nativeRedirect))
		path = "/sign-in/continue?" + own.Type(own.AskForSMS(NewPhone())).At.RawQuery
	}
	h.tell("an app on her device claims another's scheme")
	h.must(h.herBrowser().Open(path).Answer("code") == "", "an app that anyone can pass for gets no code without a tap")
}

func (h *heist) loopSignIns(d *holding) {
	const bound = 30
	h.tell("he signs in to an app over and over")
	c, pocket := h.as(d), h.apps.pocket.RelyingParty
	for n := 1; c.TryRedeem(pocket, d.browser.Open(pocket.Authorize("prompt", "none")).Answer("code")).Status == 200; n++ {
		h.must(n <= bound, "one device's sign-ins to apps are bounded")
	}
	h.pass(proofIsOld)
}

func (h *heist) passGateways(d *holding, _ route) {
	may := !d.ended && (d.app == nil || d.app.passesGateways)
	forwarded := h.as(d).Do("GET", forwardAuthPath, "", Bearer(d.Access))
	h.tell("he calls through a gateway", forwarded.Outcome())
	introspected := h.on().Do("POST", "/oauth/introspect", "token="+d.Access, FormType,
		Basic(clients.AdminSystem, h.w.AdminSecret)).Want(200)
	h.must(may || forwarded.Status == 401 && !As[struct{ Active bool }](introspected).Active,
		"a token passes only the gateways that it is for")
	if claims := Claims(d.Access); forwarded.Status == 200 {
		told := []string{forwarded.Header.Get("X-Client-Id"), forwarded.Header.Get("X-Scope"), forwarded.Header.Get("X-Probation")}
		h.must(slices.Equal(told, []string{claims.ClientID, claims.Scope, fmt.Sprint(claims.Probation)}),
			"a gateway passes on the app, the scope and probation", told)
	}
}

func (h *heist) readUserinfo(d *holding, r route) {
	method, path := h.at(r, "")
	answer := h.as(d).Do(method, path, "", Bearer(d.Access))
	h.tell("he reads userinfo", answer.Outcome())
	for scope, claim := range map[string]string{"profile": `"name"`, "phone": `"phone_number"`, "email": `"email"`} {
		h.must(!strings.Contains(string(answer.Body), claim) || !d.ended && d.app != nil && d.app.scope == scope,
			"userinfo gives only what the scope covers", claim)
	}
}

// askForMore shows a refresh token with a wider scope, for another service, or as another app. And it asks for a machine's token.
func (h *heist) askForMore(d *holding, _ route) {
	c, as, more := h.as(d), h.apps.native, []string(nil)
	if d.app != nil && h.oneIn(2) {
		as, more = d.app, pick(h, []string{"scope", "openid profile phone account"}, []string{"resource", "payments"})
	}
	answer := c.TryAppRefresh(as.RelyingParty, d.Device, more...)
	h.tell("he refreshes as", as.ID, more, answer.Outcome())
	h.must(answer.Status >= 400, "a refresh token gives no more than it was given for", more)
	h.must(c.AsApp(h.apps.pocket.RelyingParty, "/oauth/token", "grant_type", "client_credentials").Status >= 400,
		"a public app gets no machine's token")
}

func (h *heist) revokeAsAnotherApp(d *holding, _ route) {
	worked := h.refresh(d)
	h.tell("he revokes as another app", h.as(d).AsApp(h.apps.native.RelyingParty, "/oauth/revoke", "token", d.Access).Outcome())
	h.must(h.refresh(d) == worked, "an app ends only its own sessions")
}

// adminRemovesHisApp is followed by a new app of the same name, which has no secret.
func (h *heist) adminRemovesHisApp() {
	removed := h.apps.pocket
	if h.owner.hisApp != nil {
		removed = h.owner.hisApp
	}
	h.tell("an admin removes", removed.ID, "and adds the name again")
	h.w.removeClient(removed.ID)
	h.w.advance(time.Second)
	*removed = scopedApp{RelyingParty: h.w.addApp(removed.ID, clients.Powers{Public: true}), scope: "openid"}
	for _, d := range h.intruder.holdings {
		if d.app == removed {
			h.wantEnded(d)
		}
	}
}
