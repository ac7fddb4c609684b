package clients_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/fault"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type register struct {
	clients.Register
	t   *testing.T
	log *logtest.Log
}

func newRegister(t *testing.T) register {
	l := logtest.Open(t)
	return register{l.Clients, t, l}
}

func (r register) add(name string, powers clients.Powers) secret.Text {
	r.t.Helper()
	password, err := r.Add(r.t.Context(), name, powers)
	NoError(r.t, err)
	return password
}

func (r register) rotate(name string, overlap time.Duration) secret.Text {
	r.t.Helper()
	password, err := r.Rotate(r.t.Context(), name, overlap)
	NoError(r.t, err)
	return password
}

// accepts reports which secrets are a client's. It stops the test on any error but the refusal.
func (r register) accepts(name string, passwords ...secret.Text) (accepted []bool) {
	r.t.Helper()
	for _, password := range passwords {
		_, err := r.Authenticate(r.t.Context(), name, password)
		if !errors.Is(err, fault.Unauthorized) {
			NoError(r.t, err)
		}
		accepted = append(accepted, err == nil)
	}
	return accepted
}

func app(scopes ...clients.Scope) clients.Powers {
	return clients.Powers{Scopes: scopes, RedirectURIs: []string{"https://trader.test/done"}}
}

func TestASecretOpensOnlyItsOwnClientAndANameIsTakenOnce(t *testing.T) {
	t.Parallel()
	r := newRegister(t)
	own, other := r.add("edge", clients.Holding(clients.SessionsRead)), r.add("reader", clients.Holding(clients.LedgerRead))

	_, err := r.Add(t.Context(), "edge", clients.Holding(clients.UserSecrets))

	WantError(t, err, clients.ErrExists)
	Equal(t, "its own, another's, a longer one and none", r.accepts("edge", own, other, own+"x", ""), []bool{true, false, false, false})
	Equal(t, "under an unknown name", r.accepts("nobody", own), []bool{false})
	Equal(t, "under an impossible name", r.accepts("edge\x00", own), []bool{false})
}

func TestAnOldSecretAndItsTokensWorkUntilTheOverlapEnds(t *testing.T) {
	t.Parallel()
	r, ctx := newRegister(t), t.Context()
	old := r.add("edge", clients.Holding(clients.SessionsRead))
	fresh := r.rotate("edge", time.Minute)

	r.log.Advance(time.Minute - time.Second)
	Equal(t, "in the overlap", r.accepts("edge", old, fresh), []bool{true, true})
	shown, err := r.Authenticate(ctx, "edge", old)
	NoError(t, err)
	_, err = r.StillHolds(ctx, "edge", shown.SecretID)
	NoError(t, err)

	r.log.Advance(time.Second)
	Equal(t, "after it", r.accepts("edge", old, fresh), []bool{false, true})
	_, err = r.StillHolds(ctx, "edge", shown.SecretID)
	WantError(t, err, fault.Unauthorized)
}

func TestARotationWithoutOverlapEndsEveryEarlierSecretAtOnce(t *testing.T) {
	t.Parallel()
	r := newRegister(t)
	first := r.add("edge", clients.Holding(clients.SessionsRead))
	second := r.rotate("edge", time.Hour)

	third := r.rotate("edge", 0)

	Equal(t, "the three secrets", r.accepts("edge", first, second, third), []bool{false, false, true})
}

func TestAClientThatIsAddedAgainInheritsNothing(t *testing.T) {
	t.Parallel()
	r, ctx := newRegister(t), t.Context()
	old := r.add("trader", app())
	was, err := r.Authenticate(ctx, "trader", old)
	NoError(t, err)

	NoError(t, r.Remove(ctx, "trader"))
	WantError(t, r.Remove(ctx, "trader"), clients.ErrNotFound)
	fresh := r.add("trader", app())

	Equal(t, "the two secrets", r.accepts("trader", old, fresh), []bool{false, true})
	_, err = r.StillHolds(ctx, "trader", was.SecretID)
	WantError(t, err, fault.Unauthorized)
	is, err := r.Find(ctx, "trader")
	NoError(t, err)
	Equal(t, "it has the registration that the old sessions name", is.Registration == was.Registration, false)
}

func TestARowThatIsCopiedFromAnotherClientOpensNothing(t *testing.T) {
	t.Parallel()
	r := newRegister(t)
	own, admins := r.add("edge", clients.Holding(clients.SessionsRead)), r.add(clients.AdminSystem, clients.Holding(clients.Admin))

	r.log.Exec(`update clients set sealed = (select sealed from clients where id = $1) where id = 'edge'`, clients.AdminSystem)

	Equal(t, "the two secrets", r.accepts("edge", own, admins), []bool{false, false})
	_, err := r.Find(t.Context(), "edge")
	WantError(t, err, fault.Unauthorized)
	_, err = r.Rotate(t.Context(), "edge", 0)
	WantError(t, err, clients.ErrDamaged)
}

func TestAClientIsNotAddedWithPowersThatWouldBeUnsafe(t *testing.T) {
	t.Parallel()
	r := newRegister(t)
	returnsTo := func(uri string) clients.Powers { return clients.Powers{RedirectURIs: []string{uri}} }
	forOthers := func(scope clients.Scope, audience string) clients.Powers {
		return clients.Powers{Scopes: []clients.Scope{scope}, Audiences: []string{audience}}
	}
	public := app(clients.LedgerRead)
	public.Public = true
	for _, c := range []struct {
		name   string
		powers clients.Powers
		says   string
	}{
		{"upstart", clients.Holding(clients.Admin), "may hold the scope admin"},
		{"PIN-Console", clients.Holding(clients.LedgerRead), "the service's own"},
		{"a/b", clients.Holding(clients.LedgerRead), "a name is"},
		{"idle", clients.Holding(), "needs a scope"},
		{"public", public, "has no secret"},
		{"typo", forOthers("ledger:raed", "orders"), "unknown scope"},
		{"as-user", forOthers("orders:read", "pin"), "names another service"},
		{"as-machine", forOthers("orders:read", "pin:machines"), "names another service"},
		{"plain-http", returnsTo("http://trader.test/done"), "exact https URL"},
		{"wildcard", returnsTo("https://*.trader.test/done"), "exact https URL"},
		{"with-user", returnsTo("https://trader.test@other.test/done"), "exact https URL"},
		{"own-scheme", returnsTo("test.trader.app:/done"), "exact https URL"},
	} {
		if _, err := r.Add(t.Context(), c.name, c.powers); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got the error %v, want one that says %q", c.name, err, c.says)
		}
	}
	Equal(t, "clients", r.log.Count(`select count(*) from clients`), 0)
}

func TestAnUpdateCannotMakeAnAppPublicOrAMachineOrAnAdmin(t *testing.T) {
	t.Parallel()
	r := newRegister(t)
	r.add("trader", app(clients.LedgerRead))
	r.add("shop", app())
	for _, c := range []struct {
		name, says string
		change     func(*clients.Powers)
	}{
		{"shop", "to make it public", func(p *clients.Powers) { p.Public = true }},
		{"trader", "between an app and a machine", func(p *clients.Powers) { p.RedirectURIs = nil }},
		{"trader", "may hold the scope admin", func(p *clients.Powers) { p.Scopes = []clients.Scope{clients.Admin} }},
	} {
		before, err := r.Find(t.Context(), c.name)
		NoError(t, err)
		if _, err := r.Update(t.Context(), c.name, c.change); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got the error %v, want one that says %q", err, c.says)
		}
		after, err := r.Find(t.Context(), c.name)
		NoError(t, err)
		Equal(t, "the client", after, before)
	}
}

func TestAnUpdateThatNamesNoClaimsKeepsTheAppsClaimsAndItsSecret(t *testing.T) {
	t.Parallel()
	r := newRegister(t)
	password := r.add("trader", app("profile"))

	_, err := r.Update(t.Context(), "trader", func(p *clients.Powers) { p.SetScopes([]clients.Scope{clients.Account}) })
	NoError(t, err)

	updated, err := r.Authenticate(t.Context(), "trader", password)
	NoError(t, err)
	Equal(t, "what it may ask for", updated.Limit(clients.Reach{Scope: "account profile phone email"}).Scope, "account profile")
}

func TestAdminIncludesEveryScopeButHoldsSecretsSignalsAndApprovals(t *testing.T) {
	var apart []clients.Scope
	for _, scope := range append([]clients.Scope{"orders:read"}, clients.Scopes...) {
		if !clients.Grants([]clients.Scope{clients.Admin}, scope) {
			apart = append(apart, scope)
		}
	}
	Equal(t, "not included", apart, []clients.Scope{"orders:read", clients.LedgerHold, clients.UserSecrets, clients.Signals,
		clients.Approvals})
	Equal(t, "another scope includes admin", clients.Grants([]clients.Scope{clients.LedgerRead}, clients.Admin), false)
}

func TestAPersonsTokenReachesOnlyWhatItsAppAskedForAndIsRegisteredWith(t *testing.T) {
	const asked = "openid profile email account orders:read ledger:read openid"
	for registered, want := range map[string]string{
		"":                    "openid profile email",
		"profile":             "openid profile",
		"account orders:read": "openid profile email account orders:read",
		"phone ledger:read":   "openid",
	} {
		p := app(clients.ParseScopes(registered)...)
		p.Audiences = []string{"orders", "stock"}
		Equal(t, "registered with "+registered, p.Limit(clients.Reach{Scope: asked, Audiences: []string{"orders", "pin"}}),
			clients.Reach{Scope: want, Audiences: []string{"orders"}})
	}
}

func TestARedirectMatchesExactlyExceptForAPublicAppsLoopbackPort(t *testing.T) {
	private := clients.Powers{RedirectURIs: []string{"https://trader.test/done", "http://127.0.0.1:8000/done"}}
	public := private
	public.Public = true
	for uri, want := range map[string][]bool{
		"https://trader.test/done":              {true, true},
		"http://127.0.0.1:9000/done":            {false, true},
		"http://127.0.0.1:9000/other":           {false, false},
		"http://127.0.0.1:9000@other.test/done": {false, false},
		"https://trader.test:8443/done":         {false, false},
		"https://trader.test/done/":             {false, false},
		"https://trader.test/done?next=1":       {false, false},
	} {
		Equal(t, uri+" for an app with a secret, and a public one", []bool{private.Redirects(uri), public.Redirects(uri)}, want)
	}
}

func TestAPublicAppNeedsATapUnlessItReturnsToItsOwnSite(t *testing.T) {
	for uri, want := range map[string]bool{
		"https://trader.test/done": false, "test.trader.app:/done": true, "http://127.0.0.1/done": true, "https://app.localhost/done": true,
	} {
		Equal(t, uri, clients.Powers{Public: true}.NeedsTap(uri), want)
		Equal(t, uri+" with a secret", clients.Powers{}.NeedsTap(uri), false)
	}
}

func TestSignalsArePushedOnlyToARegisteredSchemeHostAndPort(t *testing.T) {
	p := clients.Powers{PushHosts: []string{"siem.test", "http://collector.test:8080"}}
	for address, want := range map[string]bool{
		"https://siem.test/events": true, "https://SIEM.test:443/": true, "http://collector.test:8080/in": true,
		"http://siem.test/events": false, "https://siem.test:8443/": false, "http://collector.test/in": false,
		"https://siem.test.other.test/": false, "https://siem.test@other.test/": false, "": false,
	} {
		Equal(t, address, p.MayPushTo(address), want)
	}
}
