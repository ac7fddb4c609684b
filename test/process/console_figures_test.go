package process

import (
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "pin.internal/identity/test/apitest"
)

// desk is a console in a browser, over a service that trusts X-Forwarded-For.
type desk struct {
	browser
	*cluster
	service *replica
	origin  string
}

func openDesk(t *testing.T) desk {
	t.Parallel()
	d := desk{browser: openBrowser(t), cluster: newCluster(t, "IDENTITY_TRUSTED_PROXIES=127.0.0.1/32")}
	d.service = d.serve()
	d.do(chromedp.EmulateViewport(1280, 800))
	d.origin = d.enterByLink(d.service)
	return d
}

func (d desk) open(path, selector, text string) {
	d.browser.t.Helper()
	d.do(chromedp.Navigate(d.origin + path))
	d.await(selector, text)
}

func TestTheConsolesListsNeverDisagreeWithThemselves(t *testing.T) {
	d := openDesk(t)
	r, phone := d.service, NewPhone()
	var last Device
	for range 2 {
		for range 80 {
			last = r.SignIn(phone, Header{Name: "User-Agent", Value: chrome},
				Header{Name: "X-Forwarded-For", Value: "2001:db8:85a3:8d3f:1319:8a2e:3704:7348"})
		}
		r.Revoke(last.UserID, Object("reason", "A long note that says why every one of these sessions was revoked")).Want(200)
	}
	r.Admin("POST", "/users/"+r.AdminID+"/block", "").Want(404)

	d.open("/revocations?from="+url.QueryEscape(time.Now().Format(time.RFC3339Nano))+"&to=2100-01-01", "main", "Nothing matches")
	Equal(t, "the count just after the last one", d.texts(".legend strong"), []string{"0 revocations"})

	d.open("/revocations", ".legend strong", "160 revocations")
	evaluate[bool](d.browser, `[1, 1, 2].map((detail) =>
		document.querySelector(".more").dispatchEvent(new MouseEvent("click", {detail}))), true`)
	Eventually(t, "more rows show", func() bool { return len(d.texts("tbody tr")) > 50 })
	d.press(".filters select", "T")
	rows := d.texts("tbody tr")
	Equal(t, "rows, and different ones, after a double click", []int{len(rows), len(slices.Compact(slices.Sorted(slices.Values(rows))))},
		[]int{100, 100})
	for _, shown := range []int{150, 160} {
		d.press(".more", kb.Enter)
		Eventually(t, "more rows show", func() bool { return len(d.texts("tbody tr")) == shown })
	}
	Equal(t, "the focus after the last page", evaluate[int](d.browser, "document.activeElement.sectionRowIndex ?? -1"), 150)

	d.press(".presets button:nth-of-type(3)", kb.Enter)
	d.await(".legend strong", "0 revocations")
	Equal(t, "the reason after a preset", d.value("[name=reason]"), "TokenReuse")
	evaluate[bool](d.browser, "history.back(), true")
	d.await(".legend strong", "160 revocations")
	Equal(t, "the reason after Back", d.value("[name=reason]"), "")

	d.open("/users/"+last.UserID, "#lanes", "Chrome on Windows")
	Equal(t, "lanes", len(d.texts(".lane .tag")), 160)
	d.inspect("many-devices")
	d.open("/admin-actions?actorId="+r.AdminID, "tbody", "80 revoked")
	Equal(t, "an admin's changes", d.texts("td:nth-child(3)"),
		[]string{"revoke-sessions", "revoke-sessions", "enter-console", "link-console", "add-client"})
	d.open("/admin-actions?kind=refusal", "tbody", "refused: user not found")

	for typed, heading := range map[string]string{last.UserID[:8]: "User", "tel:" + phone: "User", "Анна " + phone: "User",
		r.AdminID[:8]:             "What staff did",
		"2001:db8:85a3:8d3f::/64": "Address"} {
		d.open("/failures", "h1", "Failed")
		d.press("#find input", typed+kb.Enter)
		d.await("h1", heading)
	}
	d.press("#find input", strings.ToUpper(last.SessionID[:8])+kb.Enter)
	d.await(".sought", last.SessionID[:8])
	d.follow("an hour")
	d.reads("Devices")
	d.await(".sought", last.SessionID[:8])
	d.press("#find input", "nobody"+kb.Enter)
	d.await("#error", "No device, user, session or member of staff matches")
}

func TestTheConsoleReadsAndShowsTimesPlainly(t *testing.T) {
	d := openDesk(t)
	user := "/users/" + d.service.NewUser().UserID
	_, err := chromedp.Call(d.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Europe/Moscow"})
	NoError(t, err)
	for _, zone := range []string{"UTC", "Europe/Moscow"} {
		d.open(user+"?at=2020-03-03T15:00:00+03:00", "#state h3", "2020-03-03 12:00:00 UTC: not yet registered")
		if zone != "UTC" {
			d.set("#zone", zone)
			d.await("#state h3", "2020-03-03 15:00:00 Europe/Moscow")
		}
		d.await("th", "Time ("+zone+")")
		d.set("#instant", strings.Replace(d.texts("#history tr:last-child time")[0], " ", "T", 1))
		d.await("#state h3", "1 device signed in")
	}
	for path, message := range map[string]string{
		user + "?at=yesterday": "“yesterday” in the address is not a time", "/revocations?from=2026-02-30": "is not a time",
		"/revocations?from=2026-03-03&to=2026-03-02": "To must be later than From.", "/failures?from=2999-01-01": "From is in the future.",
	} {
		d.open(path, "#error", message)
	}
}

func TestTheConsoleMarksEditedEventsAndSaysWhenItCannotAnswer(t *testing.T) {
	d := openDesk(t)
	r := d.service
	device := r.NewUser()
	for range 5 {
		device = r.Refresh(device)
	}
	r.Revoke(device.UserID, "").Want(200)
	d.awaitReaders()
	_, err := d.db.Exec(t.Context(), `update events set data = case revision when 1 then 'junk' end,
		packed = set_byte(packed, length(packed) - 3, get_byte(packed, length(packed) - 3) # 1)
		where stream like 'user-%' and revision in (1, 5)`)
	NoError(t, err)
	d.open("/users/"+device.UserID, "#verdict", "Record NOT intact")
	Equal(t, "marked rows", d.texts("tr.broken td:first-child"), []string{"1", "5"})
	Equal(t, "findings that link to them", d.texts(".findings a"), []string{"No. 1", "No. 5"})
	d.inspect("broken")

	address := evaluate[string](d.browser, "location.href")
	pick := func() { d.press("#event-2 button", kb.Enter) }
	r.signal(syscall.SIGSTOP)
	pick()
	d.await("#error", "slow to answer")
	r.stop(syscall.SIGKILL)
	d.await("#error", "The service does not answer")
	Equal(t, "the message is in view", d.sees("#error"), true)
	Equal(t, "the address", evaluate[string](d.browser, "location.href"), address)
	r.restart()
	d.press("#error button", kb.Enter)
	d.await("#state h3", "1 device signed in")

	r.run("clients", "remove", "pin-admin-system").wantExit(0)
	pick()
	d.await("#error", "Your session has ended")
}
