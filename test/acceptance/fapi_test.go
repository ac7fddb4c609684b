package acceptance

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func signedWith(assertion string, more ...string) []string {
	return append(more, "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer", "client_assertion", assertion)
}

func (w *world) addSigningApp(name string, fapi bool, keys ...*Signer) RelyingParty {
	powers := clients.Powers{FAPI: fapi, Scopes: []clients.Scope{clients.SessionsRead}}
	for _, key := range keys {
		powers.Keys = append(powers.Keys, key.Public())
	}
	return RelyingParty{ID: w.addApp(name, powers).ID}
}

// push sends what the app would put into the browser's query.
func push(c *Client, app RelyingParty, more ...string) *Response {
	_, query, _ := strings.Cut(app.Authorize(append(more, "client_secret", app.Secret)...), "?")
	return c.Do("POST", "/oauth/par", query, FormType)
}

func pushedPath(app RelyingParty, pushed *Response) string {
	uri := As[struct {
		URI string `json:"request_uri"`
	}](pushed.Want(201)).URI
	return "/oauth/authorize?client_id=" + app.ID + "&request_uri=" + url.QueryEscape(uri)
}

func askAsMachine(c *Client, as RelyingParty, assertion string) *Response {
	return c.AsApp(as, "/oauth/token", signedWith(assertion, "grant_type", "client_credentials")...)
}

func errorOf(answer *Response) string { return As[OAuthAnswer](answer).Error }

func TestAPushedRequestSignsOneBrowserInOnAnyReplicaAndCannotBeEdited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, other, phone := w.addApp("shop", clients.Powers{}), w.addApp("other", clients.Powers{}), NewPhone()
	path := pushedPath(shop, push(w.addReplica().Client, shop, "login_hint", phone, "ui_locales", "en"))
	Equal(t, "the number is stored in the clear", strings.Contains(w.everythingStored(), phone[1:]), false)
	const stale = "expired or is already used"
	w.NewBrowser().Open(strings.Replace(path, shop.ID, other.ID, 1)).Says(stale)

	slow, first := w.NewBrowser().Open(path), w.NewBrowser().Open(path+"&state=edited&scope=openid+phone")
	w.advance(10 * time.Minute)
	Equal(t, "the state", first.SignIn(phone).Answer("state"), "a state")
	Equal(t, "the scope", Claims(first.Redeem(shop).Access).Scope, "openid")
	first.Open("/sign-in/continue?" + slow.At.RawQuery).Redeem(shop) // as after a lost answer
	Equal(t, "a second browser", slow.SignIn(phone).Answer("error"), "invalid_request_uri")

	path = pushedPath(shop, push(w.Client, shop))
	first.Open(path).Redeem(shop)
	first.Open(path).Says(stale)

	path = pushedPath(shop, push(w.Client, shop))
	slow = w.NewBrowser().Open(path)
	w.advance(time.Minute)
	first.Open(path).Says(stale)
	w.advance(time.Hour)
	Equal(t, "after an hour", slow.SignIn(phone).Answer("error"), "invalid_request_uri")
	Equal(t, "she gives up", w.NewBrowser().Open(pushedPath(shop, push(w.Client, shop))).Follow("Cancel").Answer("error"), "access_denied")
}

func TestAPushIsCheckedAtOnceAndBindsItsCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, her := w.addApp("shop", clients.Powers{}), w.Holding(w.newKey())
	for want, faults := range map[string][][]string{
		"invalid_request": {
			{"redirect_uri", "https://evil.test/"}, {"request_uri", "urn:x"}, {"code_challenge_method", "plain"}, {"dpop_jkt", "short"},
			{"dpop_jkt", w.newKey().Thumbprint()}, {"login_hint", strings.Repeat("x", 17<<10)},
		},
		"unsupported_response_type": {{"response_type", "token"}}, "invalid_target": {{"resource", "payments"}},
		"invalid_client": {{"client_id", "nobody"}},
	} {
		for _, fault := range faults {
			Equal(t, fault[0], errorOf(push(her, shop, fault...)), want)
		}
	}
	code := w.browserOf(NewPhone()).Open(pushedPath(shop, push(her, shop))).Answer("code")
	Equal(t, "another key", errorOf(w.Holding(w.newKey()).TryRedeem(shop, code)), "invalid_grant")
	her.TryRedeem(shop, code).Want(200)
}

func TestAnAssertionWorksOnceAndOnlyAsItsClientMustSignIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key, legacy, other := w.newKey(), w.newKey(), w.addReplica()
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	NoError(t, err)
	legacy.Private, legacy.Algorithm = private, jose.RS256
	in := func(d time.Duration) int64 { return w.now().Add(d).Unix() }
	for _, app := range []RelyingParty{w.addSigningApp("lenient", false, key, legacy), w.addSigningApp("fapi", true, key, legacy)} {
		ask := func(on *replica, assertion string) string {
			return errorOf(askAsMachine(on.Holding(w.newKey()), app, assertion))
		}
		good := key.Assertion(app.ID, issuer, Claim("nbf", in(10*time.Second)))
		unlessFAPI := map[string]string{"fapi": "invalid_client"}[app.ID]
		Equal(t, "once, and again on another replica", []string{ask(w.replica, good), ask(other, good)}, []string{"", "invalid_client"})
		for _, lax := range []string{
			legacy.Assertion(app.ID, issuer), key.Assertion(app.ID, issuer+"/oauth/token"),
			key.Assertion(app.ID, "", Claim("aud", []string{issuer})),
		} {
			Equal(t, app.ID+" with a lax one", ask(w.replica, lax), unlessFAPI)
		}
		for name, edit := range map[string]Edit{
			"aud": Claim("aud", "https://other.test"), "no aud": Claim("aud", nil),
			"iss": Claim("iss", "other"), "no sub": Claim("sub", nil),
			"no jti": Claim("jti", nil), "no exp": Claim("exp", nil), "expired": Claim("exp", in(-time.Minute)),
			"endless": Claim("exp", in(2*time.Hour)), "early": Claim("nbf", in(61*time.Second)),
		} {
			Equal(t, name, ask(w.replica, key.Assertion(app.ID, issuer, edit)), "invalid_client")
		}
		Equal(t, "another key", ask(w.replica, w.newKey().Assertion(app.ID, issuer)), "invalid_client")
		Equal(t, "its name alone", ask(w.replica, ""), "invalid_client")
	}
}

func TestANeighboursWrongAssertionsDoNotLockAnAppOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Limits.Address.Count, w.config.Limits.Address.Period = 3, day })
	key := w.newKey()
	bank := w.addSigningApp("bank", false, key)
	for range 5 {
		push(w.Client, bank, signedWith(key.Assertion(bank.ID, issuer))...).Want(201)
		push(w.Client, bank, signedWith(w.newKey().Assertion(bank.ID, issuer))...).Want(401)
	}
}

func TestKeysTakeTheSecretsPlaceAndEachTakesItsTokensAlong(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	edge, old, next := RelyingParty{ID: "edge", Secret: w.addClient("edge", clients.SessionsRead)}, w.newKey(), w.newKey()
	works := func(token string) bool {
		return w.Do("GET", "/api/internal/v1/sessions/revoked", "", Bearer(token)).Status == 200
	}
	tokenBy := func(key *Signer) string {
		return As[OAuthAnswer](askAsMachine(w.Client, RelyingParty{}, key.Assertion("edge", issuer))).Access
	}
	bySecret := w.MachineToken(edge.ID, edge.Secret)
	w.updateClient("edge", func(p *clients.Powers) { p.Keys = clients.Keys{old.Public(), next.Public()} })
	byOld, byNext := tokenBy(old), tokenBy(next)
	Equal(t, "with two keys", []bool{works(bySecret), works(byOld), works(byNext)}, []bool{false, true, true})
	_, err := w.stores.Clients.Rotate(t.Context(), "edge", 0)
	WantError(t, err, clients.ErrSigns)
	w.AsApp(RelyingParty{}, "/oauth/introspect", signedWith(old.Assertion("edge", issuer), "token", "any")...).Want(200)

	w.updateClient("edge", func(p *clients.Powers) { p.Keys = p.Keys[1:] })
	Equal(t, "with one", []bool{works(byOld), works(tokenBy(old)), works(byNext)}, []bool{false, false, true})
	_, err = w.stores.Clients.Update(t.Context(), "edge", func(p *clients.Powers) { p.Keys = clients.Keys{next.Public(), old.Public()} })
	Equal(t, "the old key is put back", strings.Contains(fmt.Sprint(err), "cannot come back") && !works(byOld), true)
	w.updateClient("edge", func(p *clients.Powers) { p.Keys = nil })
	Equal(t, "with none", works(byNext), false)
	w.AsApp(edge, "/oauth/token", "grant_type", "client_credentials").Want(401)
}

func TestAFAPIAppIsRefusedAnythingLess(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	own, her, b := w.newKey(), w.Holding(w.newKey()), w.browserOf(NewPhone())
	bank := w.addSigningApp("bank", false, own)
	signed := func(more ...string) []string { return signedWith(own.Assertion(bank.ID, issuer), more...) }
	earlier := w.TryRedeem(bank, b.Open(bank.Authorize()).Answer("code"), signed()...).AppSession()
	begun, unpushed := w.NewBrowser().Open(bank.Authorize()), b.Open(bank.Authorize()).Answer("code")

	w.updateClient(bank.ID, func(p *clients.Powers) { p.FAPI = true })
	w.Do("GET", "/oauth/userinfo", "", Bearer(earlier.Access)).Want(401)
	Equal(t, "an earlier session without a key", errorOf(w.TryAppRefresh(bank, earlier.Device, signed()...)), "invalid_dpop_proof")
	her.Do("GET", "/oauth/userinfo", "", Bearer(her.TryAppRefresh(bank, earlier.Device, signed()...).AppSession().Access)).Want(200)
	Equal(t, "an earlier code", errorOf(her.TryRedeem(bank, unpushed, signed()...)), "invalid_grant")
	w.advance(time.Minute)
	her.TryAppRefresh(bank, earlier.Device, signed()...).Want(200) // it is an old token by now
	Equal(t, "a sign-in that had begun", begun.SignIn(NewPhone()).Answer("error"), "invalid_request")
	Equal(t, "one that is not pushed", b.Open(bank.Authorize()).Answer("error"), "invalid_request")
	Equal(t, "one without PKCE", errorOf(push(w.Client, bank, signed("code_challenge", "")...)), "invalid_request")
	Equal(t, "a machine's bearer token", errorOf(askAsMachine(w.Client, bank, own.Assertion(bank.ID, issuer))), "invalid_dpop_proof")

	code := b.Open(pushedPath(bank, push(w.Client, bank, signed()...))).Answer("code")
	Equal(t, "a code without a key", errorOf(w.TryRedeem(bank, code, signed()...)), "invalid_dpop_proof")
	session := her.TryRedeem(bank, code, signed()...).AppSession()
	_, err := jose.ParseSignedCompact(session.IDToken, []jose.SignatureAlgorithm{jose.ES256})
	NoError(t, err)

	next := w.newKey() // its own key guards its refresh token, so it may change the other
	Equal(t, "a new key", keyOf(w.Holding(next).TryAppRefresh(bank, session.Device, signed()...).AppSession().Access), next.Thumbprint())
	w.updateClient(bank.ID, func(p *clients.Powers) { p.FAPI = false })
	Equal(t, "no key, once it is no longer held to FAPI", errorOf(w.TryAppRefresh(bank, session.Device, signed()...)), "invalid_grant")
}
