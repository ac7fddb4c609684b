package acceptance

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

const farewell = "https://shop.test/bye"

func logoutWith(hint, to string) string {
	return "/oauth/logout?" + Form("id_token_hint", hint, "post_logout_redirect_uri", to).Encode()
}

// forged returns a token with one of its three parts changed.
func forged(token string, part int, from, to string) string {
	parts := strings.Split(token, ".")
	plain, _ := base64.RawURLEncoding.DecodeString(parts[part])
	parts[part] = base64.RawURLEncoding.EncodeToString([]byte(strings.Replace(string(plain), from, to, 1)))
	return strings.Join(parts, ".")
}

func TestAHintEndsItsDeviceWithoutACookieLongAfterItsKeyAndItsOwnSessionHaveGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, other := w.addApp("shop", clients.Powers{LogoutURIs: []string{farewell}}), w.addApp("other", clients.Powers{})
	number := NewPhone()
	b := w.NewBrowser().Open(shop.Authorize()).SignIn(number)
	inShop, inOther := b.Redeem(shop), b.Open(other.Authorize()).Redeem(other)
	victim := w.NewBrowser().Open(shop.Authorize()).SignIn(NewPhone()).Redeem(shop)
	w.AsApp(shop, "/oauth/revoke", "token", inShop.Refresh).Want(200)
	NoError(t, w.stores.Keys.RotateNow(t.Context()))
	NoError(t, w.rotateKeys(t.Context(), false, func() {}))

	for _, hint := range []string{
		forged(inShop.IDToken, 0, "RS256", "none"), forged(forged(inShop.IDToken, 1, inShop.UserID, victim.UserID), 1, inShop.FamilyID,
			victim.FamilyID), "x", inShop.IDToken[:strings.LastIndex(inShop.IDToken, ".")+1], forged(inShop.IDToken, 0, "-rsa", `\u0000`),
	} {
		w.NewBrowser().Open(logoutWith(hint, farewell)).Says("Nothing was signed out").DoesNotSay("You are signed out").Last.Want(400)
	}
	w.NewBrowser().Open("/oauth/logout").Says("This browser is not signed in").DoesNotSay("You are signed out")
	w.TryAppRefresh(shop, victim.Device).Want(200)
	inOther = w.TryAppRefresh(other, inOther.Device).AppSession()

	Equal(t, "where it leads", w.NewBrowser().Open(logoutWith(inShop.IDToken, farewell)).At.String(), farewell)
	w.wantAppSignedOut(other, inOther)
	w.NewBrowser().Open(logoutWith(inShop.IDToken, "")).Says("This browser is not signed in").DoesNotSay("You are signed out")
	// A thief of the old key could make such a hint from the account's id alone.
	later := b.Open(shop.Authorize()).SignIn(number).Redeem(shop)
	b.Open(logoutWith(inShop.IDToken, farewell)).Says("Sign out?")
	elsewhere := w.NewBrowser().Open(shop.Authorize()).SignIn(number).Redeem(shop)
	NoError(t, w.stores.Keys.RotateNow(t.Context()))
	b.Open(logoutWith(elsewhere.IDToken, farewell)).Says("Sign out?")
	w.wantAppSignedOut(shop, elsewhere)
	w.TryAppRefresh(shop, later.Device).Want(200)
	Equal(t, "with the browser's own hint", b.Open(logoutWith(later.IDToken, farewell)).At.String(), farewell)

	NoError(t, w.rotateKeys(t.Context(), true, func() {}))
	Equal(t, "after an emergency", w.NewBrowser().Open(logoutWith(victim.IDToken, farewell)).At.String(), farewell)
}

func TestALogoutReachesAnAppThatHasOutlivedTheBrowsersEarlierSignIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Policy.SessionIdleTTL = time.Hour })
	shop, other, number := w.addApp("shop", clients.Powers{}), w.addApp("other", clients.Powers{}), NewPhone()
	b := w.NewBrowser().Open(shop.Authorize()).SignIn(number)
	inShop := b.Redeem(shop)
	for range 2 {
		w.advance(40 * time.Minute)
		inShop = w.TryAppRefresh(shop, inShop.Device).AppSession()
	}
	b.Open(logoutWith(b.Open(other.Authorize()).SignIn(number).Redeem(other).IDToken, "")).Says("You are signed out of every app")
	w.wantAppSignedOut(shop, inShop)
}

func TestAFaultyLogoutNeverReturnsToTheApp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, b := w.addApp("shop", clients.Powers{LogoutURIs: []string{farewell}}), w.NewBrowser()
	session := b.Open(shop.Authorize()).SignIn(NewPhone()).Redeem(shop)
	b.Open(logoutWith(forged(session.IDToken, 0, "RS256", "none"), farewell) + "&client_id=shop").Says("Sign out?").Follow("Sign out")
	Equal(t, "after an unsigned hint", b.Says("You are signed out").At.Path, "/sign-in")

	session = b.Open(shop.Authorize()).SignIn(NewPhone()).Redeem(shop)
	b.Open(logoutWith(session.IDToken, farewell+"?more")).Says("You are signed out").Says("is not valid").Last.Want(400)
	w.wantAppSignedOut(shop, session)
	b.Open(logoutWith("", "https://evil.test") + "&client_id=shop").Says("Nothing was signed out")
}

func TestAnAnswerCanBePostedToTheApp(t *testing.T) {
	t.Parallel()
	w, state := newWorld(t), `"><script>&`
	shop := w.addApp("shop", clients.Powers{})
	b := w.NewBrowser().Open(shop.Authorize("response_mode", "form_post", "prompt", "none"))
	Equal(t, "a refusal", b.Forms()[0].Fields.Get("error"), "login_required")

	object := "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString([]byte(`{"response_mode": "form_post"}`)) + "."
	Equal(t, "that of a request object", b.Open(shop.Authorize("request", object)).Forms()[0].Fields.Get("error"), "request_not_supported")

	form := b.Open(shop.Authorize("response_mode", "form_post", "state", state)).SignIn(NewPhone()).Forms()[0]
	Equal(t, "the form", []string{form.Action.String(), form.Fields.Get("state"), form.Fields.Get("iss")},
		[]string{shop.RedirectURI(), state, issuer})
	Equal(t, "who may frame it", strings.HasSuffix(b.Last.Header.Get("Content-Security-Policy"), "ancestors https://shop.test:443"), true)
	Equal(t, "caching", b.Last.Header.Get("Cache-Control"), "no-store")
	w.TryRedeem(shop, form.Fields.Get("code")).Want(200)

	pocket := w.addApp("pocket", clients.Powers{Public: true, RedirectURIs: []string{"com.example.app:/done"}})
	b.Open(pocket.Authorize("response_mode", "form_post", "redirect_uri", "com.example.app:/done"))
	Equal(t, "at an app's own scheme", b.Answer("error"), "invalid_request")
}

func TestACodeIsShortWhateverItStandsForAndEndsItsSessionIfItComesAgainLater(t *testing.T) {
	t.Parallel()
	w, nonce := newWorld(t), strings.Repeat("я", 990)
	shop := w.addApp("shop", clients.Powers{RedirectURIs: []string{"https://shop.test"}})
	b := w.NewBrowser().Open(shop.Authorize("nonce", nonce, "redirect_uri", "https://shop.test", "scope", "")).SignIn(NewPhone())
	code := b.Answer("code")
	Equal(t, fmt.Sprint("a length of ", len(code)), len(code) <= 512, true)
	session := w.TryRedeem(shop, code, "redirect_uri", "https://shop.test/").AppSession()
	Equal(t, "the nonce", w.verified(shop, session.IDToken).Nonce, nonce)

	w.advance(3 * time.Minute)
	b.Open(shop.Authorize())
	Equal(t, "the codes, once one has expired", w.count(`select count(*) from short_lived where length(sealed) > 32`), 1)
	w.TryRedeem(shop, code, "redirect_uri", "https://shop.test/", "code_verifier", "another").Want(400)
	session = w.TryAppRefresh(shop, session.Device).AppSession()
	w.TryRedeem(shop, code, "redirect_uri", "https://shop.test/").Want(400)
	w.wantAppSignedOut(shop, session)
}

func TestEachRefreshGivesAnIDTokenThatIsTrueAndOutlastsTheAccessToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	shop, plain := w.addApp("shop", clients.Powers{IDTokenClaims: []clients.Scope{"profile", "email"}}), w.addApp("plain", clients.Powers{})
	d, all := w.NewUser(), "openid profile phone email"
	w.patch(d, Object("firstName", "Анна", "email", "anna@example.org")).Want(200)
	b := w.NewBrowser().Open(shop.Authorize("scope", all)).SignIn(d.Phone)
	session := b.Redeem(shop)
	profileIn := func(app RelyingParty, s AppSession) string {
		claims := w.verified(app, s.IDToken)
		Equal(t, "it expires too early", claims.ExpiresAt.Before(Claims(s.Access).ExpiresAt.Time), false)
		return strings.TrimSpace(fmt.Sprint(claims.Name, " ", claims.Email, claims.Phone))
	}
	Equal(t, "the first", profileIn(shop, session), "Анна anna@example.org")
	Equal(t, "an app that is not registered for it", profileIn(plain, b.Open(plain.Authorize("scope", all)).Redeem(plain)), "")
	Equal(t, "without the scope", profileIn(shop, b.Open(shop.Authorize("scope", "openid profile")).Redeem(shop)), "Анна")

	isNewAfter := func(wait time.Duration) bool {
		w.advance(wait)
		last := session.IDToken
		session = w.TryAppRefresh(shop, session.Device).AppSession()
		profileIn(shop, session)
		return session.IDToken != last
	}
	Equal(t, "which are signed anew", []bool{isNewAfter(0), isNewAfter(50 * time.Second), isNewAfter(20 * time.Second)},
		[]bool{true, false, true})
	w.patch(d, Object("firstName", "Аня")).Want(200)
	Equal(t, "after a change", fmt.Sprint(isNewAfter(0), profileIn(shop, session)), "trueАня anna@example.org")
	NoError(t, w.stores.Keys.RotateNow(t.Context()))
	Equal(t, "after its key has gone", isNewAfter(0), true)
	without := b.Open(shop.Authorize("scope", "profile")).Redeem(shop)
	Equal(t, "without openid", w.TryAppRefresh(shop, without.Device).AppSession().IDToken, "")
}

func TestAnAppsSessionsEndAsSoonAsItIsRegisteredFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, shop := w.addApp("bank", clients.Powers{SessionIdleTTL: clients.Duration(10 * time.Minute)}), w.addApp("shop", clients.Powers{})
	b := w.NewBrowser().Open(bank.Authorize()).SignIn(NewPhone())
	inBank, inShop := b.Redeem(bank), b.Open(shop.Authorize()).Redeem(shop)
	for range 3 { // an app that waits until its token has expired
		w.advance(Claims(inBank.Access).ExpiresAt.Sub(w.now()) + time.Second)
		inBank = w.TryAppRefresh(bank, inBank.Device).AppSession()
	}
	w.advance(10 * time.Minute)
	w.wantAppSignedOut(bank, inBank)
	inShop = w.TryAppRefresh(shop, inShop.Device).AppSession()

	w.advance(2 * time.Minute)
	w.updateClient(shop.ID, func(p *clients.Powers) { p.SessionIdleTTL = clients.Duration(time.Minute) })
	w.TryAppRefresh(shop, inShop.Device).Want(400)
	w.updateClient(shop.ID, func(p *clients.Powers) { p.SessionIdleTTL = 0 })
	w.wantAppSignedOut(shop, inShop)
	Equal(t, "findings", len(w.verify("").Flaws), 0)
}

func TestAnAppThatNeedsStrongSignInGetsNoOtherSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting, behindAProxy)
	bank, d := w.addApp("bank", clients.Powers{Public: true, Scopes: []clients.Scope{clients.Account}}), w.userWithSecrets()
	asks := bank.Authorize("scope", "openid account")
	stepUp := func(s AppSession) *Response {
		return w.Do("POST", "/api/v1/auth/step-up", Object("pinCode", pin), Bearer(s.Access))
	}
	b := w.NewBrowser().Open(bank.Authorize()).SignIn(d.Phone)
	weak, steppingUp, weakCode := b.Redeem(bank), b.Open(asks).Redeem(bank), b.Open(bank.Authorize()).Answer("code")
	w.updateClient(bank.ID, func(p *clients.Powers) { p.ACR = "aal2" })
	w.TryRedeem(bank, weakCode).Want(400)
	w.wantAppSignedOut(bank, weak)
	stepUp(steppingUp).Want(401)
	Equal(t, "silently", b.Open(bank.Authorize("acr_values", "aal1", "prompt", "none")).Answer("error"), "login_required")
	Equal(t, "without a factor", b.Open(bank.Authorize()).Follow("Cancel").Answer("error"), "unmet_authentication_requirements")

	authenticator := w.AddApp(d, w.now())
	w.advance(time.Minute)
	strong := b.Open(asks).SignIn(d.Phone).Type(authenticator.Code(w.now())).SkipQuestions().Redeem(bank)
	Equal(t, "a weak step-up", stepUp(strong).Status >= 400, true)
	form := Form("client_id", bank.ID, "grant_type", "refresh_token", "refresh_token", strong.Refresh).Encode()
	elsewhere := w.Do("POST", "/oauth/token", form, FormType, forwardedFor("203.0.113.9")).AppSession()
	Equal(t, "acr in another network", []string{w.verified(bank, elsewhere.IDToken).ACR, Claims(elsewhere.Access).Level},
		[]string{"aal2", "aal2"})
}

func TestAnIssuerWithAPathHasItsMetadataWhereRFC8414SaysAndATokenRequestInJSONIsToldSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Tokens.Issuer = issuer + "/auth" })
	w.OtherRelease = true // the contract cannot name the operator's path
	metadata := As[struct {
		Issuer  string
		Prompts []string `json:"prompt_values_supported"`
	}](w.Do("GET", "/.well-known/oauth-authorization-server/auth", "").Want(200))
	Equal(t, "the metadata", fmt.Sprint(metadata), "{"+issuer+"/auth [none login select_account]}")

	refusal := w.Do("POST", "/oauth/token", Object("grant_type", "client_credentials")).Want(400)
	Equal(t, string(refusal.Body), strings.Contains(string(refusal.Body), "but is application/json"), true)
}
