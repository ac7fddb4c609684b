package process

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	. "pin.internal/identity/test/apitest"
)

func TestAFileIsAppliedWhollyOrNotAtAll(t *testing.T) {
	t.Parallel()
	const first, second = "Zk3vQ9pX7mW2+T8yB5nCq4Lh6Jd1Fs0GaE/uVbNo", "q7Rw2LxP9dKm4VbT6yHn1ZcF8sJg3EaU5oXi0MtB"
	c, shop, path := newCluster(t), RelyingParty{ID: "shop", Secret: first}, filepath.Join(t.TempDir(), "production.yaml")
	r, crm, movedCRM := c.serve(), NewEndpoint(t), NewEndpoint(t)
	file := `
clients:
  shop: {redirect-uri: "https://shop.test/callback", scope: [phone], secret-env: SHOP_SECRET}
  gateway: {scope: "sessions:read"}
webhooks:
  crm: {url: "` + crm.URL + `", topic: users, secret-env: CRM_SECRET}
`
	apply := func(secret string, flags ...string) *process {
		NoError(t, os.WriteFile(path, []byte(file), 0o600))
		env := append([]string{"SHOP_SECRET=" + secret, "CRM_SECRET=whsec_" + secret}, r.env...)
		return identity(t, env, append([]string{"apply", path}, flags...)...)
	}
	stored := func() (digest string) {
		NoError(t, c.db.QueryRow(t.Context(), `select string_agg(id || md5(sealed), ' ' order by id)
			from (select id, sealed from clients union all select id, sealed from receivers) as rows`).Scan(&digest))
		return digest
	}
	changesNothing := func(run func() *process, exit int, says ...string) {
		t.Helper()
		before := stored()
		run().wantExit(exit).wantOutput(says...)
		Equal(t, "what is stored", stored(), before)
	}
	isSignedWith := func(endpoint *Endpoint, secret string) {
		t.Helper()
		r.run("webhooks", "test", "crm").wantExit(0)
		verifier, err := standardwebhooks.NewWebhook("whsec_" + secret)
		NoError(t, err)
		last := endpoint.Taken()[len(endpoint.Taken())-1]
		NoError(t, verifier.Verify(last.Body, last.Header))
	}

	changesNothing(func() *process { return apply(first, "--dry-run") }, 0, "+ client shop", "+ webhook crm", "Would make 3 changes")
	made := apply(first).wantExit(0).output()
	Equal(t, "a given secret is printed", strings.Contains(made, first), false)
	Equal(t, "what is said of secrets", regexp.MustCompile(`secret: .*`).FindAllString(made, -1), []string{
		"secret: as given", "secret: random and not shown, so run `identity clients rotate gateway` to get one", "secret: as given",
	})
	gatewaySecret := secretOf(r.run("clients", "rotate", "gateway"))
	changesNothing(func() *process { return apply(first) }, 0, "Nothing to change", "kept without --prune: client pin-admin-system")
	r.MachineToken("gateway", gatewaySecret)
	inShop := r.NewBrowser().Open(shop.Authorize()).SignIn(NewPhone()).Redeem(shop)
	isSignedWith(crm, first)

	file = strings.NewReplacer("scope: [phone]", "audience: pin", crm.URL, movedCRM.URL).Replace(file)
	good := file
	file = strings.Replace(file, `scope: "sessions:read"`, `redirect-uri: "https://gateway.test/"`, 1)
	changesNothing(func() *process { return apply(second) }, 1, "production.yaml:4: gateway:", "Nothing was changed")
	file = good
	apply(strings.ToLower(second), "--overlap", "1h").wantExit(0).wantOutput("~ client shop", "scope: none (was phone)",
		"may now ask for profile", "secret: replaced", "~ webhook crm")
	apply(first).wantExit(0).wantOutput("secret: replaced") // a deployment is rolled back
	apply(second).wantExit(0)
	r.TryAppRefresh(shop, inShop.Device).Want(401)
	shop.Secret = second
	inShop = r.TryAppRefresh(shop, inShop.Device).AppSession()
	isSignedWith(movedCRM, second)
	r.run("webhooks", "rotate", "crm", "--overlap", "1h").wantExit(0)
	changesNothing(func() *process { return apply(second) }, 1, "crm: that secret has been replaced")
	r.run("webhooks", "rotate", "crm").wantExit(0)
	changesNothing(func() *process { return apply(second) }, 1, "crm: that secret has been replaced")
	Equal(t, "a key is listed",
		regexp.MustCompile(`(?i)key|older`).MatchString(r.run("webhooks", "list").wantExit(0).output()), false)
	r.run("clients", "rotate", "shop", "--overlap", "1h").wantExit(0)
	for _, stale := range []string{first, second} {
		changesNothing(func() *process { return apply(stale) }, 1, "shop: that secret has been replaced")
	}

	file = "clients: {pin-admin-system: {scope: admin}}"
	changesNothing(func() *process { return apply(second, "--prune") }, 1, "has no webhooks")
	file += "\nwebhooks:"
	changesNothing(func() *process { return apply(second, "--prune") }, 1, "has no webhooks")
	file += " {}"
	r.Do("GET", "/api/internal/v1/forward-auth", "", Bearer(inShop.Access)).Want(200)
	apply(second, "--prune").wantExit(0).wantOutput("- client gateway", "- webhook crm", "Revoked 1 session of shop")
	r.Do("GET", "/api/internal/v1/forward-auth", "", Bearer(inShop.Access)).Want(401)
	Eventually(t, "the audit is in the log", func() bool { return c.count(`select count(*) from audit_queue`) == 0 })
	Equal(t, "the changes of clients, with the admin's", c.count(`select count(*) from events where type = 'ClientChangedEvent'`), 11)
	r.run("ledger", "admin-actions").wantExit(0).wantOutput("apply-file", "update-webhook", "rotate-webhook", "remove-webhook")
}
