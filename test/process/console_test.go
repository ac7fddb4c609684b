package process

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// It goes from the complaint to the report, and from the finding to every account of the wave.
func TestTheDemosCaseIsWorkedInTheConsoleByKeyboard(t *testing.T) {
	t.Parallel()
	b, dir := openBrowser(t), t.TempDir()
	service := startDev(t, dir, devCommand(t, dir, "--demo"))
	downloads := b.keepDownloads()
	b.do(chromedp.Navigate(service.URL + "/console/revocations"))
	b.enterAs("investigator")
	b.await(".legend", "TokenReuse 9")
	b.inspect("revocations")
	b.press(".filters select", "T")
	b.press(".primary", kb.Enter)
	b.await(".legend strong", "9 revocations")
	Equal(t, "rows", len(b.texts("tbody tr")), 9)

	b.press("nav [href$='/failures']", kb.Enter)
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
	b.press("#export-case", kb.Enter)
	b.press("#files [name=reason]", "Complaint 7"+kb.Enter)
	report := downloads("case-*.html")
	b.press("#case-file", kb.Enter)
	wantSigned(t, service.env, downloads("case-*.jsonl"))

	b.press("#history a[href$='203.0.113.66']", kb.Enter)
	b.await("#chosen", "21 of 21 accounts")
	b.press(".filters select", "A c")
	b.press(".primary", kb.Enter)
	b.await("#chosen", "9 of 21 accounts")
	b.press("tbody tr:last-child input", " ")
	evaluate[bool](b, "history.back(), true")
	b.await("#chosen", "20 of 21 accounts")
	b.inspect("search")
	b.press("#find input", "DROP@example.net"+kb.Enter)
	b.await("#chosen", "13 of 13 accounts")
	b.press("tbody tr:last-child input", " ")
	b.await("#chosen", "12 of 13 accounts")

	b.press("nav [href$='/findings']", kb.Enter)
	b.await("h1", "Findings")
	b.inspect("findings")
	b.follow("used twice")
	b.await("#chosen", "9 of 9 accounts")
	b.press("#preview", kb.Enter)
	b.await(".preview h3", "9 accounts")
	b.await("#effects", "d***@e***.net → ")
	b.press("#deny", kb.Enter)
	b.because("section:has(> div > form [name=seconds])", "The wave")
	b.reads("Denied: ")
	b.press("nav [href$='/findings']", kb.Enter)
	b.await("h1", "Findings")
	b.follow("new device")
	b.await("#chosen", "accounts chosen")
	b.press("#preview", kb.Enter)
	b.await("#effects", "d***@e***.net → ")
	b.press("tbody tr:last-child input", " ")
	Equal(t, "a preview of another choice", b.texts(".preview"), nil)
	accounts := b.texts("tbody td:nth-child(2)")
	b.press("#preview", kb.Enter)
	b.await("#effects", "Goes back to")
	b.inspect("wave", func() { b.await("#effects", "Goes back to") })
	b.because(".preview", "The wave of the emulator")
	b.reads("It waits for a supervisor")
	b.enterAs("supervisor")
	b.inspect("request")
	b.approve()
	Equal(t, "the result", b.texts("#progress"), []string{fmt.Sprintf(" Done for %[1]d of %[1]d accounts.", len(accounts)-1)})
	b.inspect("result")
	for _, u := range List[struct{ ID, Email string }](&service.Client, "/users?") {
		if i := slices.Index(accounts, u.ID[:8]); i >= 0 {
			Equal(t, "his email stays only where it was unticked", u.Email == "drop@example.net", i == len(accounts)-1)
		}
	}

	b.press("nav [href$='/requests']", kb.Enter)
	Eventually(t, "the supervisor is told of so many sign-outs", func() bool {
		return len(List[struct{}](&service.Client, "/findings?rule=StaffBlocking")) > 0
	})
	b.inspect("requests", func() { b.reads("signed out unusually many accounts") })

	b.press("nav [href$='/admin-actions']", kb.Enter)
	b.await("tbody tr", "investigator (asserted by dev), approved by supervisor")
	b.inspect("admin-actions")

	b.do(chromedp.Navigate("file://" + report))
	b.await("#ended", "two parties held this session")
	b.await("#history", "drop@example.net")
	b.await("#looks", "read case")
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

	origin := b.enterByLink(r)
	for _, view := range []struct{ url, selector string }{
		{origin + "/revocations", "tbody"}, {origin + "/admin-actions", "tbody"}, {origin + "/users/" + d.UserID, "h1"},
		{origin + "/users/" + d.UserID, "#lanes"}, {origin + "/search?deviceId=" + url.QueryEscape(hostile), "h1"},
	} {
		b.do(chromedp.Navigate(view.url))
		b.await(view.selector, hostile)
		Equal(t, "injected elements", len(b.texts("main img")), 0)
	}
	Equal(t, "the policy lets markup be written",
		evaluate[bool](b, `(() => { try { document.body.innerHTML = ""; return true } catch { return false } })()`), false)
	b.do(chromedp.Navigate(origin + "/revocations?userId=nonsense"))
	b.await("#error", "userId: Must be a GUID")
}
