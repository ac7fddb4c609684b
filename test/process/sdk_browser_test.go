package process

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
)

// startSDKPage serves an empty page that has the TypeScript client as `identity`, with the API on the same origin.
// With the query "?dpop", the client binds its tokens.
// There is no grace period, so two tabs that refresh carelessly are signed out as thieves.
func startSDKPage(t *testing.T) (_ *devStack, pageURL string) {
	bundle := exec.Command(filepath.Join(sdkFolder(t), "node_modules/.bin/esbuild"), "--bundle", "--global-name=sdk", "src/client/index.ts")
	bundle.Dir = sdkFolder(t)
	script, err := bundle.Output()
	NoError(t, err)
	site := httptest.NewUnstartedServer(nil)
	t.Cleanup(site.Close)
	pageURL = "http://" + strings.Replace(site.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	dev, _, _ := startSample(t, "--refresh-grace", "0s", "--cors-origins", pageURL)
	api, err := url.Parse(dev.URL)
	NoError(t, err)
	routes := http.NewServeMux()
	routes.Handle("/api/", httputil.NewSingleHostReverseProxy(api))
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<script>%s;
			window.identity = new sdk.IdentityClient({url: location.origin, device: sdk.browserDevice(), dpop: location.search == "?dpop"});
			identity.restore()</script>`, script)
	})
	site.Config.Handler = routes
	site.Start()
	return dev, pageURL
}

func (b browser) signInThroughSDK(dev *devStack, phone string) {
	evaluate[bool](b, "identity.signIn("+dev.RequestCode(phone).Form()+").then(() => true)")
}

func (b browser) becomes(status string) {
	b.t.Helper()
	Eventually(b.t, "the tab is "+status, func() bool { return evaluate[string](b, "identity.state.status") == status })
}

const unplug = `window.online = fetch, window.fetch = () => Promise.reject(new TypeError()), true`

func TestTabsShareASessionAndASignOutWithoutANetworkIsKept(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSDKPage(t)
	b.do(chromedp.Navigate(url))
	other, _ := b.openTab(url)
	other.becomes("signed-out")
	tablet := dev.NewUser()
	b.signInThroughSDK(dev, tablet.Phone)
	other.becomes("signed-in")

	evaluate[bool](b, unplug)
	evaluate[bool](other, unplug)
	evaluate[bool](other, `identity.signOut().catch(() => true)`)
	b.becomes("signed-out")
	Equal(t, "active sessions while offline", len(dev.Sessions(tablet.UserID, "status=Active")), 2)
	b.do(chromedp.Reload())
	Eventually(t, "the sign-out reaches the service", func() bool { return len(dev.Sessions(tablet.UserID, "status=Active")) == 1 })
}

func TestATabWaitsForAnothersRefreshAndFinishesItIfThatTabCloses(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSDKPage(t)
	b.do(chromedp.Navigate(url))
	b.signInThroughSDK(dev, NewPhone())
	doomed, closeDoomed := b.openTab(url)
	doomed.becomes("signed-in")

	// The test carries the tab's refresh to the service, so that the browser hears nothing of the answer, not even its cookie.
	const anHourLater = anHourPasses + `setTimeout(() => identity.accessToken());`
	key := evaluate[string](doomed, anHourLater+`new Promise(caught => window.fetch = (send => request =>
		request.url.endsWith("/refresh") ? new Promise(() => caught(request.headers.get("Idempotency-Key"))) : send(request))(fetch))`)
	var carried Device
	jar, err := chromedp.Call(b.ctx, storage.GetCookies, storage.GetCookiesParams{})
	NoError(t, err)
	for _, cookie := range jar.Cookies {
		if cookie.Name == "pin:refresh" {
			carried = dev.Refresh(Device{Refresh: cookie.Value}, Key(key))
		}
	}

	evaluate[bool](b, anHourLater+"true")
	locks := func() []int {
		return evaluate[[]int](b, `navigator.locks.query().then(({held, pending}) => [held.length, pending.length])`)
	}
	Eventually(t, "this tab waits for its turn", func() bool { return locks()[1] == 1 })
	closeDoomed()
	Eventually(t, "this tab has refreshed", func() bool { return fmt.Sprint(locks()) == "[0 0]" })
	Equal(t, "the active session", dev.Sessions(carried.UserID, "status=Active")[0].ID, carried.SessionID)

	// Only with the successor's cookie does a reload stay signed in.
	b.do(chromedp.Reload())
	b.becomes("signed-in")
}

func TestTheClientWorksWithoutStorageLocksOrJSONHelpersAndWithAPasswordManager(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSDKPage(t)
	b.before(`delete window.indexedDB; delete Navigator.prototype.locks;
		delete PublicKeyCredential.parseCreationOptionsFromJSON; delete PublicKeyCredential.parseRequestOptionsFromJSON;
		for (const call of ["create", "get"]) {
			const native = navigator.credentials[call].bind(navigator.credentials);
			navigator.credentials[call] = options => native(options).then(({id, rawId, type, response}) => Object.setPrototypeOf(
				{id, rawId, type, response, authenticatorAttachment: "platform", getClientExtensionResults: () => ({})},
				PublicKeyCredential.prototype));
		}`)
	b.do(chromedp.Navigate(url))
	b.addAuthenticator(true)
	phone := NewPhone()
	b.signInThroughSDK(dev, phone)
	evaluate[bool](b, `identity.addPasskey().then(() => identity.stepUp("passkey")).then(() => true)`)
	b.do(chromedp.Reload())
	b.becomes("signed-in")

	userID := dev.SignIn(phone).UserID
	evaluate[bool](b, unplug)
	evaluate[bool](b, `identity.signOut().catch(() => true)`)
	b.becomes("signed-out")
	Equal(t, "active sessions while offline", len(dev.Sessions(userID, "status=Active")), 2)
	evaluate[bool](b, `window.fetch = online, dispatchEvent(new Event("online"))`)
	Eventually(t, "the sign-out reaches the service", func() bool { return len(dev.Sessions(userID, "status=Active")) == 1 })
	evaluate[bool](b, `identity.signInWithPasskey().then(() => true)`)
	b.becomes("signed-in")
}

func TestAPausedTabLosesTheLock(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSDKPage(t)
	b.do(chromedp.Navigate(url))
	b.signInThroughSDK(dev, NewPhone())
	paused, _ := b.openTab(url)
	paused.becomes("signed-in")
	evaluate[bool](paused, `new Promise(held =>
		navigator.locks.request("pin-identity", () => new Promise(() => held(true))).catch(() => {}))`)
	b.before(`window.setInterval = (every => (work, time) => every(work, time == 15000 ? 100 : time))(setInterval)`)
	b.do(chromedp.Reload())
	b.becomes("signed-in")
}

// inStore is a script that gives the result of one call to the client's store in IndexedDB.
func inStore(call string) string {
	return `new Promise(done => indexedDB.open("pin-identity").onsuccess = ({target: {result: db}}) => {
		const transaction = db.transaction("pin-identity", "readwrite"), request = transaction.objectStore("pin-identity").` + call + `;
		transaction.oncomplete = () => done(request.result);
		db.close();
	})`
}

// devicesAreBound is a script that calls the service with the token.
const devicesAreBound = `sdk.unwrap(identity.api.GET("/api/investors/me/sessions"))
	.then(({items}) => items.map(({device}) => device.bound === true).join(), error => error.code)`

const anHourPasses = `Date.now = (now => () => now() + 3600e3)(Date.now);`

func TestTheClientBindsEveryTabToOneKeyAndSurvivesItsLoss(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSDKPage(t)
	b.do(chromedp.Navigate(url + "?dpop"))
	other, _ := b.openTab(url + "?dpop")
	b.becomes("signed-out")
	other.becomes("signed-out")
	Equal(t, "keys after a race to make one", evaluate[int](b, inStore(`delete("key")`)+`
		.then(() => Promise.all([1, 2, 3].map(() => sdk.browserDevice().signer())))
		.then(signers => new Set(signers.map(({jwk}) => jwk.x)).size)`), 1)
	Equal(t, "exporting the key", evaluate[string](b, inStore(`get("key")`)+`
		.then(({privateKey}) => crypto.subtle.exportKey("jwk", privateKey))
		.then(() => "exported", error => error.name)`), "InvalidAccessError")

	b.signInThroughSDK(dev, NewPhone())
	userID := evaluate[string](b, "identity.state.userId")
	other.becomes("signed-in")
	b.do(chromedp.Reload())
	b.becomes("signed-in")
	Equal(t, "after a reload", evaluate[string](b, devicesAreBound), "true")

	evaluate[bool](other, `window.works = indexedDB.open, indexedDB.open = () => { throw new DOMException("", "UnknownError") }, true`)
	Equal(t, "while the store fails", evaluate[string](other, anHourPasses+devicesAreBound), "NO_ANSWER")
	Equal(t, "once the store works", evaluate[string](other, "indexedDB.open = works;"+devicesAreBound), "true")

	evaluate[bool](b, inStore(`delete("key")`)+".then(() => true)")
	Equal(t, "without the key", evaluate[string](b, anHourPasses+devicesAreBound), "SIGNED_OUT")
	other.becomes("signed-out")
	Equal(t, "sessions, since another origin might have the key", len(dev.Sessions(userID, "status=Active")), 1)
	other.signInThroughSDK(dev, NewPhone())
	b.becomes("signed-in")
	Equal(t, "with a new key", evaluate[string](b, devicesAreBound), "true")
}

func TestWithoutIndexedDBTabsShareAKeyUntilAReload(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSDKPage(t)
	b.do(chromedp.Navigate(url))
	other, _ := b.openTab(url)
	for _, tab := range []browser{b, other} {
		tab.before("delete window.indexedDB")
		tab.do(chromedp.Navigate(url + "?dpop"))
		tab.becomes("signed-out")
	}
	b.signInThroughSDK(dev, NewPhone())
	other.becomes("signed-in")
	Equal(t, "in the other tab", evaluate[string](other, devicesAreBound), "true")
	b.do(chromedp.Reload())
	b.becomes("signed-out")
}
