package process

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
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

const (
	hostile = `<img src=x onerror="document.title='owned'"></bdi>`
	chrome  = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"
)

func wantSigned(t *testing.T, env []string, caseFile string) {
	key := writeFile(t, "key.pem", identity(t, env, "ledger", "key").wantExit(0).stdout.String())
	identity(t, nil, "ledger", "check", caseFile, "--public-key", key).wantExit(0).wantOutput("The signature is good")
}

// It goes from the complaint to the file that contains the wave, and the report.
func TestTheDemosCaseIsWorkedInTheConsoleByKeyboard(t *testing.T) {
	t.Parallel()
	b, dir := openBrowser(t), t.TempDir()
	service := startDev(t, dir, devCommand(t, dir, "--demo"))
	link, _ := consoleLink(service.process)
	downloads := b.keepDownloads()
	b.do(chromedp.Navigate(link))
	b.await(".legend", "TokenReuse 9")
	b.inspect("revocations")
	b.press(".filters select", "T")
	b.press(".primary", kb.Enter)
	b.await(".legend strong", "9 revocations")
	Equal(t, "rows", len(b.texts("tbody tr")), 9)

	b.press("nav [href='/failures']", kb.Enter)
	b.await("#deviceId tr", "emulator-555413")
	Equal(t, "failures", b.texts(".legend strong"), []string{"26 failed sign-ins"})
	b.inspect("failures")

	b.press("#find input", demo.Phone+kb.Enter)
	b.await("#state h3", "1 device signed in")
	Equal(t, "lanes", b.texts(".lane .tag"), []string{"AdminBlock", "TokenReuse", "AdminBlock", "Active"})
	b.await("#verdict", "Record intact")
	b.press("#history tr.moved button", kb.Enter)
	b.await("#state", "python-requests")
	Equal(t, "the replay is in view", b.sees("#state"), true)
	b.press("#next", kb.Enter)
	b.press("#slider", kb.ArrowRight+kb.ArrowRight)
	b.do(chromedp.Navigate(evaluate[string](b, "location.href")))
	b.await("#state", "203.0.113.66")
	b.inspect("user")
	b.press("#slider", kb.Home)
	b.await("#state h3", "not yet registered")
	b.press("#report", kb.Enter)
	report := downloads("case-*.html")
	b.press("#case-file", kb.Enter)
	wantSigned(t, service.env, downloads("case-*.jsonl"))

	b.press("#history a[href$='203.0.113.66']", kb.Enter)
	b.await("#chosen", "21 of 21 accounts")
	b.press(".filters select", "A c")
	b.press(".primary", kb.Enter)
	b.await("#chosen", "9 of 21 accounts")
	b.inspect("search")
	b.press("#find input", "DROP@example.net"+kb.Enter)
	b.await("#chosen", "13 of 13 accounts")
	b.press("tbody tr:last-child input", " ")
	b.press("#save", kb.Enter)
	saved := downloads("accounts-*.csv")
	shown := command(t, service.env, "identity", append(strings.Fields(b.texts("#command")[0])[1:], "--yes")...)
	shown.Dir = filepath.Dir(saved)
	start(t, shown).wantExit(0).wantOutput("12 users reset", "11 rows: undid email pinCode")

	b.press("nav [href='/admin-actions']", kb.Enter)
	b.await("tbody tr", "reset-security")
	b.inspect("admin-actions")

	b.do(chromedp.Navigate("file://" + report))
	b.await("#ended", "two parties held this session")
	b.await("#history", "drop@example.net")
	b.await("#looks", "read state")
	b.inspect("report")
}

func TestTheReportStandsAloneAndSaysWhatIsHeldAndWhatIsBroken(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r, path := c.serve(), filepath.Join(t.TempDir(), "case.html")
	code := r.RequestCode(NewPhone())
	d := r.Confirm(code.Form("firstName", hostile), Header{Name: "User-Agent", Value: chrome}).Device(code.Phone)
	counsel := Bearer(r.MachineToken("counsel", r.addClient("counsel", "ledger:hold")))
	r.Admin("POST", "/users/"+d.UserID+"/hold", Object("reason", "Case 7"), counsel).Want(200)
	r.Revoke(d.UserID, "").Want(200)
	write := func(path string, exitCode int, texts ...string) {
		r.run("ledger", "report", d.Phone, "-o", path).wantExit(exitCode)
		page, err := os.ReadFile(path)
		NoError(t, err)
		for _, text := range texts {
			Equal(t, "the page has "+text, strings.Contains(string(page), text), true)
		}
		Equal(t, "what it would load or run", regexp.MustCompile(`<(script|img|link)|url\(|ZgotmplZ`).FindString(string(page)), "")
	}
	write(path, 0, "In force", "Case 7", "Chrome on Windows", "Admin "+r.AdminID, "Record intact", "&lt;img")
	wantSigned(t, r.env, strings.TrimSuffix(path, "html")+"jsonl")
	r.run("ledger", "report", d.Phone, "-o", path).wantExit(1).wantOutput("exists")

	_, err := c.db.Exec(t.Context(), `update events set data = replace(data, 'AdminBlock', 'UserLogout')`)
	NoError(t, err)
	write(path+".again", 1, "Record NOT intact", ` broken">`)
}

func TestTheConsoleShowsHostileTextAsText(t *testing.T) {
	t.Parallel()
	b, r := openBrowser(t), newCluster(t).serve()
	code := r.RequestCode(NewPhone())
	d := r.Confirm(code.Form("firstName", hostile), Header{Name: "User-Agent", Value: hostile}).Device(code.Phone)
	r.Revoke(d.UserID, Object("reason", hostile)).Want(200)

	link, origin := consoleLink(r.run("console"))
	for _, view := range []struct{ url, selector string }{
		{link, "tbody"}, {origin + "/admin-actions", "tbody"}, {origin + "/users/" + d.UserID, "h1"},
		{origin + "/users/" + d.UserID, "#lanes"}, {origin + "/search?deviceId=" + url.QueryEscape(hostile), "h1"},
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
	t.Parallel()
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
	user := origin + "/api/cases/" + d.UserID
	Equal(t, "a wrong ticket, the link, and it again in that browser and in another",
		[]int{status(jar, "GET", link+"x", nil), status(jar, "GET", link, nil), status(jar, "GET", link, nil),
			status(nil, "GET", link, nil)},
		[]int{403, 200, 200, 403})
	Equal(t, "with and without the cookie", []int{status(jar, "GET", user, nil), status(nil, "GET", user, nil)}, []int{200, 403})
	Equal(t, "changes", []int{status(jar, "DELETE", user, nil), status(jar, "POST", origin+"/api/users/"+d.UserID+"/block", nil)},
		[]int{405, 404})
	Equal(t, "another host", status(jar, "GET", user, func(r *http.Request) { r.Host = "rebound.test" }), 403)
	Equal(t, "another page", status(jar, "GET", user, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") }), 403)
}
