package process

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

const realm = `{
	"realm": "company", "enabled": true, "groups": [{"name": "Help desk"}, {"name": "Leads"}, {"name": "Sales"}], "users": [%s],
	"clients": [{
		"clientId": "console", "secret": "only for this test", "redirectUris": ["%s/console/callback"],
		"attributes": {"pkce.code.challenge.method": "S256"},
		"protocolMappers": [{"name": "groups", "protocol": "openid-connect", "protocolMapper": "oidc-group-membership-mapper",
			"config": {"claim.name": "groups", "full.path": "true", "id.token.claim": "false", "userinfo.token.claim": "true"}}]
	}]
}`

const employee = `{"username": "%[1]s", "enabled": true, "email": "%[1]s@company.test", "firstName": "A", "lastName": "B",
	"groups": [%[2]q], "credentials": [{"type": "password", "value": "%[1]s"}]}`

// It is not parallel, since Keycloak needs most of a small machine to start.
func TestStaffSignInWithKeycloakAndTheLedgerHasTheirNames(t *testing.T) {
	b, provider, admin := openBrowser(t), freeAddress(t), "http://"+freeAddress(t)
	machine.Program(t, "mvn")
	var employees []string
	for name, group := range map[string]string{"agent": "Help desk", "lead": "Leads", "seller": "Sales"} {
		employees = append(employees, fmt.Sprintf(employee, name, group))
	}
	_, port, _ := strings.Cut(provider, ":")
	keycloak := start(t, exec.Command("../../scripts/keycloak.sh", "start", t.TempDir(), port,
		writeFile(t, "realm.json", fmt.Sprintf(realm, strings.Join(employees, ","), admin))))
	issuer := "http://" + provider + "/realms/company"
	r := newCluster(t).serve("IDENTITY_ADMIN_LISTEN="+strings.TrimPrefix(admin, "http://"), "IDENTITY_URL="+admin,
		"IDENTITY_STAFF_ISSUER="+issuer, "IDENTITY_STAFF_CLIENT_ID=console", "IDENTITY_STAFF_CLIENT_SECRET=only for this test",
		"IDENTITY_STAFF_ROLES=Help desk=support, /Leads=Supervisor")
	d, to := r.NewUser(), NewPhone()
	r.Do("GET", "/console", "").Want(404)
	r.run("console").wantExit(0).wantOutput("company's account", admin+"/console\n")
	for _, stage := range []string{"Updating the configuration", "Quarkus augmentation completed", "Initializing database",
		"Listening on"} {
		keycloak.awaitOutput(stage)
	}

	signIn := func(name, path string) {
		_, err := chromedp.Call(b.ctx, network.ClearBrowserCookies, cdp.Empty{})
		NoError(t, err)
		b.do(chromedp.Navigate(admin + "/console" + path))
		b.follow("Sign in with your company")
		b.reads("Username or email")
		b.press("#username", name)
		b.press("#password", name+kb.Enter)
	}
	signIn("seller", "")
	b.reads(`The provider named "/Sales"`)

	signIn("agent", "/users/"+d.UserID)
	b.job("Lost phone")
	b.press("[name=phoneNumber]", to+kb.Enter)
	b.because(".preview", "She came to the branch")
	b.reads("It waits for a supervisor")
	b.follow("Sign out")
	b.reads("Sign in with your company")

	signIn("lead", "")
	b.follow("Move to another number")
	b.approve()
	Equal(t, "whose the number is", r.SignIn(to).UserID, d.UserID)
	r.run("ledger", "timeline", d.UserID).wantExit(0).wantOutput("agent (verified), approved by lead (verified)")
}
