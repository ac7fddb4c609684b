package process

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
)

// passkeyPage is what an app's page does, and returns the status and the counter that the authenticator signed.
const passkeyPage = `<script>
const post = (path, body, token) => fetch(%q + path, {
	method: "POST", credentials: "include", body: JSON.stringify(body), headers: {Authorization: "Bearer " + token}});
const options = async (path, token) => (await (await post(path + "/options", {}, token)).json()).publicKey;
async function add(token) {
	const path = "/api/investors/me/passkeys", publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(await options(path, token));
	return (await post(path, {credential: await navigator.credentials.create({publicKey})}, token)).status;
}
async function signIn() {
	const path = "/api/investors/auth/passkey", publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(await options(path));
	const credential = await navigator.credentials.get({publicKey});
	return [(await post(path, {credential})).status, new DataView(credential.response.authenticatorData).getUint32(33)];
}
</script>`

func TestPasskeysWorkInChromiumAndOnlyASyncedOneMayStopCounting(t *testing.T) {
	t.Parallel()
	app := httptest.NewUnstartedServer(nil)
	defer app.Close()
	origin := "http://" + strings.Replace(app.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	r := newCluster(t).serve("IDENTITY_CORS_ORIGINS="+origin, "IDENTITY_PASSKEY_RP_ID=localhost", "IDENTITY_PASSKEY_ORIGINS="+origin,
		"IDENTITY_PASSKEY_ANDROID_APPS=")
	app.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, passkeyPage, r.URL) })
	app.Start()
	b := openBrowser(t)
	b.do(chromedp.Navigate(origin))

	for synced, atZero := range map[bool]int{true: 200, false: 400} {
		device := b.addAuthenticator(synced)
		Equal(t, "adding", evaluate[int](b, fmt.Sprintf("add(%q)", r.NewUser().Access)), 201)
		Equal(t, "signing in", evaluate[[]int](b, "signIn()"), []int{200, 2})

		held, err := chromedp.Call(b.ctx, webauthn.GetCredentials, webauthn.GetCredentialsParams{AuthenticatorID: device})
		NoError(t, err)
		_, err = chromedp.Call(b.ctx, webauthn.SetCredentialProperties, webauthn.SetCredentialPropertiesParams{
			AuthenticatorID: device, CredentialID: held.Credentials[0].CredentialID, SignCount: new(-1.0), // which takes its counter away
		})
		NoError(t, err)
		for range 2 {
			Equal(t, "with a counter of 0", evaluate[[]int](b, "signIn()"), []int{atZero, 0})
		}
		_, err = chromedp.Call(b.ctx, webauthn.RemoveVirtualAuthenticator,
			webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: device})
		NoError(t, err)
	}
}
