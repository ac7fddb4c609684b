package process

import (
	"encoding/json"
	"testing"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func TestAClientIsUpdatedAndRemovedFromTheCommandLine(t *testing.T) {
	t.Parallel()
	c, shop := newCluster(t), RelyingParty{ID: "shop"}
	r := c.serve()
	update := func(args ...string) *process { return r.run(append([]string{"clients", "update"}, args...)...) }
	shop.Secret = secretOf(r.run("clients", "add", shop.ID, "--redirect-uri", shop.RedirectURI(), "--logout-uri", "https://shop.test/"))
	inShop := r.NewBrowser().Open(shop.Authorize()).SignIn(NewPhone()).Redeem(shop)

	update(shop.ID).wantExit(1).wantOutput("nothing to change")
	update(shop.ID, "--public").wantExit(1).wantOutput("has a secret")
	update(shop.ID, "--scope", "acount").wantExit(1).wantOutput(`unknown scope "acount"`)
	update(shop.ID, "--audience", "none", "--audience", "pin").wantExit(80).wantOutput("cannot stand beside")
	update("nobody", "--audience", "pin").wantExit(1).wantOutput("no client")
	var updated clients.Powers
	NoError(t, json.Unmarshal([]byte(update(shop.ID, "--audience", "pin", "--logout-uri", "none").wantExit(0).stdout.String()), &updated))
	Equal(t, "the app", updated,
		clients.Powers{Scopes: []clients.Scope{}, Audiences: []string{"pin"}, RedirectURIs: []string{shop.RedirectURI()}})
	inShop = r.TryAppRefresh(shop, inShop.Device).AppSession()
	r.Do("GET", "/api/internal/v1/forward-auth", "", Bearer(inShop.Access)).Want(200)

	siem := Bearer(r.MachineToken("siem", r.addClient("siem", "signals")))
	r.Do("POST", "/ssf/stream", "{}", siem).Want(201)
	update("siem", "--scope", "sessions:read").wantExit(0).wantOutput("Removed the stream")
	r.Do("GET", "/ssf/stream", "", siem).Want(403)

	r.run("clients", "remove", shop.ID).wantExit(0).wantOutput("Sessions revoked: 1")
	r.Do("GET", "/api/internal/v1/forward-auth", "", Bearer(inShop.Access)).Want(401)
	r.run("clients", "remove", shop.ID).wantExit(1).wantOutput("no client")
	r.run("ledger", "list").wantExit(0).wantOutput("The app was removed", "an operator")
	Eventually(t, "the audit is in the log", func() bool { return c.count(`select count(*) from audit_queue`) == 0 })
	r.run("ledger", "admin-actions").wantExit(0).wantOutput("update-client", "remove-client")
}
