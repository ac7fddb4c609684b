package acceptance

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	. "pin.internal/identity/test/apitest"
)

func (w *world) addApp(name string, powers clients.Powers) RelyingParty {
	app := RelyingParty{ID: name}
	powers.RedirectURIs = append(powers.RedirectURIs, app.RedirectURI())
	password, err := w.stores.Clients.Add(w.t.Context(), name, powers)
	if NoError(w.t, err); !powers.Public {
		app.Secret = password.Reveal()
	}
	return app
}

// removeClient does what the command does.
func (w *world) removeClient(name string) (sessionsEnded int64) {
	NoError(w.t, w.stores.Clients.Remove(w.t.Context(), name))
	ended, err := w.stores.NewRemovedApps().EndSessions(w.t.Context(), id.User{}, events.App(name))
	NoError(w.t, err)
	return ended
}

type idClaims struct {
	jwt.RegisteredClaims
	SID, Nonce, ACR string
	AuthTime        int64 `json:"auth_time"`
	Probation       bool
	Name, Email     string
	Phone           string `json:"phone_number"`
}

// verified reads an ID token or a logout token as a stock client does.
func (w *world) verified(app RelyingParty, token string) (claims idClaims) {
	_, err := jwt.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) {
		keys := As[jose.JSONWebKeySet](w.Do("GET", "/oauth/keys", "").Want(200))
		return keys.Key(t.Header["kid"].(string))[0].Key, nil
	}, jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(issuer), jwt.WithAudience(app.ID), jwt.WithTimeFunc(w.now))
	NoError(w.t, err)
	return claims
}

func (w *world) wantAppSignedOut(app RelyingParty, session AppSession) {
	w.t.Helper()
	Equal(w.t, "the refresh", As[OAuthAnswer](w.TryAppRefresh(app, session.Device)).Error, "invalid_grant")
	w.Do("GET", "/oauth/userinfo", "", Bearer(session.Access)).Want(401)
}

func TestOneSignInServesTwoAppsAndOneRevocationEndsBoth(t *testing.T) {
	t.Parallel()
	w, logouts := newWorld(t), make(chan string, 2)
	var calls atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			answer.WriteHeader(500)
			return
		}
		logouts <- r.PostFormValue("logout_token")
	}))
	defer receiver.Close()
	shop, phoneApp := w.addApp("shop", clients.Powers{BackchannelURI: receiver.URL}), w.addApp("pocket", clients.Powers{Public: true})
	d := w.NewUser()
	w.patch(d, Object("firstName", "Анна", "email", "anna@example.org")).Want(200)

	b := w.NewBrowser().Open(shop.Authorize("nonce", "n-1", "scope", "openid profile phone email other", "login_hint", d.Phone))
	b.SignIn(d.Phone)
	Equal(t, "the answer", []string{b.At.Host, b.Answer("state"), b.Answer("iss")}, []string{"shop.test", "a state", issuer})
	first := b.Redeem(shop)
	claims := w.verified(shop, first.IDToken)
	Equal(t, "the ID token", []any{claims.Subject, claims.Nonce, claims.ACR, claims.SID, claims.AuthTime, claims.Probation},
		[]any{d.UserID, "n-1", "aal1", first.FamilyID, w.now().Unix(), true})
	w.Do("GET", MePath, "", Bearer(first.IDToken)).Want(401)
	userinfo := func(s AppSession) map[string]any {
		return As[map[string]any](w.Do("GET", "/oauth/userinfo", "", Bearer(s.Access)).Want(200))
	}
	Equal(t, "the email on probation", userinfo(first)["email"], nil)

	w.advance(probation)
	first = w.TryAppRefresh(shop, first.Device, "scope", "openid").AppSession()
	Equal(t, "auth_time after a refresh", w.verified(shop, first.IDToken).AuthTime, claims.AuthTime)
	Equal(t, "userinfo", userinfo(first), map[string]any{
		"sub": d.UserID, "name": "Анна", "given_name": "Анна", "phone_number": d.Phone, "phone_number_verified": true,
		"email": "anna@example.org", "email_verified": false,
	})
	second := b.Open(phoneApp.Authorize("prompt", "none")).Redeem(phoneApp)
	Equal(t, "userinfo without scopes", userinfo(second), map[string]any{"sub": d.UserID})
	var apps []string
	for _, s := range w.Sessions(d.UserID, "status=Active") {
		apps = append(apps, s.Device.ClientID)
	}
	Equal(t, "whose the sessions are", slices.Sorted(slices.Values(apps)), []string{"", "pin-account", "pocket", "shop"})

	Equal(t, "revoked", w.Revoke(d.UserID, "").Result().RevokedSessionsCount, 4)
	w.wantAppSignedOut(shop, first)
	w.wantAppSignedOut(phoneApp, second)
	Equal(t, "a silent sign-in", b.Open(shop.Authorize("prompt", "none")).Answer("error"), "login_required")
	Eventually(t, "the app is told, at the second try", func() bool { return len(logouts) == 1 })
	told := w.verified(shop, <-logouts)
	Equal(t, "the logout token", []string{told.Subject, told.SID, told.Nonce}, []string{d.UserID, first.FamilyID, ""})
}

func TestACodeWorksOnceOnAnyReplicaAndOnlyForWhoAskedForIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	replicas, shop, other := []*replica{w.replica, w.addReplica()}, w.addApp("shop", clients.Powers{}), w.addApp("other", clients.Powers{})
	b := w.NewBrowser().Open(shop.Authorize()).SignIn(NewPhone())
	code := b.Answer("code")
	for what, answer := range map[string]*Response{
		"another app":          w.TryRedeem(other, code, "redirect_uri", shop.RedirectURI()),
		"another redirect":     w.TryRedeem(shop, code, "redirect_uri", other.RedirectURI()),
		"another verifier":     w.TryRedeem(shop, code, "code_verifier", Verifier+"x"),
		"no verifier":          w.TryRedeem(shop, code, "code_verifier", ""),
		"a stripped challenge": w.TryRedeem(shop, b.Open(shop.Authorize("code_challenge", "")).Answer("code")),
	} {
		Equal(t, what, As[OAuthAnswer](answer).Error, "invalid_grant")
	}
	w.TryRedeem(RelyingParty{ID: "shop"}, code).Want(401)

	var (
		redeemers sync.WaitGroup
		won       = make(chan AppSession, 8)
	)
	for i := range cap(won) {
		redeemers.Go(func() {
			if answer := replicas[i%2].TryRedeem(shop, code); answer.Status == 200 {
				won <- answer.AppSession()
			}
		})
	}
	redeemers.Wait()
	Equal(t, "sessions from one code", len(won), 1)
	w.wantAppSignedOut(shop, <-won)

	late := b.Open(shop.Authorize()).Answer("code")
	w.advance(time.Minute)
	w.TryRedeem(shop, late).Want(400)
	session, unused := b.Open(shop.Authorize()).Redeem(shop), b.Open(shop.Authorize()).Answer("code")
	w.TryAppRefresh(other, session.Device).Want(400)
	w.WantSignedOut(session.Device, Device{Refresh: b.Cookies["pin_session"]}) // neither works on the API
	Equal(t, "a wider scope", As[OAuthAnswer](w.TryAppRefresh(shop, session.Device, "scope", "email")).Error, "invalid_scope")
	w.Revoke(session.UserID, "").Want(200)
	w.TryRedeem(shop, unused).Want(400)
}

func TestABadRequestGoesBackOnlyToARegisteredAddress(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	app := w.addApp("shop", clients.Powers{Public: true})
	for _, path := range []string{
		app.Authorize("redirect_uri", app.RedirectURI()+"/"), app.Authorize("redirect_uri", app.RedirectURI()+"?x"),
		app.Authorize("redirect_uri", ""), app.Authorize("client_id", "nobody"), app.Authorize() + "&redirect_uri=https://evil.test",
		app.Authorize("client_id", clients.AdminSystem), "/sign-in/continue?flow=forged",
	} {
		w.NewBrowser().Open(path).Says("Go back to").Last.Want(400)
	}
	for path, want := range map[string]string{
		app.Authorize("response_type", "token"): "unsupported_response_type", app.Authorize("request", "x"): "request_not_supported",
		app.Authorize("response_type", ""): "invalid_request", app.Authorize("code_challenge", ""): "invalid_request",
		app.Authorize("code_challenge_method", "plain"): "invalid_request", app.Authorize("max_age", "-1"): "invalid_request",
		app.Authorize("prompt", "none login"): "invalid_request", app.Authorize() + "&scope=x": "invalid_request",
		app.Authorize("prompt", "none"): "login_required",
	} {
		b := w.NewBrowser().Open(path)
		Equal(t, path, []string{b.Answer("error"), b.Answer("state"), b.Answer("iss")}, []string{want, "a state", issuer})
	}
	w.NewBrowser().Open(app.Authorize("ui_locales", "fr ru-RU en")).Says("Номер телефона")
	posted := w.Do("POST", "/oauth/authorize", strings.TrimPrefix(app.Authorize(), "/oauth/authorize?"), FormType).Want(303)
	Equal(t, "a POST", posted.Header.Get("Location"), app.Authorize())
}

func TestAnAppGetsAsFreshAndStrongAProofAsItAsksFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	app, d := w.addApp("shop", clients.Powers{}), w.userWithSecrets()
	b := w.NewBrowser().Open(app.Authorize()).SignIn(d.Phone)
	hint := b.Redeem(app).IDToken
	w.advance(2 * time.Minute)
	b.Open(app.Authorize("max_age", "120", "id_token_hint", hint, "prompt", "none")).Redeem(app)
	for _, demand := range [][]string{{"max_age", "119"}, {"acr_values", "aal2"}, {"login_hint", NewPhone()}, {"id_token_hint", "x"}} {
		Equal(t, demand[0], b.Open(app.Authorize(append(demand, "prompt", "none")...)).Answer("error"), "login_required")
	}
	b.Open(app.Authorize("prompt", "login")).Says("Confirm that it is you")
	b.Open("/sign-in/continue?" + b.At.RawQuery).Follow("Use my PIN").Type("1111").Says("That PIN is not right").Type(pin)
	Equal(t, "auth_time", w.verified(app, b.Redeem(app).IDToken).AuthTime, w.now().Unix())
	b.Open(app.Authorize("prompt", "select_account")).Says("You are signed in").Follow("Continue").Redeem(app)

	b.Open(app.Authorize("acr_values", "aal2")).Says("You need a second factor")
	b.Copy().Submit("/confirm/pin", "value", pin).Says("You need a second factor")
	Equal(t, "without one", b.Follow("Cancel").Answer("error"), "unmet_authentication_requirements")
	authenticator := w.AddApp(d, w.now())
	b.Open(app.Authorize("acr_values", "aal2")).SignIn(d.Phone).Says("Open your authenticator app")
	b.Type(authenticator.Code(w.now())).SkipQuestions()
	Equal(t, "acr", w.verified(app, b.Redeem(app).IDToken).ACR, "aal2")

	b.Open(app.Authorize("prompt", "select_account", "id_token_hint", hint)).Follow("Sign out, and use another").SignIn(NewPhone())
	Equal(t, "someone else than the hint names", b.Answer("error"), "login_required")
}

func TestAnAppEndsItsOwnSessionOrWithItsIDTokenTheWholeBrowsers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const goodbye = "https://shop.test/bye"
	shop, other := w.addApp("shop", clients.Powers{LogoutURIs: []string{goodbye}}), w.addApp("other", clients.Powers{})
	d := w.NewUser()
	b := w.NewBrowser().Open(shop.Authorize()).SignIn(d.Phone)
	first, second := b.Redeem(shop), b.Open(other.Authorize()).Redeem(other)
	w.AsApp(shop, "/oauth/revoke", "token", second.Refresh).Want(400)
	w.AsApp(shop, "/oauth/revoke", "token", "nonsense").Want(200)
	w.AsApp(shop, "/oauth/revoke", "token", first.Access).Want(200)
	w.wantAppSignedOut(shop, first)
	second = w.TryAppRefresh(other, second.Device).AppSession()

	logout := func(fields ...string) *Browser {
		return b.Open("/oauth/logout?" + Form(append([]string{"post_logout_redirect_uri", goodbye, "state", "s"}, fields...)...).Encode())
	}
	stranger := w.NewBrowser().Open(shop.Authorize()).SignIn(NewPhone()).Redeem(shop)
	for _, hint := range []string{"", first.IDToken + "x", first.Access, stranger.IDToken} {
		logout("client_id", "shop", "id_token_hint", hint).Says("Sign out?")
	}
	second = w.TryAppRefresh(other, second.Device).AppSession()
	w.advance(time.Hour)
	Equal(t, "where it leads", logout("id_token_hint", first.IDToken).At.String(), goodbye+"?state=s")
	w.wantAppSignedOut(other, second)
	logout("id_token_hint", first.IDToken, "post_logout_redirect_uri", "https://evil.test").Says("Nothing was signed out")
	w.Refresh(d)
}

func TestAnAppsServerIsNotHeldToThePerAddressLimitButAGuesserOfItsSecretIs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Limits.Address = throttle.Rate{Count: 5, Period: time.Hour} })
	app := w.addApp("shop", clients.Powers{})
	session := w.NewBrowser().Open(app.Authorize()).SignIn(NewPhone()).Redeem(app)
	var refusals []int
	for range 5 {
		w.advance(time.Second)
		session = w.TryAppRefresh(app, session.Device).AppSession()
		refusals = append(refusals, w.TryAppRefresh(RelyingParty{ID: "shop", Secret: "guess"}, session.Device).Status)
	}
	Equal(t, "the guesses", refusals, []int{401, 401, 401, 401, 429})
	NoError(t, w.stores.Clients.Remove(t.Context(), "shop"))
	w.advance(time.Second)
	w.TryAppRefresh(app, session.Device).Want(401)
}

func TestEveryEndpointThatDiscoveryNamesAnswers(t *testing.T) {
	t.Parallel()
	w, named := newWorld(t), 0
	for name, value := range As[map[string]any](w.Do("GET", "/.well-known/openid-configuration", "").Want(200)) {
		if url, _ := value.(string); strings.HasPrefix(url, issuer+"/") {
			named++
			Equal(t, name+" is missing", w.Do("GET", strings.TrimPrefix(url, issuer), "").Status == 404, false)
		}
	}
	Equal(t, "endpoints", named, 9)
	preflight := w.Do("OPTIONS", "/oauth/token", "", Header{Name: "Origin", Value: "https://shop.test"},
		Header{Name: "Access-Control-Request-Method", Value: "POST"})
	Equal(t, "who may call it from a page", preflight.Header.Get("Access-Control-Allow-Origin"), "*")
}
