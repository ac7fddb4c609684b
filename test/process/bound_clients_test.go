package process

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/go-jose/go-jose/v4"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func bundleInterop(t *testing.T, source string, flags ...string) (script string) {
	script = filepath.Join(t.TempDir(), "app.mjs")
	NoError(t, runIn(sdkFolder(t), nil, "node_modules/.bin/esbuild", append(flags, "--bundle", "--outfile="+script, "interop/"+source)...))
	return script
}

// serveAsIssuer starts a replica that stock clients can discover.
func serveAsIssuer(t *testing.T) *replica {
	address := freeAddress(t)
	r := newCluster(t).serve("IDENTITY_LISTEN="+address, "IDENTITY_ISSUER=http://"+address)
	r.URL = "http://" + address
	return r
}

func (b browser) signInAt(url string, r *replica) (phone string) {
	b.t.Helper()
	phone = r.NewUser().Phone
	b.do(chromedp.Navigate(url))
	b.answer("Phone number", phone, "Send me a code")
	b.reads("Enter the code")
	b.answer("Enter the code", r.LastSMS(phone), "Continue")
	b.follow("Not now")
	return phone
}

// wantUseless shows an app's tokens with no key, and with another.
func wantUseless(r *replica, app string, copied OAuthAnswer, refreshError string) {
	r.T.Helper()
	Equal(r.T, "the token is bound", Claims(copied.Access).Binding.Key != "", true)
	for _, thief := range []*Client{&r.Client, r.Holding(NewKey())} {
		thief.Do("GET", "/oauth/userinfo", "", Bearer(copied.Access)).Want(401)
		refusal := As[OAuthAnswer](thief.TryAppRefresh(RelyingParty{ID: app}, Device{Refresh: copied.Refresh}))
		Equal(r.T, "refresh", refusal.Error, refreshError)
	}
}

func TestOIDCClientTSBindsAPagesTokensWhateverItsClockSays(t *testing.T) {
	t.Parallel()
	machine.OnlyIfLong(t)
	r := serveAsIssuer(t)
	script, err := os.ReadFile(bundleInterop(t, "bound-page.ts"))
	NoError(t, err)
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<body data-issuer=%q><script>%s</script>`, r.URL, script)
	}))
	defer app.Close()
	home := strings.Replace(app.URL, "127.0.0.1", "page.localhost", 1)
	r.run("clients", "add", "page", "--public", "--redirect-uri", home+"/callback").wantExit(0)

	for _, ahead := range []time.Duration{0, time.Hour} {
		b := openBrowser(t)
		b.before(fmt.Sprintf(`Date.now = (now => () => now() + %d)(Date.now)`, ahead.Milliseconds()))
		b.reads("The page greets " + b.signInAt(home, r) + " with DPoP and DPoP")
		var copied OAuthAnswer
		NoError(t, json.Unmarshal([]byte(evaluate[string](b, `sessionStorage["oidc.user:`+r.URL+`:page"]`)), &copied))
		wantUseless(r, "page", copied, "invalid_grant")
	}
}

func TestOpenIDClientSignsInToAnAppThatIsHeldToFAPI(t *testing.T) {
	t.Parallel()
	b, r, s, key := openBrowser(t), serveAsIssuer(t), newSite(t, "fapi"), NewKey()
	public, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}})
	NoError(t, err)
	private, err := json.Marshal(jose.JSONWebKey{Key: key.Private})
	NoError(t, err)
	keysFile := filepath.Join(t.TempDir(), "jwks.json")
	NoError(t, os.WriteFile(keysFile, public, 0o600))
	r.run("clients", "add", "fapi", "--fapi", "--jwks-file", keysFile, "--redirect-uri", s.url+"/callback").wantExit(0)
	app := start(t, exec.Command("node", bundleInterop(t, "fapi-app.ts", "--platform=node", "--format=esm"), r.URL, s.url, string(private)))
	Eventually(t, "the app listens", func() bool { return listens(s.address) })

	b.reads("Node greets " + b.signInAt(s.url+"/sign-in", r) + " with dpop and dpop") // the library lowers the case
	app.awaitOutput("refresh_token")
	var copied OAuthAnswer
	NoError(t, json.Unmarshal([]byte(app.stdout.String()), &copied))
	wantUseless(r, "fapi", copied, "invalid_client")

	// Not even the app itself gets a bearer token.
	asserted := r.TryAppRefresh(RelyingParty{ID: "fapi"}, Device{Refresh: copied.Refresh},
		"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer", "client_assertion", key.Assertion("fapi", r.URL))
	Equal(t, "a refresh without a DPoP proof", As[OAuthAnswer](asserted).Error, "invalid_dpop_proof")
}
