package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

var broker = clients.Powers{
	Scopes: []clients.Scope{clients.Account, "orders:read", "orders:write"}, Audiences: []string{"pin", "orders", "reports"},
}

func reachOf(s AppSession) string {
	claims := Claims(s.Access)
	return claims.Scope + " for " + strings.Join(claims.Audience, " ")
}

func (w *world) updateClient(name string, change func(*clients.Powers)) {
	_, err := w.stores.Clients.Update(w.t.Context(), name, change)
	NoError(w.t, err)
	w.advance(clients.Memory)
}

func TestByDefaultAnAppsTokenOpensOnlyUserinfo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	shop, d := w.addApp("shop", clients.Powers{}), w.NewUser()
	s := w.NewBrowser().Open(shop.Authorize("scope", "openid account admin orders:read")).SignIn(d.Phone).Redeem(shop)
	Equal(t, "its reach", reachOf(s), "openid for "+issuer)
	w.Do("GET", "/oauth/userinfo", "", Bearer(s.Access)).Want(200)
	w.Do("GET", forwardAuthPath, "", Bearer(s.Access)).Want(401)
	for _, refused := range []*Response{
		w.Do("GET", MePath+"/export", "", Bearer(s.Access)), w.TryStepUp(s.Device, Object("pinCode", pin)),
		w.SignOut(s.Device, `{"allDevices": true}`),
	} {
		refused.WantProblem(403, "FORBIDDEN")
		Equal(t, "the challenge", refused.Header.Get("WWW-Authenticate"), `Bearer error="insufficient_scope", scope="account"`)
	}
	w.SignOut(s.Device, "").Want(204)
	w.wantAppSignedOut(shop, s)
	w.Refresh(d)
}

func TestAnAppsTokenHoldsWhatItAskedForAndIsRegisteredWith(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	app := w.addApp("broker", broker)
	asks := app.Authorize("scope", "openid account orders:read payments:write")
	b := w.NewBrowser().Open(asks).SignIn(NewPhone())
	whole := b.Redeem(app)
	Equal(t, "the whole", reachOf(whole), "openid account orders:read for pin orders reports")
	w.Set(whole.Device, "pin-code", Object("pinCode", pin)).Want(204)
	passed := w.Do("GET", forwardAuthPath, "", Bearer(whole.Access)).Want(200).Header
	Equal(t, "what a proxy is told", []string{passed.Get("X-Client-Id"), passed.Get("X-Scope"), passed.Get("X-Probation")},
		[]string{"broker", "openid account orders:read", "false"})

	narrow := b.Open(asks + "&resource=orders&resource=reports").Redeem(app)
	Equal(t, "for two resources", reachOf(narrow), "openid orders:read for orders reports")
	narrow = w.TryAppRefresh(app, narrow.Device, "resource", "orders", "scope", "orders:read").AppSession()
	Equal(t, "narrowed by a refresh", reachOf(narrow), "orders:read for orders")
	Equal(t, "beyond the grant", []string{
		As[OAuthAnswer](w.TryAppRefresh(app, narrow.Device, "resource", "pin")).Error,
		As[OAuthAnswer](w.TryAppRefresh(app, narrow.Device, "scope", "orders:write")).Error,
		As[OAuthAnswer](w.TryRedeem(app, b.Open(asks+"&resource=orders").Answer("code"), "resource", "reports")).Error,
		As[OAuthAnswer](w.TryAppRefresh(app, narrow.Device, "scope", "bogus")).Error,
		b.Open(asks + "&resource=payments").Answer("error"),
		As[OAuthAnswer](w.AsApp(app, "/oauth/token", "grant_type", "client_credentials", "scope", "orders:read")).Error,
	}, []string{"invalid_target", "invalid_scope", "invalid_target", "invalid_scope", "invalid_target", "invalid_scope"})

	forItself := b.Open(asks + "&resource=" + issuer).Redeem(app)
	Equal(t, "for this service alone", reachOf(forItself), "openid account orders:read for "+issuer)

	isActiveFor := func(audience string) bool {
		password, err := w.stores.Clients.Add(t.Context(), audience+"-service",
			clients.Powers{Scopes: []clients.Scope{clients.SessionsRead}, Audiences: []string{audience}})
		NoError(t, err)
		return As[struct{ Active bool }](w.AsApp(RelyingParty{ID: audience + "-service", Secret: password.Reveal()}, "/oauth/introspect",
			"token", narrow.Access).Want(200)).Active
	}
	Equal(t, "introspection", []bool{isActiveFor("orders"), isActiveFor("reports")}, []bool{true, false})
	Equal(t, "the next refresh", reachOf(w.TryAppRefresh(app, narrow.Device).AppSession()), "openid orders:read for orders reports")
}

func TestAnUpdateKeepsAnAppsSessionsAndTakesEffectOnThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	app := w.addApp("broker", clients.Powers{Scopes: []clients.Scope{clients.Account}})
	s := w.NewBrowser().Open(app.Authorize("scope", "openid account phone")).SignIn(NewPhone()).Redeem(app)
	w.Do("GET", MePath, "", Bearer(s.Access)).Want(200)
	w.updateClient(app.ID, func(p *clients.Powers) { p.Scopes, p.Audiences = nil, []string{"pin"} })
	w.Do("GET", MePath, "", Bearer(s.Access)).Want(403)
	s = w.TryAppRefresh(app, s.Device).AppSession()
	Equal(t, "the next token", reachOf(s), "openid phone for pin")
	w.updateClient(app.ID, func(p *clients.Powers) { p.Scopes, p.Audiences = []clients.Scope{"profile", clients.SessionsRead}, nil })
	w.updateClient(app.ID, func(p *clients.Powers) { p.SetScopes([]clients.Scope{clients.SessionsRead}) }) // it stays held to profile
	w.forwardAuth(s.Access).Want(401)
	Equal(t, "userinfo", As[map[string]string](w.Do("GET", "/oauth/userinfo", "", Bearer(s.Access)).Want(200)),
		map[string]string{"sub": s.UserID})
	Equal(t, "its own introspection", As[OAuthAnswer](w.AsApp(app, "/oauth/introspect", "token", s.Access).Want(200)).Scope, "openid")
}

func TestRemovingAnAppRevokesItsSessionsForGood(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	app, other := w.addApp("broker", broker), w.addApp("other", clients.Powers{})
	b := w.NewBrowser().Open(app.Authorize()).SignIn(NewPhone())
	s, inOther, unused := b.Redeem(app), b.Open(other.Authorize()).Redeem(other), b.Open(app.Authorize()).Answer("code")
	Equal(t, "sessions ended", w.removeClient(app.ID), 1)
	w.Do("GET", forwardAuthPath, "", Bearer(s.Access)).Want(401)
	type revocation struct{ SessionID, Comment string }
	Equal(t, "the ledger", List[revocation](w.Client, "/ledger/revocations?userId="+s.UserID),
		[]revocation{{s.SessionID, "The app was removed"}})

	w.advance(clients.Memory)
	namesake := w.addApp(app.ID, clients.Powers{Public: true})
	w.wantAppSignedOut(namesake, s)
	w.TryRedeem(namesake, unused).Want(400)
	w.TryAppRefresh(other, inOther.Device).Want(200)
}

func TestAStepUpIsOnlyForTheAppThatAskedForIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	bank, shop, d := w.addApp("bank", clients.Powers{}), w.addApp("shop", broker), w.userWithSecrets()
	b, signedInAt := w.NewBrowser().Open(shop.Authorize()).SignIn(d.Phone), w.now().Unix()
	earlier := b.Redeem(shop)
	w.advance(time.Hour)
	stepped := b.Open(bank.Authorize("prompt", "login")).Follow("Use my PIN").Type(pin).Redeem(bank)
	later := b.Open(shop.Authorize("scope", "account")).Redeem(shop)
	Equal(t, "auth_time", []int64{
		Claims(stepped.Access).AuthTime, Claims(later.Access).AuthTime,
		Claims(w.TryAppRefresh(shop, earlier.Device).AppSession().Access).AuthTime,
	}, []int64{w.now().Unix(), signedInAt, signedInAt})
	Equal(t, "another app that wants a fresh proof", b.Open(shop.Authorize("max_age", "60", "prompt", "none")).Answer("error"),
		"login_required")
	w.Set(later.Device, "two-factor", `{"enabled": true}`).WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")
	b.Open("/account/data").Says("Confirm that it is you")

	w.removeClient(bank.ID)
	namesake := w.addApp(bank.ID, clients.Powers{Public: true})
	Equal(t, "a later app of its name", b.Open(namesake.Authorize("max_age", "60", "prompt", "none")).Answer("error"), "login_required")
}

func TestAPublicAppThatAnyoneCanPassForGetsNoCodeWithoutATap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const loopback, withTLS = "http://127.0.0.1:5000/done", "https://localhost/done"
	app := w.addApp("native", clients.Powers{Public: true, RedirectURIs: []string{nativeRedirect, loopback, withTLS}})
	b := w.NewBrowser().Open(app.Authorize("redirect_uri", nativeRedirect)).SignIn(NewPhone())
	w.TryRedeem(app, b.Answer("code"), "redirect_uri", nativeRedirect).Want(200)
	for _, uri := range []string{nativeRedirect, loopback, withTLS} {
		Equal(t, "silently", b.Open(app.Authorize("redirect_uri", uri, "prompt", "none")).Answer("error"), "interaction_required")
		b.Open(app.Authorize("redirect_uri", uri)).Says("This app asks to sign in to it: native")
		b.Open("/sign-in/continue?" + b.At.RawQuery).Follow("Continue")
		w.TryRedeem(app, b.Answer("code"), "redirect_uri", uri).Want(200)
	}
	b.Open(app.Authorize("prompt", "none")).Redeem(app) // only its owner gets what is sent to a domain
}

func TestOneBrowsersSignInsToAppsAreBounded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	app, signIns := w.addApp("shop", clients.Powers{}), 0
	b := w.NewBrowser().Open(app.Authorize()).SignIn(NewPhone())
	for ; b.Answer("code") != "" && signIns < 100; signIns++ {
		b.Redeem(app)
		b.Open(app.Authorize("prompt", "none"))
	}
	Equal(t, "where the loop ends", []any{signIns, b.Answer("error")}, []any{30, "temporarily_unavailable"})
	b.Open(app.Authorize()).Last.Want(429)
	w.advance(20 * time.Second)
	b.Open(app.Authorize()).Redeem(app)
}

func TestResourceNarrowsAMachinesToken(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	password, err := w.stores.Clients.Add(t.Context(), "billing",
		clients.Powers{Scopes: []clients.Scope{"orders:read"}, Audiences: []string{"orders", "reports"}})
	NoError(t, err)
	ask := func(resource string) OAuthAnswer {
		return As[OAuthAnswer](w.AsApp(RelyingParty{ID: "billing", Secret: password.Reveal()}, "/oauth/token",
			"grant_type", "client_credentials", "resource", resource))
	}
	Equal(t, "the answers", append(Claims(ask("orders").Access).Audience, ask("payments").Error), []string{"orders", "invalid_target"})
	w.AsApp(RelyingParty{ID: clients.AdminSystem, Secret: w.AdminSecret}, "/oauth/token", "grant_type", "client_credentials",
		"resource", "orders").Want(400)
}

func TestRevokingAnAppsEndedSessionWithItsRotationEndsItsBrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, d := w.addApp("shop", broker), w.NewUser()
	b := w.NewBrowser().Open(shop.Authorize()).SignIn(d.Phone)
	ended := b.Redeem(shop)
	w.SignOut(ended.Device, "").Want(204)
	revoke := func(follow bool) int {
		body := fmt.Sprintf(`{"sessionId": %q, "followRotation": %t}`, ended.SessionID, follow)
		return len(w.Revoke(d.UserID, body).Result().RevokedSessionIDs)
	}
	Equal(t, "without it, with it, and again", []int{revoke(false), revoke(true), revoke(true)}, []int{0, 1, 0})
	Equal(t, "the browser", b.Open(shop.Authorize("prompt", "none")).Answer("error"), "login_required")
	w.Refresh(d)
}
