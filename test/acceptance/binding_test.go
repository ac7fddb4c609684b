package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	apihttp "pin.internal/identity/internal/http"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

func (w *world) newKey() *Signer {
	key := NewKey()
	key.Now, key.Base = w.now, w.config.Tokens.Issuer
	return key
}

func dpop(proof string) Header { return Header{Name: "DPoP", Value: proof} }

func bound(token string) Header { return Header{Name: "Authorization", Value: "DPoP " + token} }

func keyOf(token string) string { return string(Claims(token).Binding.Key) }

// copiesShown lists what the timeline says of an account's tokens that came without their key.
func (w *world) copiesShown(userID string) (all []string) {
	for _, e := range List[wire.Entry](w.Client, "/ledger/users/"+userID+"/timeline?") {
		if e.Type == "ShownWithoutKeyEvent" {
			all = append(all, strings.Fields(e.Summary)[2]+" "+e.Origin.IPAddress)
		}
	}
	return all
}

func TestABoundDevicesTokensWorkOnlyWithItsKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	key := w.newKey()
	her, thief := w.Holding(key), w.From("203.0.113.9")
	d := her.NewUser()
	her.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	stepped := her.TryStepUp(d, Object("pinCode", pin))
	Equal(t, "the keys", []string{keyOf(d.Access), keyOf(stepped.Device("").Access)}, []string{key.Thumbprint(), key.Thumbprint()})
	Equal(t, "the type", As[Tokens](stepped).AccessToken.Type, "DPoP")

	for _, him := range []*Client{thief, thief.Holding(w.newKey())} {
		for _, path := range []string{MePath, "/oauth/userinfo", forwardAuthPath} {
			challenge := him.Do("GET", path, "", Bearer(d.Access)).Want(401).Header.Get("WWW-Authenticate")
			Equal(t, "the challenge at "+path, strings.HasPrefix(challenge, `DPoP error="invalid_token"`), true)
		}
		him.Do("POST", "/oauth/userinfo", "access_token="+d.Access, FormType).Want(401)
		him.SignOut(d, `{"allDevices": true}`).Want(401)
		him.WantSignedOut(d)
		Equal(t, "the cookie is left for a sign-out", him.Do("POST", RefreshPath, "", Cookie(d.Refresh)).Header.Get("Set-Cookie"), "")
		Equal(t, "he is on probation", isOnProbation(him.TryPin(d.Phone, pin, d.Known()).Device("").Access), true)
	}
	Equal(t, "the record", w.copiesShown(d.UserID), []string{"access 203.0.113.9", "refresh 203.0.113.9", "device 203.0.113.9"})
	w.wantMetrics(`identity_tokens_without_key_total{token="refresh"} 4`, `identity_dpop_refusals_total{reason="without_key"} 10`)

	introspected := As[struct {
		Type string `json:"token_type"`
		Cnf  accesstoken.Binding
	}](w.Do("POST", "/oauth/introspect", "token="+d.Access, FormType, Basic(clients.AdminSystem, w.AdminSecret)))
	Equal(t, "introspection", introspected.Type+" "+string(introspected.Cnf.Key), "DPoP "+key.Thumbprint())

	again := her.TryPin(d.Phone, pin, her.Refresh(d).Known(), d.Known()).Device(d.Phone)
	Equal(t, "her device is still known", again.Token == d.Token && !isOnProbation(again.Access), true)
	thief.SignOut(again, "").Want(204)
	her.WantSignedOut(again)
}

func TestWithoutAProofNothingSpeaksOfKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	refreshed := w.TryRefresh(d)
	Equal(t, "the type", As[Tokens](refreshed).AccessToken.Type+keyOf(d.Access)+refreshed.Header.Get("DPoP-Nonce"), "JwtToken")
	Equal(t, "the list", strings.Contains(w.Do("GET", MePath+"/sessions", "", Bearer(d.Access)).Want(200).String(), "bound"), false)
	w.Holding(w.newKey()).Do("GET", MePath, "", bound(d.Access)).Want(401)
}

func TestOnlyASignInBindsASessionAndItsDevice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key, d := w.newKey(), w.userWithSecrets()
	stolen := w.Holding(key).Refresh(d)
	Equal(t, "the access token is bound", keyOf(stolen.Access), key.Thumbprint())
	w.advance(time.Minute)
	w.WantSignedOut(d)
	w.Holding(key).WantSignedOut(stolen)

	d = w.userWithSecrets()
	Equal(t, "a known device stays so as it gets a key", w.Holding(key).TryPin(d.Phone, pin, d.Known()).Device("").Token, d.Token)
	w.restart()
	Equal(t, "and needs that from then on", isOnProbation(w.TryPin(d.Phone, pin, d.Known()).Device("").Access), true)
}

func TestNeitherAnOldTokenNorAThiefsFloodCostsABoundDeviceItsSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy, func(w *world) { w.config.Limits.Refresh.Count, w.config.Limits.Refresh.Period = 10, day })
	her := w.Holding(w.newKey())
	first := her.NewUser()
	latest := first
	for range 7 {
		w.advance(time.Minute)
		latest = her.Refresh(latest)
	}
	for i := range 40 {
		w.From(fmt.Sprintf("203.0.%d.9", i)).WantSignedOut(first, latest)
	}
	Equal(t, "the record is bounded", len(w.copiesShown(first.UserID)), 30)
	Equal(t, "her old token, from elsewhere", her.From("198.51.100.1").Refresh(first).SessionID, latest.SessionID)
	her.Refresh(latest)

	w.Do("POST", SignOutPath, "", Cookie(first.Refresh)).Want(401)
	her.WantSignedOut(latest)
	Equal(t, "why it ended", w.Sessions(first.UserID, "status=Revoked")[0].RevokedReason, "UserLogout")
}

func TestACopiedTokenDoesNotPassForAUseOfHerTrustedDevice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	her, him, shop := w.Holding(w.newKey()), w.Holding(w.newKey()), w.addApp("shop", clients.Powers{Public: true})
	old := her.NewUser()
	lost, unbound := her.Refresh(old), w.SignIn(old.Phone)
	w.endProbation(unbound).Want(200)
	boundLater := her.Refresh(unbound)
	next := w.SignIn(old.Phone)
	timeStillEndsIt := func() bool {
		return As[wire.Profile](w.Do("GET", MePath, "", Bearer(next.Access)).Want(200)).Probation.Until != nil
	}
	browser := w.NewBrowser()
	browser.Cookies["pin_session"] = lost.Refresh
	for name, show := range map[string]func(){
		"a refresh": func() { w.TryRefresh(lost) }, "an app's": func() { him.TryAppRefresh(shop, lost) },
		"another key": func() { him.TryRefresh(lost) },
		"two cookies": func() { w.Do("POST", RefreshPath, "", Cookie(old.Refresh, lost.Refresh)) },
		"the pages":   func() { browser.Open("/account") }, "introspection": func() { w.introspect(lost.Access) },
		"an unbound session's bound token": func() { w.introspect(boundLater.Access) },
		"its refresh token, as an app's":   func() { w.TryAppRefresh(shop, boundLater) },
		"another app's revocation":         func() { w.AsApp(shop, "/oauth/revoke", "token", lost.Access) },
	} {
		show()
		Equal(t, "after "+name, timeStillEndsIt(), true)
	}
	her.Me(lost)
	Equal(t, "after a read with her key", timeStillEndsIt(), false)
	next = w.SignIn(old.Phone)
	Equal(t, "for another device", timeStillEndsIt(), true)
	her.Refresh(old)
	Equal(t, "after a retry with her key", timeStillEndsIt(), false)
}

func TestASecondFactorMustComeWithTheKeyOfTheFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	codes := w.AddApp(d, w.now()).RecoveryCodes
	her := w.Holding(w.newKey())
	due := her.TryPin(d.Phone, pin).SecondFactorToken()
	for _, him := range []*Client{w.Client, w.Holding(w.newKey())} {
		him.TrySecondFactor(due, "recoveryCode", codes[0]).WantProblem(400, "IDENTITY_CONFIRMATION_EXPIRED")
	}
	Equal(t, "it is bound", keyOf(her.TrySecondFactor(due, "recoveryCode", codes[0]).Device("").Access) != "", true)
}

func TestAWrongClockGetsANonceThatEveryReplicaTakesAndLosesNoCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key, other := w.newKey(), w.addReplica()
	key.Now = func() time.Time { return w.now().Add(-time.Hour) }
	code := w.RequestCode(NewPhone())
	refused := w.Holding(key).Confirm(code.Form())
	refused.WantProblem(401, "IDENTITY_DPOP_NONCE_REQUIRED")
	nonce := Claim("nonce", refused.Header.Get("DPoP-Nonce"))
	d := other.Confirm(code.Form(), dpop(key.Proof("POST", issuer+ConfirmSignInPath, "", nonce))).Device("")

	proof := dpop(key.Proof("GET", issuer+MePath, d.Access, nonce))
	w.Do("GET", MePath, "", bound(d.Access), proof).Want(200)
	w.Do("GET", MePath, "", bound(d.Access), proof).WantProblem(401, "IDENTITY_DPOP_INVALID")
	w.advance(time.Minute)
	other.Do("GET", MePath, "", bound(d.Access), proof).WantProblem(401, "IDENTITY_DPOP_NONCE_REQUIRED")

	origin := Header{Name: "Origin", Value: "https://app.test"}
	atToken := w.Holding(key).Do("POST", "/oauth/token", "grant_type=refresh_token", FormType, origin).Want(400)
	Equal(t, "the token endpoint's error", As[OAuthAnswer](atToken).Error, "use_dpop_nonce")
	Equal(t, "a page can read the nonce", strings.Contains(atToken.Header.Get("Access-Control-Expose-Headers"), "Dpop-Nonce"), true)
	atUserinfo := w.Holding(key).Do("GET", "/oauth/userinfo", "", Bearer(d.Access)).Want(401)
	Equal(t, "userinfo's", strings.HasPrefix(atUserinfo.Header.Get("WWW-Authenticate"), `DPoP error="use_dpop_nonce"`), true)
	Equal(t, "none of this is taken for a theft", w.copiesShown(d.UserID), nil)
}

func TestAProofNamesAPublicAddressOfTheServiceOrTheRequestBehindAProxy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) {
		w.config.Tokens.Issuer, w.config.CORSOrigins = issuer+"/id", []apihttp.Origin{"https://app.test"}
	})
	key := w.newKey()
	d := w.Holding(key).NewUser()
	for base, want := range map[string]int{
		issuer + "/id": 200, "https://app.test/id": 200, issuer: 401, w.URL: 401, "https://evil.test": 401,
	} {
		w.Do("GET", MePath, "", bound(d.Access), dpop(key.Proof("GET", base+MePath, d.Access))).Want(want)
	}

	proxied := func(method, named string) *Response {
		return w.Do("GET", forwardAuthPath, "", bound(d.Access), dpop(key.Proof(method, named, d.Access)),
			Header{Name: "X-Forwarded-Method", Value: "POST"}, Header{Name: "X-Forwarded-Host", Value: "bank.test"},
			Header{Name: "X-Forwarded-Uri", Value: "/orders?page=2"})
	}
	proxied("POST", "https://bank.test/orders").Want(200)
	proxied("GET", "https://bank.test/orders").Want(401)
	proxied("POST", "https://bank.test/withdrawals").Want(401)
	proxied("POST", "https://shop.test/orders").Want(401)
	both := dpop(key.Proof("GET", issuer+"/id"+MePath, d.Access)) // a proxy asks, and then passes the request on to the service
	for _, path := range []string{forwardAuthPath + "/id" + MePath, MePath} {
		w.Do("GET", path, "", bound(d.Access), both, Header{Name: "X-Forwarded-Host", Value: "identity.test"}).Want(200)
	}
	w.Do("PUT", forwardAuthPath+"/orders", "", bound(d.Access), dpop(key.Proof("PUT", w.URL+"/orders", d.Access))).Want(200)
}

func TestTheMiddlewareWantsTheKeyAndReportsACopy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	key := w.newKey()
	d := w.Holding(key).NewUser()
	call := func(g *gateway.Gateway, headers ...Header) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequest(http.MethodGet, "/v1/orders?page=2", nil), httptest.NewRecorder()
		for _, h := range headers {
			request.Header.Set(h.Name, h.Value)
		}
		route := g.Require(gateway.Requirement{}, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			who, _ := gateway.FromContext(r.Context())
			Equal(t, "it is said to be bound", who.Bound, true)
		}))
		http.StripPrefix("/v1", g.Middleware(route)).ServeHTTP(answer, request)
		return answer
	}
	proof := func(url string, edits ...Edit) Header { return dpop(key.Proof("GET", url, d.Access, edits...)) }
	const direct, public = "https://example.com/v1/orders", "https://bank.test/api/v1/orders"

	g := w.startGateway(w.replica)
	once, late := proof(direct), Claim("iat", 1)
	Equal(t, "with a proof, and with it again",
		[]int{call(g, bound(d.Access), once).Code, call(g, bound(d.Access), once).Code}, []int{200, 401})
	nonce := call(g, bound(d.Access), proof(direct, late)).Header().Get("DPoP-Nonce")
	Equal(t, "with a wrong clock", call(g, bound(d.Access), proof(direct, late, Claim("nonce", nonce))).Code, 200)
	Equal(t, "for another host", call(g, bound(d.Access), proof(public), Header{Name: "X-Forwarded-Host", Value: "bank.test"}).Code, 401)
	_, err := g.Verify(t.Context(), d.Access)
	WantError(t, err, gateway.ErrInvalid)

	g = w.startGateway(w.replica, func(c *gateway.Config) { c.PublicURL = "https://bank.test/api" })
	Equal(t, "behind a proxy",
		[]int{call(g, bound(d.Access), proof(public)).Code, call(g, bound(d.Access), proof(direct)).Code}, []int{200, 401})
	Equal(t, "as a bearer token", call(g, Bearer(d.Access)).Code, 401)
	Eventually(t, "the copy is on record", func() bool { return w.copiesShown(d.UserID) != nil })
	Equal(t, "the record", w.copiesShown(d.UserID), []string{"access 192.0.2.1"})
}

func TestCopiedTokensMakeAFindingAndAnErasureLeavesNoKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t, watched)
	key := w.newKey()
	var d Device
	for i := range 5 {
		w.wantFindings("before the fifth")
		d = w.From(fmt.Sprintf("198.18.%d.1", i)).Holding(key).NewUser()
		w.From("203.0.113.9").Holding(w.newKey()).WantSignedOut(d)
	}
	w.wantFindings("five", "Open CopiedTokens 203.0.113.9 5")
	Equal(t, "a key is stored in the clear", strings.Contains(w.everythingStored(), key.Thumbprint()), false)
	w.erase(d.UserID)
	w.From("198.51.100.1").Do("GET", MePath, "", Bearer(d.Access)).Want(401)
	Equal(t, "an erased account takes no more", len(w.copiesShown(d.UserID)), 1)
}

func TestEveryListOfDevicesSaysWhichAreBound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	her := w.Holding(w.newKey())
	plain := w.NewUser()
	her.Refresh(her.SignIn(plain.Phone))
	const flag, user = `"bound":true`, "/users/"
	count := func(answer *Response, text string) int { return strings.Count(answer.Want(200).String(), text) }
	Equal(t, "her own", count(w.Do("GET", MePath+"/sessions", "", Bearer(plain.Access)), flag), 1)
	Equal(t, "the admin's, with the rotated session", count(w.Admin("GET", user+plain.UserID+"/sessions", ""), flag), 2)
	now := url.QueryEscape(w.now().Format(time.RFC3339))
	Equal(t, "the state", count(w.Admin("GET", "/ledger"+user+plain.UserID+"/state?at="+now, ""), flag), 1)
	Equal(t, "the report", count(w.Admin("GET", "/ledger"+user+plain.UserID+"/report", ""), ">Bound to a key<"), 1)

	shop, b := w.addApp("shop", clients.Powers{}), w.browserOf(plain.Phone)
	her.TryRedeem(shop, b.Open(shop.Authorize()).Answer("code")).Want(200)
	Equal(t, "the page, for a device and an app", strings.Count(b.Open("/account").Text(), "Copy-protected"), 2)
}

func TestAnAppsTokensAndAMachinesAreBoundToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key, b := w.newKey(), w.browserOf(NewPhone())
	her, him := w.Holding(key), w.Holding(w.newKey())
	for _, powers := range []clients.Powers{{Public: true}, {}} {
		app := w.addApp("app-"+uuid.NewString(), powers)
		code := b.Open(app.Authorize("dpop_jkt", key.Thumbprint())).Answer("code")
		for _, thief := range []*Client{w.Client, him} {
			Equal(t, "the code without its key", As[OAuthAnswer](thief.TryRedeem(app, code)).Error, "invalid_grant")
		}
		answer := her.TryRedeem(app, code)
		session := answer.AppSession()
		Equal(t, "the type, and the ID token's key", As[OAuthAnswer](answer).Type+keyOf(session.IDToken), "DPoP")
		for _, thief := range []*Client{w.Client, him} {
			Equal(t, "the refresh token without it", As[OAuthAnswer](thief.TryAppRefresh(app, session.Device)).Error, "invalid_grant")
		}
		session = her.TryAppRefresh(app, session.Device).AppSession()
		her.Do("GET", "/oauth/userinfo", "", Bearer(session.Access)).Want(200)
		w.AsApp(app, "/oauth/revoke", "token", session.Access).Want(200)
		her.TryAppRefresh(app, session.Device).Want(400)
	}

	key.Base = "" // a machine may name the address that it calls
	machine := her.MachineToken(clients.AdminSystem, w.AdminSecret)
	her.Admin("GET", "/users", "", Bearer(machine)).Want(200)
	w.Admin("GET", "/users", "", Bearer(machine)).Want(401)
	him.Admin("GET", "/users", "", Bearer(machine)).Want(401)
}
