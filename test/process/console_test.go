package process

import (
	"flag"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"pin.internal/identity/internal/dev/demo"
	. "pin.internal/identity/test/apitest"
)

var screenshots = flag.String("screenshots", "", "a folder to save the console's screenshots in")

func consoleLink(p *process) (link, origin string) {
	p.awaitOutput("/enter?ticket=")
	found := regexp.MustCompile(`(http://\S+)/enter\?ticket=\w+`).FindStringSubmatch(p.output())
	return found[0], found[1]
}

func (b browser) texts(selector string) []string {
	return evaluate[[]string](b, `[...document.querySelectorAll("`+selector+`")].map(e => e.textContent)`)
}

// await returns once the page has loaded and an element of it has the text.
func (b browser) await(selector, text string) {
	b.t.Helper()
	Eventually(b.t, selector+" shows "+text, func() bool {
		// It fails while the browser is between pages.
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](
			`document.querySelector("[aria-busy]") ? "" : [...document.querySelectorAll("`+selector+`")].map(e => e.textContent).join()`))
		return strings.Contains(shown, text)
	})
}

func (b browser) press(selector, keys string) {
	evaluate[bool](b, `!document.querySelector("`+selector+`").focus()`)
	b.do(chromedp.KeyEvent(keys))
}

func (b browser) screenshot(name string) {
	if *screenshots != "" {
		image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		NoError(b.t, err)
		NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), image, 0o644))
	}
}

func TestTheDemosCaseIsSolvedInTheConsoleByKeyboard(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	link, _ := consoleLink(startDev(t, dir, devCommand(t, dir, "--demo")).process)
	b.do(chromedp.EmulateViewport(1280, 1000), chromedp.Navigate(link))
	b.await(".legend", "TokenReuse 9")
	Equal(t, "the bars that stand out", len(b.texts("#chart .peak")) >= 2, true)
	b.screenshot("revocations")

	b.press("select", "T")
	b.press(".filters button", kb.Enter)
	b.await(".legend strong", "9 revocations")
	Equal(t, "rows", len(b.texts("tbody tr")), 9)

	b.press("#find input", demo.Phone+kb.Enter)
	b.await("#state h3", "1 device signed in")
	Equal(t, "lanes", b.texts(".lane .outcome"), []string{"AdminBlock", "TokenReuse", "AdminBlock", "Active"})
	Equal(t, "marks", []int{len(b.texts("#lanes .failure")), len(b.texts("#lanes .lockout")), len(b.texts("#lanes .admin"))},
		[]int{10, 1, 1})
	b.await("#verdict", "Record intact")

	b.press("#history tr.moved button", kb.Enter)
	b.await("#state", "python-requests")
	b.press("#next", kb.Enter)
	b.press("#slider", kb.ArrowRight+kb.ArrowRight)
	b.await("#state", "python-requests")
	b.do(chromedp.Navigate(evaluate[string](b, "location.href")))
	b.await("#state", "203.0.113.66")
	b.screenshot("user")
	b.press("#slider", kb.Home)
	b.await("#state h3", "not yet registered")

	b.press(".facts a", kb.Enter)
	b.await("tbody", "read-timeline")
	b.screenshot("admin-actions")
}

func TestTheConsoleShowsHostileTextAsText(t *testing.T) {
	const hostile = `<img src=x onerror="document.title='owned'"></bdi>`
	b, r := openBrowser(t), newCluster(t).serve()
	code := r.RequestCode(NewPhone())
	d := r.Confirm(code.Form("firstName", hostile), Header{Name: "User-Agent", Value: hostile}).Device(code.Phone)
	r.Revoke(d.UserID, Object("reason", hostile)).Want(200)

	link, origin := consoleLink(r.run("console"))
	for _, view := range []struct{ url, selector string }{
		{link, "tbody"}, {origin + "/admin-actions", "tbody"}, {origin + "/users/" + d.UserID, "h1"},
		{origin + "/users/" + d.UserID, "#lanes"},
	} {
		b.do(chromedp.Navigate(view.url))
		b.await(view.selector, hostile)
		Equal(t, "injected elements", len(b.texts("main img")), 0)
	}
	Equal(t, "the policy lets markup be written",
		evaluate[bool](b, `(() => { try { document.body.innerHTML = ""; return true } catch { return false } })()`), false)
	b.do(chromedp.Navigate(origin + "/?userId=nonsense"))
	b.await("#error", "userId: Must be a GUID")
}

func TestTheConsoleLetsInOneBrowserAndOnlyReads(t *testing.T) {
	r := newCluster(t).serve()
	d := r.NewUser()
	link, origin := consoleLink(r.run("console"))
	jar, err := cookiejar.New(nil)
	NoError(t, err)
	status := func(jar http.CookieJar, method, url string, change func(*http.Request)) int {
		request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
		NoError(t, err)
		if change != nil {
			change(request)
		}
		response, err := (&http.Client{Jar: jar}).Do(request)
		NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	user := origin + "/api/users/" + d.UserID
	Equal(t, "a wrong ticket, the link, the link again",
		[]int{status(jar, "GET", link+"x", nil), status(jar, "GET", link, nil), status(nil, "GET", link, nil)},
		[]int{403, 200, 403})
	Equal(t, "with and without the cookie", []int{status(jar, "GET", user, nil), status(nil, "GET", user, nil)}, []int{200, 403})
	Equal(t, "changes", []int{status(jar, "DELETE", user, nil), status(jar, "POST", user+"/block", nil)}, []int{405, 404})
	Equal(t, "another host", status(jar, "GET", user, func(r *http.Request) { r.Host = "rebound.test" }), 403)
	Equal(t, "another page", status(jar, "GET", user, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") }), 403)
}
