package process

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"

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

func TestAClientsKeysComeFromAFileAndNeedNoSecret(t *testing.T) {
	t.Parallel()
	r, dir, first, second := newCluster(t).serve(), t.TempDir(), NewKey(), NewKey()
	save := func(name, text string) string {
		NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	saveKey := func(key *Signer) string {
		set, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}})
		NoError(t, err)
		return save("keys.json", string(set))
	}
	statusWith := func(key *Signer) int {
		return r.AsApp(RelyingParty{}, "/oauth/token", "grant_type", "client_credentials",
			"client_assertion", key.Assertion("edge", "https://identity.test"),
			"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer").Status
	}
	added := r.run("clients", "add", "edge", "--scope", "sessions:read", "--jwks-file", saveKey(first)).wantExit(0).output()
	Equal(t, "a secret is printed", strings.Contains(added, "Secret"), false)
	r.run("clients", "rotate", "edge").wantExit(1).wantOutput("has no secret")

	file := save("a.yaml", "clients:\n  edge: {scope: 'sessions:read', jwks-file: keys.json}")
	r.run("apply", file).wantExit(0).wantOutput("Nothing to change")
	saveKey(second)
	r.run("apply", file).wantExit(0).wantOutput("jwks-file: "+second.Thumbprint(), "cannot be given to it again")
	Equal(t, "the old key and the new", []int{statusWith(first), statusWith(second)}, []int{401, 200})

	r.run("clients", "update", "edge", "--fapi").wantExit(0)
	Equal(t, "without DPoP", statusWith(second), 400)
	r.run("clients", "update", "edge", "--jwks-file", "none").wantExit(1).wantOutput("fapi: it needs")
	r.run("clients", "update", "edge", "--fapi=false").wantExit(0)
	Equal(t, "once that is lifted", statusWith(second), 200)
	Eventually(t, "the audit names the new key", func() bool {
		return strings.Contains(r.Admin("GET", "/ledger/admin-actions", "").String(), second.Thumbprint())
	})
}
