package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func startAuthJS(t *testing.T, r *replica) site {
	s, script := newSite(t, "authjs"), filepath.Join(t.TempDir(), "app.cjs") // Express calls require, which a bundled ES module lacks
	// By default Auth.js never calls userinfo.
	secret := secretOf(r.run("clients", "add", "authjs", "--redirect-uri", s.url+"/auth/callback/pin",
		"--id-token-claims", "profile,email"))
	NoError(t, runIn(sdkFolder(t), nil, "node_modules/.bin/esbuild", "--bundle", "--platform=node", "--outfile="+script,
		"interop/authjs.ts"))
	s.run(t, exec.Command("node", script, r.URL, s.url, secret))
	return s
}

func startSpringLogin(t *testing.T, r *replica) site {
	dir := t.TempDir()
	NoError(t, os.CopyFS(dir, os.DirFS("testdata/spring-login")))
	buildWithMaven(t, dir)
	s := newSite(t, "spring")
	secret := secretOf(r.run("clients", "add", "spring", "--redirect-uri", s.url+"/login/oauth2/code/pin",
		"--backchannel-logout-uri", "http://"+s.address+"/logout/connect/back-channel/pin"))
	cmd := exec.Command("java", "-XX:TieredStopAtLevel=1", "-jar", filepath.Join(dir, "target/login-1.jar"))
	cmd.Env = append(os.Environ(), "ISSUER="+r.URL, "SECRET="+secret, "PORT="+strings.TrimPrefix(s.address, "127.0.0.1:"))
	s.run(t, cmd)
	return s
}

func TestAuthJSAndSpringShareOneSignInOnTheirDefaultSettings(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	address := freeAddress(t)
	// The browser is the account's second device, and on probation it would get no email.
	r := newCluster(t).serve("IDENTITY_LISTEN="+address, "IDENTITY_ISSUER=http://"+address, "IDENTITY_PROBATION=0s")
	r.URL = "http://" + address
	spring, authJS := startSpringLogin(t, r), startAuthJS(t, r)
	d := r.NewUser()
	r.Do("PATCH", MePath, Object("firstName", "Anna", "email", "anna@example.org"), Bearer(d.Access)).Want(200)
	b := openBrowser(t) // only now, so that the builds do not use up its time limit
	signInToBoth := func() {
		b.do(chromedp.Navigate(authJS.url + "/auth/signin"))
		b.follow("Sign in with PIN Identity")
		b.answer("Phone number", d.Phone, "Send me a code")
		b.reads("Enter the code")
		b.answer("Enter the code", r.LastSMS(d.Phone), "Continue")
		b.follow("Not now")
		b.reads("Auth.js greets Anna at anna@example.org")
		b.do(chromedp.Navigate(spring.url))
		b.reads("Spring greets " + d.UserID)
	}

	signInToBoth()
	b.do(chromedp.Navigate(spring.url + "/logout"))
	b.follow("Log Out")
	b.reads("You are signed out of every app")

	signInToBoth() // Auth.js has kept its own cookie, but a new sign-in needs a proof again
	r.Revoke(d.UserID, "").Want(200)
	Eventually(t, "Spring hears of it on the back channel", func() bool {
		b.do(chromedp.Navigate(spring.url))
		return strings.Contains(b.reads(""), "Phone number")
	})
}
