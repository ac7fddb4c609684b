package process

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// site is an app on a domain of its own. Chromium takes each name under localhost for a different site.
type site struct{ address, url string }

func newSite(t *testing.T, name string) site {
	address := freeAddress(t)
	return site{address, "http://" + strings.Replace(address, "127.0.0.1", name+".localhost", 1)}
}

func (s site) run(t *testing.T, cmd *exec.Cmd) {
	start(t, cmd)
	Eventually(t, s.url+" listens", func() bool { return listens(s.address) })
}

func startOAuth2Proxy(t *testing.T, r *replica, upstream string) site {
	s := newSite(t, "proxy")
	secret := secretOf(r.run("clients", "add", "proxy", "--redirect-uri", s.url+"/oauth2/callback"))
	s.run(t, exec.Command(machine.Program(t, "oauth2-proxy"), "--provider=oidc", "--oidc-issuer-url="+r.URL, "--client-id=proxy",
		"--client-secret="+secret, "--redirect-url="+s.url+"/oauth2/callback", "--code-challenge-method=S256", "--scope=openid phone",
		"--oidc-email-claim=sub", "--email-domain=*", "--cookie-refresh=1s",
		"--backend-logout-url="+r.URL+"/oauth/logout?id_token_hint={id_token}",
		"--skip-jwt-bearer-tokens", "--oidc-extra-audience=pin",
		"--cookie-secret=0123456789abcdef", "--cookie-secure=false", "--skip-provider-button", "--http-address="+s.address,
		"--upstream="+upstream))
	return s
}

const apacheConfig = `
ServerName %[2]s
Listen %[3]s
ServerRoot %[4]s
PidFile pid
ErrorLog /dev/stderr
User nobody
Group nogroup
OIDCProviderMetadataURL %[1]s/.well-known/openid-configuration
OIDCClientID apache
OIDCClientSecret %[5]s
OIDCRedirectURI %[2]s/callback
OIDCCryptoPassphrase "only for this test"
OIDCScope "openid phone"
OIDCPKCEMethod S256
OIDCCookieSameSite On
<Location />
  AuthType openid-connect
  Require valid-user
  ProxyPass %[6]s/
</Location>
`

func startApache(t *testing.T, r *replica, upstream string) site {
	s, dir := newSite(t, "apache"), t.TempDir()
	secret := secretOf(r.run("clients", "add", "apache", "--redirect-uri", s.url+"/callback", "--logout-uri", s.url+"/",
		"--backchannel-logout-uri", "http://"+s.address+"/callback?logout=backchannel"))
	var config strings.Builder
	for module := range strings.FieldsSeq("mpm_event authn_core authz_core authz_user proxy proxy_http auth_openidc") {
		fmt.Fprintf(&config, "LoadModule %[1]s_module /usr/lib/apache2/modules/mod_%[1]s.so\n", module)
	}
	fmt.Fprintf(&config, apacheConfig, r.URL, s.url, s.address, dir, secret, upstream)
	NoError(t, os.WriteFile(filepath.Join(dir, "conf"), []byte(config.String()), 0o600))
	cmd := exec.Command(machine.Program(t, "/usr/sbin/apache2"), "-DFOREGROUND", "-f", filepath.Join(dir, "conf"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // it signals its whole group when it stops
	s.run(t, cmd)
	return s
}

func startOpenIDClient(t *testing.T, r *replica) site {
	s, script := newSite(t, "node"), filepath.Join(t.TempDir(), "app.mjs")
	secret := secretOf(r.run("clients", "add", "node", "--redirect-uri", s.url+"/callback", "--logout-uri", s.url+"/",
		"--backchannel-logout-uri", "http://"+s.address+"/backchannel"))
	NoError(t, runIn(sdkFolder(t), nil, "node_modules/.bin/esbuild", "--bundle", "--platform=node", "--format=esm", "--outfile="+script,
		"interop/relying-party.ts"))
	s.run(t, exec.Command("node", script, r.URL, s.url, secret))
	return s
}

func TestThreeStockClientsShareOneSignInAndEachWayOfEndingIt(t *testing.T) {
	t.Parallel()
	b, address := openBrowser(t), freeAddress(t)
	// oauth2-proxy has no back channel, and this release of it keeps a session until its ID token expires.
	r := newCluster(t).serve("IDENTITY_ACCESS_TTL=4s", "IDENTITY_LISTEN="+address, "IDENTITY_ISSUER=http://"+address,
		"IDENTITY_ADMIN_LISTEN="+freeAddress(t))
	r.URL = "http://" + address
	admin := r.Client
	admin.URL = "http://" + strings.TrimPrefix(r.env[len(r.env)-1], "IDENTITY_ADMIN_LISTEN=")
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "Upstream greets ", r.Header.Get("X-Forwarded-User"), r.Header.Get("Oidc_claim_phone_number"))
	}))
	defer upstream.Close()
	proxy, apache, node := startOAuth2Proxy(t, r, upstream.URL), startApache(t, r, upstream.URL), startOpenIDClient(t, r)
	d := r.NewUser()
	visit := func(url, says string) {
		t.Helper()
		b.do(chromedp.Navigate(url))
		b.reads(says)
	}
	comesToSay := func(url, says string) {
		t.Helper()
		Eventually(t, url+" says "+says, func() bool { b.do(chromedp.Navigate(url)); return strings.Contains(b.reads(""), says) })
	}

	for way, end := range map[string]func(){
		"an admin": func() {
			admin.Revoke(d.UserID, "").Want(200)
			revokedAt := time.Now()
			Eventually(t, "Node hears of it",
				func() bool { _, page := fetch(t, "GET", "http://"+node.address); return page == "Node has nobody" })
			t.Log("the back channel took", time.Since(revokedAt))
		},
		"openid-client": func() { b.do(chromedp.Navigate(node.url + "/sign-out")); b.reads("Node ") },
		"Apache":        func() { visit(apache.url+"/callback?logout="+apache.url+"/", "Phone number") },
		"oauth2-proxy":  func() { visit(proxy.url+"/oauth2/sign_out", "Phone number") },
	} {
		t.Log("ending it through", way)
		visit(proxy.url, "Phone number")
		b.answer("Phone number", d.Phone, "Send me a code")
		b.reads("Enter the code")
		b.answer("Enter the code", r.LastSMS(d.Phone), "Continue")
		b.follow("Not now")
		b.reads("Upstream greets " + d.UserID)
		visit(apache.url, "Upstream greets "+d.Phone)
		visit(node.url+"/sign-in", "Node greets "+d.Phone)
		end()
		comesToSay(node.url, "Node has nobody")
		comesToSay(apache.url, "Phone number")
		comesToSay(proxy.url, "Phone number")
	}

	bearer := r.NewUser()
	through := Client{T: t, URL: "http://" + proxy.address, OtherRelease: true}
	Equal(t, "a bearer token at oauth2-proxy", string(through.Do("GET", "/", "", Bearer(bearer.Access)).Body),
		"Upstream greets "+bearer.UserID)
}

func TestABrowserPostsTheAnswerToTheAppByItself(t *testing.T) {
	t.Parallel()
	b, address := openBrowser(t), freeAddress(t)
	r := newCluster(t).serve("IDENTITY_LISTEN="+address, "IDENTITY_ISSUER=http://"+address)
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "The app was posted ", r.PostFormValue("error"), " and ", r.PostFormValue("state"))
	}))
	defer app.Close()
	shop := RelyingParty{ID: "shop", Secret: secretOf(r.run("clients", "add", "shop", "--redirect-uri", app.URL))}
	b.do(chromedp.Navigate("http://" + address + shop.Authorize("redirect_uri", app.URL, "response_mode", "form_post", "prompt", "none")))
	b.reads("The app was posted login_required and a state")
}
