package oauth_test

import (
	"encoding/json"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/oauth"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// listener calls the routes' handlers directly. It starts as the admin listener, which serves machines too.
type listener struct {
	oauth.API
	t           *testing.T
	log         *logtest.Log
	forMachines bool
}

func newListener(t *testing.T) *listener {
	l := logtest.Open(t)
	j := l.Replica()
	tokens := token.NewAuthority(token.Config{Issuer: "https://id.test", Audience: "pin", AccessTTL: time.Minute}, l.Keys, l.Now)
	return &listener{t: t, log: l, forMachines: true, API: oauth.API{
		Keys: l.Keys, Apps: oauth.NewRecentApps(),
		Server: &web.Server{
			Owners: account.Owners{Journal: j}, Tokens: tokens, Clients: l.Clients, Log: l.Logger, Now: l.Now,
			Unfit: func() error { return nil }, Entrance: web.NewTurnstile(),
			PerAddress: throttle.NewNetworks[string](throttle.Rate{}, l.Now),
		},
		Sessions: signin.Sessions{
			Journal: j, Keys: l.Keys, Tokens: tokens, Clients: l.Clients, Metrics: telemetry.NewMetrics(), Log: l.Logger, Now: l.Now,
		},
	}}
}

// add registers a client, and returns its credentials as the start of a form.
func (s *listener) add(name string, powers clients.Powers) string {
	s.t.Helper()
	password, err := s.Clients.Add(s.t.Context(), name, powers)
	NoError(s.t, err)
	return "client_id=" + name + "&client_secret=" + password.Reveal()
}

func app(audiences ...string) clients.Powers {
	return clients.Powers{RedirectURIs: []string{"https://trader.test/done"}, Audiences: audiences}
}

type answer struct {
	status int
	body   map[string]any
}

func (a answer) text(name string) string {
	text, _ := a.body[name].(string)
	return text
}

func (s *listener) post(path, form string, headers ...Header) answer {
	s.t.Helper()
	routes := s.Routes(s.forMachines)
	i := slices.IndexFunc(routes, func(r web.Route) bool { return r.Method == "POST" && r.Path == path })
	if i < 0 {
		return answer{status: 404}
	}
	w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(s.t.Context(), "POST", path, strings.NewReader(form))
	for _, h := range append(headers, FormType) {
		r.Header.Set(h.Name, h.Value)
	}
	NoError(s.t, routes[i].Handler(w, r))
	a := answer{status: w.Code}
	if w.Body.Len() > 0 {
		NoError(s.t, json.Unmarshal(w.Body.Bytes(), &a.body))
	}
	return a
}

// machineToken returns the refusal, or else the token's scope and audiences.
func (s *listener) machineToken(form string, headers ...Header) string {
	s.t.Helper()
	a := s.post("/oauth/token", "grant_type=client_credentials&"+form, headers...)
	if a.status != 200 {
		return a.text("error")
	}
	claims := Claims(a.text("access_token"))
	return claims.Scope + " for " + strings.Join(claims.Audience, " ")
}

// refresh shows a token that is no good, so invalid_grant means that the app itself was accepted.
func (s *listener) refresh(credentials string) string {
	s.t.Helper()
	return s.post("/oauth/token", credentials+"&grant_type=refresh_token&refresh_token=x").text("error")
}

// signIn makes an account whose browser has signed in to the app trader, and returns the app's access token.
func (s *listener) signIn(reach clients.Reach, probation events.Probation) string {
	s.t.Helper()
	browser, session := s.log.SignIn(), s.log.SignIn()
	browser.KnownDevice, browser.Probation = id.KnownDevice{1}, probation
	session.KnownDevice, session.App, session.Via = browser.KnownDevice, "trader", id.FamilyOf(browser.SessionID)
	owner := s.log.NewUser(logtest.Rename("Anna"), &events.EmailChanged{Email: events.Private("anna@example.test")}, browser, session)
	u, now, err := s.Owners.Journal.Read(s.t.Context(), commands.Anonymously(owner))
	NoError(s.t, err)
	active, _ := u.ActiveSession(session.SessionID, now)
	access, err := s.Tokens.IssueUser(u, active, nil, reach, now)
	NoError(s.t, err)
	return access.Token.Reveal()
}

func (s *listener) userinfo(access string) answer {
	s.t.Helper()
	return s.post("/oauth/userinfo", "", Bearer(access))
}

func (a answer) fields() string { return strings.Join(slices.Sorted(maps.Keys(a.body)), " ") }

var trusted events.Probation

func TestAMachineGetsOnlyScopesThatItHoldsAndOnlyWithItsSecret(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	edge, admin := s.add("edge", clients.Holding(clients.SessionsRead)), s.add(clients.AdminSystem, clients.Holding(clients.Admin))
	for form, want := range map[string]string{
		edge:                           "sessions:read for pin:machines",
		admin + "&scope=ledger:read":   "ledger:read for pin:machines",
		edge + "&scope=admin":          "invalid_scope",
		admin + "&scope=ledger:hold":   "invalid_scope",
		admin + "&scope=root":          "invalid_scope",
		admin + "&resource=orders":     "invalid_target",
		edge + "x":                     "invalid_client",
		"client_id=edge":               "invalid_client",
		"client_id=%00&client_secret=": "invalid_client",
		s.add("trader", app()):         "unauthorized_client",
	} {
		Equal(t, form, s.machineToken(form), want)
	}
	_, password, _ := strings.Cut(edge, "client_secret=")
	Equal(t, "by Basic", s.machineToken("", Basic("edge", password)), "sessions:read for pin:machines")
}

func TestAMachinesTokenIsForThisServiceOrForOthersButNeverBoth(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	billing := s.add("billing", clients.Powers{
		Scopes: []clients.Scope{"orders:read", clients.SessionsRead}, Audiences: []string{"orders", "stock"},
	})
	for more, want := range map[string]string{
		"":                                 "sessions:read for pin:machines",
		"&scope=orders:read":               "orders:read for orders stock",
		"&audience=orders":                 "orders:read for orders",
		"&resource=stock":                  "orders:read for stock",
		"&scope=orders:read+sessions:read": "invalid_scope",
		"&scope=orders:write":              "invalid_scope",
		"&resource=payments":               "invalid_target",
		"&audience=pin:machines":           "invalid_target",
	} {
		Equal(t, "asking with "+more, s.machineToken(billing+more), want)
	}
}

func TestThePublicListenerServesNoMachineButAReceiverOfSignals(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	s.forMachines = false
	admin := s.add(clients.AdminSystem, clients.Holding(clients.Admin))
	ask := func(credentials string) answer {
		return s.post("/oauth/token", credentials+"&grant_type=client_credentials")
	}

	Equal(t, "a receiver", s.machineToken(s.add("siem", clients.Holding(clients.Signals))), "signals for pin:machines")
	Equal(t, "one that can do more", s.machineToken(s.add("both", clients.Holding(clients.Signals, clients.LedgerRead))),
		"unsupported_grant_type")
	Equal(t, "the admin system", s.machineToken(admin), "unsupported_grant_type")
	Equal(t, "the answers to a wrong secret and the right one", ask(admin+"x").body, ask(admin).body)
	Equal(t, "introspection", s.post("/oauth/introspect", admin+"&token=x").status, 404)
}

func TestAMalformedRequestIsRefusedInOAuthsWords(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	trader := s.add("trader", app())
	for form, want := range map[string]string{
		"%zz":                           "invalid_request",
		trader:                          "invalid_request",
		trader + "&grant_type=password": "unsupported_grant_type",
		trader + "&grant_type=authorization_code":                            "invalid_request",
		trader + "&grant_type=refresh_token&refresh_token=x&refresh_token=y": "invalid_request",
	} {
		a := s.post("/oauth/token", form)
		Equal(t, form, []any{a.status, a.text("error")}, []any{400, want})
	}
}

func TestOnlyAPublicAppMayLeaveOutItsSecretAndNoMachineActsAsAnApp(t *testing.T) {
	t.Parallel()
	s, public := newListener(t), app()
	public.Public = true
	s.add("mobile", public)
	trader, edge := s.add("trader", app()), s.add("edge", clients.Holding(clients.SessionsRead))
	for credentials, want := range map[string]string{
		trader: "invalid_grant", "client_id=mobile": "invalid_grant",
		"client_id=trader": "invalid_client", trader + "x": "invalid_client", "client_id=nobody": "invalid_client",
		edge: "unauthorized_client",
	} {
		Equal(t, credentials, s.refresh(credentials), want)
	}
}

func TestARotatedSecretRefreshesForOneSecondMoreAndRedeemsNoCode(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	trader, shop := s.add("trader", app()), s.add("shop", app())
	for name, credentials := range map[string]string{"trader": trader, "shop": shop} {
		Equal(t, "before the rotation", s.refresh(credentials), "invalid_grant")
		_, err := s.Clients.Rotate(t.Context(), name, 0)
		NoError(t, err)
	}

	Equal(t, "a code at once", s.post("/oauth/token", shop+"&grant_type=authorization_code&code=x").text("error"), "invalid_client")
	Equal(t, "a refresh at once", s.refresh(trader), "invalid_grant")
	s.log.Advance(time.Second)
	Equal(t, "two refreshes a second later", []string{s.refresh(trader), s.refresh(trader)}, []string{"invalid_client", "invalid_client"})
}

func TestGuessesAtASecretAreLimitedByAddressAndTheAppsOwnServerIsNot(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	s.PerAddress = throttle.NewNetworks[string](throttle.Rate{Count: 2, Period: time.Minute}, s.Now)
	trader := s.add("trader", app())

	var got []string
	for _, credentials := range []string{trader, trader + "a", trader + "b", trader} {
		got = append(got, s.refresh(credentials))
	}

	Equal(t, "the answers", got, []string{"invalid_grant", "invalid_client", "temporarily_unavailable", "invalid_grant"})
}

func TestUserinfoGivesOnlyWhatTheScopeOpensAndTheAppStillHolds(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	s.add("trader", app())
	for scope, want := range map[string]string{
		"openid": "sub", "openid profile": "given_name name sub", "openid phone": "phone_number phone_number_verified sub",
		"openid email": "email email_verified sub",
	} {
		Equal(t, scope, s.userinfo(s.signIn(clients.Reach{Scope: scope}, trusted)).fields(), want)
	}
	Equal(t, "without openid", s.userinfo(s.signIn(clients.Reach{Scope: "profile"}, trusted)).text("error"), "insufficient_scope")

	access := s.signIn(clients.Reach{Scope: "openid profile email"}, trusted)
	_, err := s.Clients.Update(t.Context(), "trader", func(p *clients.Powers) { p.Scopes = []clients.Scope{"email"} })
	NoError(t, err)
	Equal(t, "once the app has lost a scope", s.userinfo(access).body,
		map[string]any{"sub": Claims(access).Subject, "email": "anna@example.test", "email_verified": false})

	NoError(t, s.Clients.Remove(t.Context(), "trader"))
	Equal(t, "once the app is removed", s.userinfo(access).text("error"), "invalid_token")
}

func TestUserinfoGivesNoEmailToADeviceOnProbation(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	s.add("trader", app())
	access := s.signIn(clients.Reach{Scope: "openid email"}, events.Probation{Dormant: true})
	Equal(t, "the fields", s.userinfo(access).fields(), "sub")
}

func TestIntrospectionTellsAServiceOnlyOfTokensThatAreForIt(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	s.add("trader", app("orders", "pin"))
	edge := s.add("edge", clients.Holding(clients.SessionsRead))
	orders := s.add("orders", clients.Powers{Scopes: []clients.Scope{clients.SessionsRead}, Audiences: []string{"orders"}})
	forOrders := s.signIn(clients.Reach{Audiences: []string{"orders"}}, trusted)
	forGateways := s.signIn(clients.Reach{Audiences: []string{"pin"}}, trusted)
	machines := s.post("/oauth/token", edge+"&grant_type=client_credentials").text("access_token")
	introspect := func(asker, access string) answer { return s.post("/oauth/introspect", asker+"&token="+access) }
	inactive := map[string]any{"active": false}

	Equal(t, "a service's own", introspect(orders, forOrders).text("sub"), Claims(forOrders).Subject)
	Equal(t, "one for the gateways", introspect(edge, forGateways).body["active"], any(true))
	Equal(t, "another service's", introspect(edge, forOrders).body, inactive)
	Equal(t, "a machine's", introspect(edge, machines).body, inactive)
	Equal(t, "with a wrong secret", introspect(edge+"x", forGateways).text("error"), "invalid_client")
	Equal(t, "without sessions:read", introspect(s.add("reader", clients.Holding(clients.LedgerRead)), forGateways).text("error"),
		"insufficient_scope")
}

func TestAnAppRevokesItsOwnSessionAndNoOtherApps(t *testing.T) {
	t.Parallel()
	s := newListener(t)
	trader, shop, edge := s.add("trader", app("pin")), s.add("shop", app()), s.add("edge", clients.Holding(clients.SessionsRead))
	access := s.signIn(clients.Reach{Scope: "openid", Audiences: []string{"pin"}}, trusted)
	state := func() []any {
		return []any{s.userinfo(access).status, s.post("/oauth/introspect", edge+"&token="+access).body["active"]}
	}

	Equal(t, "by another app", s.post("/oauth/revoke", shop+"&token="+access).text("error"), "invalid_grant")
	Equal(t, "of an unknown token", s.post("/oauth/revoke", trader+"&token=x").status, 200)
	Equal(t, "userinfo and introspection before", state(), []any{200, true})

	Equal(t, "by its own app", s.post("/oauth/revoke", trader+"&token="+access).status, 200)
	Equal(t, "userinfo and introspection after", state(), []any{401, false})
}
