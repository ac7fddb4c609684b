package process

import (
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
)

// before runs a script ahead of every page's own.
func (b browser) before(script string) {
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	NoError(b.t, err)
}

func TestTheSampleWorksWithoutStorageLocksOrJSONHelpersAndWithAPasswordManager(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSample(t)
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
	b.signInToSample(phone, "Anna")
	b.tap("#add-passkey", "Add")
	b.shows("#passkeys", "Added")
	b.do(chromedp.Reload())
	b.shows("#greeting", "Anna")

	userID := dev.SignIn(phone).UserID
	evaluate[bool](b, `window.online = fetch, window.fetch = () => Promise.reject(new TypeError()), true`)
	b.tap("#sign-out", "Sign out")
	b.shows("#sign-in", "Sign in")
	Equal(t, "active sessions while offline", len(dev.Sessions(userID, "status=Active")), 2)
	evaluate[bool](b, `window.fetch = online, dispatchEvent(new Event("online"))`)
	Eventually(t, "the sign-out reaches the service", func() bool { return len(dev.Sessions(userID, "status=Active")) == 1 })
	b.tap("#use-passkey", "passkey")
	b.shows("#greeting", "Anna")
}

func TestAPausedTabLosesTheLock(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	_, url := startSample(t)
	b.do(chromedp.Navigate(url))
	b.signInToSample(NewPhone(), "Anna")
	paused, _ := b.openTab(url)
	paused.shows("#greeting", "Anna")
	evaluate[bool](paused, `new Promise(held =>
		navigator.locks.request("pin-identity", () => new Promise(() => held(true))).catch(() => {}))`)
	b.before(`window.setInterval = (every => (work, time) => every(work, time == 15000 ? 100 : time))(setInterval)`)
	b.do(chromedp.Reload())
	b.shows("#greeting", "Anna")
}
