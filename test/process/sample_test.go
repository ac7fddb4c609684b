package process

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
)

// startSample has no grace period, so two tabs that refresh carelessly are signed out as thieves.
func startSample(t *testing.T) (_ *devStack, url string) {
	dir := t.TempDir()
	dev := startDev(t, dir, devCommand(t, dir, "--refresh-grace", "0s"))
	return dev, regexp.MustCompile(`sample app at (\S+)`).FindStringSubmatch(dev.output())[1]
}

// shows waits until an element is visible, is not busy and has the text. It returns all of its text.
func (b browser) shows(selector, text string) (shown string) {
	b.t.Helper()
	Eventually(b.t, selector+" shows "+text, func() bool {
		shown, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf( // it fails while the browser is between pages
			`(e => e.checkVisibility() && !e.closest("[aria-busy]") ? e.textContent : "")(document.querySelector(%q))`, selector)))
		return strings.Contains(shown, text)
	})
	return shown
}

func (b browser) tap(selector, label string) {
	b.t.Helper()
	b.shows(selector, label)
	_, err := chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}) // WebAuthn needs the focus
	NoError(b.t, err)
	evaluate[bool](b, fmt.Sprintf(`document.querySelector(%q).click(), true`, selector))
}

// look checks that the page fits a phone and a desk, and photographs it if asked.
func (b browser) look(name string) {
	b.t.Helper()
	for _, width := range []int64{390, 1280} {
		b.do(chromedp.EmulateViewport(width, 844))
		Equal(b.t, fmt.Sprint(name, " at ", width), strings.Join(evaluate[[]string](b, unreadable), "; "), "")
		if *screenshots != "" {
			b.photograph(fmt.Sprint("sample-", name, "-", width), "dark")
			b.photograph(fmt.Sprint("sample-", name, "-", width), "light")
		}
	}
}

func (b browser) typeCodeOnScreen(sms, field string) {
	b.set(field, regexp.MustCompile(`\d{6}`).FindString(b.shows(sms, "PIN")))
}

func (b browser) signInToSample(phone, name string) {
	b.shows("#send-code", "Phone")
	b.set("#phone", phone)
	b.tap("#send-code button", "Send")
	b.typeCodeOnScreen("#ask-code .sms", "#code")
	b.set("#name", name)
	b.look("code")
	b.tap("#confirm-code button", "Sign in")
	b.shows("#greeting", name)
}

func TestANewcomerGoesThroughTheSampleInTwoTabs(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSample(t)
	b.do(chromedp.Navigate(strings.Replace(url, "localhost", "127.0.0.1", 1)))
	b.addAuthenticator(true)
	other, _ := b.openTab(url)
	other.shows("#sign-in", "Sign in")
	b.tap("#use-passkey", "passkey")
	b.shows("#sign-in .error", "No passkey was used")
	b.look("sign-in")

	const name = "<b>Anna</b>"
	phone := NewPhone()
	b.signInToSample(phone, name)
	other.shows("#greeting", name)

	b.tap("#withdraw button", "Withdraw")
	b.shows("#money .error", "needs a passkey")
	// The service asks for a step-up only 15 minutes after the sign-in, so this stands in for that one answer.
	evaluate[bool](b, `window.fetch = (send => request => request.url?.endsWith("/passkeys/options")
		? (window.fetch = send, Response.json({code: "IDENTITY_REAUTHENTICATION_REQUIRED"}, {status: 403})) : send(request))(fetch), true`)
	b.tap("#add-passkey", "Add")
	b.typeCodeOnScreen("#step-up .sms", "#proof-code")
	b.tap("#prove-by-code button", "Confirm")
	b.shows("#passkeys", "Added")
	b.tap("#withdraw button", "Withdraw")
	b.tap("#cancel", "Cancel")
	b.shows("#money .error", "Nothing was withdrawn")
	b.tap("#withdraw button", "Withdraw")
	b.shows("#step-up", "Confirm")
	b.look("step-up")
	b.tap("#prove-by-passkey", "passkey")
	other.shows("#cash", "$12,230.00")
	b.set("#amount", "99999")
	b.tap("#withdraw button", "Withdraw")
	b.shows("#money .error", "no more than you have")

	tablet := dev.SignIn(phone, Header{Name: "User-Agent", Value: "<img src=x>" + strings.Repeat("long", 20)})
	b.shows("#devices", "<img src=x>")
	b.look("account")
	b.tap("#devices button", "Sign out")
	Eventually(t, "one device is left", func() bool { return len(b.texts("#devices li")) == 1 })
	dev.WantSignedOut(tablet)

	b.tap("#revoke", "Revoke")
	b.shows("#notice", "session has ended")
	other.shows("#notice", "session has ended")
	Equal(t, "active sessions", len(dev.Sessions(tablet.UserID, "status=Active")), 0)

	b.tap("#use-passkey", "passkey")
	other.shows("#greeting", name)

	// With the network gone, only the other tab's word can sign this one out.
	const unplug = `window.fetch = () => Promise.reject(new TypeError()), true`
	evaluate[bool](b, unplug)
	b.shows("#offline", "out of reach")
	b.shows("#greeting", name)
	evaluate[bool](other, unplug)
	other.tap("#sign-out", "Sign out")
	b.shows("#sign-in", "Sign in")
	Equal(t, "active sessions while offline", len(dev.Sessions(tablet.UserID, "status=Active")), 1)
	b.do(chromedp.Reload())
	Eventually(t, "the sign-out reaches the service", func() bool { return len(dev.Sessions(tablet.UserID, "status=Active")) == 0 })
	b.shows("#sign-in", "Sign in")
}

func TestATabWaitsForAnothersRefreshAndFinishesItIfThatTabCloses(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, url := startSample(t)
	b.do(chromedp.Navigate(url))
	b.signInToSample(NewPhone(), "Anna")
	doomed, closeDoomed := b.openTab(url)
	doomed.shows("#greeting", "Anna")

	// The test carries the tab's refresh to the service, so that the browser hears nothing of the answer, not even its cookie.
	const anHourLater = `Date.now = (now => () => now() + 3600e3)(Date.now);`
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
	b.shows("#greeting", "Anna")
}

func TestServeHasNoSample(t *testing.T) {
	t.Parallel()
	r := newCluster(t).serve()
	for _, path := range []string{"/", "/assets/app.js", "/sample/portfolio"} {
		status, _ := fetch(t, "GET", r.URL+path)
		Equal(t, path, status, 404)
	}
}
