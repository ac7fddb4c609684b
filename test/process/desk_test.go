package process

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "pin.internal/identity/test/apitest"
)

// agent works at the desk under dev.
type agent struct {
	browser
	service *devStack
}

func openAgent(t *testing.T, env ...string) agent {
	t.Parallel()
	b, dir := openBrowser(t), t.TempDir()
	cmd := devCommand(t, dir)
	cmd.Env = append(append(cmd.Env, "IDENTITY_TRUSTED_PROXIES=127.0.0.1/32", "IDENTITY_PROBATION=0s"), env...)
	a := agent{b, startDev(t, dir, cmd)}
	a.do(chromedp.Navigate(a.service.URL + "/console"))
	a.enterAs("support")
	return a
}

func (a agent) answer(d Device, job string) {
	a.t.Helper()
	evaluate[bool](a.browser, `window.left = true`)
	a.press("#sought", d.Phone+kb.Enter)
	a.reads(d.UserID)
	a.job(job)
}

func (a agent) approved() {
	a.t.Helper()
	a.reads("It waits for a supervisor")
	a.enterAs("supervisor")
	a.approve()
	a.enterAs("support")
}

func (a agent) status(d Device) string {
	return As[Profile](a.service.Admin("GET", "/users/"+d.UserID, "")).Status
}

const agentsPin = "739184"

var far = Header{Name: "X-Forwarded-For", Value: "203.0.113.66"}

func TestAnAgentServesEachKindOfCaller(t *testing.T) {
	a := openAgent(t, "IDENTITY_STAFF_DAILY_DOWNLOADS=1")
	s, downloads := a.service, a.keepDownloads()
	Equal(t, "an agent's tabs", a.texts("#tabs a"), []string{"Desk", "Requests"})

	lost := s.NewUser()
	a.answer(lost, "Lost phone")
	a.reads("whoever has the SIM can sign in again")
	a.because("#job", "Her phone was stolen")
	a.reads("The account is blocked")
	s.WantSignedOut(lost)
	a.reads("It was blocked by support")
	empty := s.NewUser()
	a.press("[name=unblock]", " ")
	a.press("[name=phoneNumber]", empty.Phone+kb.Enter)
	a.reads("It would fail: phone taken")
	Equal(t, "forms that ask for it", a.texts(".preview form"), nil)
	a.job("Erase that account")
	a.reads("Erase for good")
	a.inspect("taken", func() { a.reads("Erase for good") })
	a.because(".preview .preview", "She has just made it")
	a.approved()
	a.answer(lost, "Lost phone")
	a.press("[name=unblock]", " ")
	a.press("[name=phoneNumber]", empty.Phone+kb.Enter)
	a.reads("then unblock")
	a.follow("Requests")
	a.reads("those that wait first")
	evaluate[bool](a.browser, "history.back(), true")
	a.reads("Move to another number, then unblock")
	a.because(".preview", "She came to the branch")
	a.approved()
	lost.Phone = empty.Phone
	Equal(t, "whose her new number is", s.SignIn(lost.Phone).UserID, lost.UserID)

	a.answer(lost, "Wants their data")
	a.press("#job [name=reason]", "She asked"+kb.Enter)
	export, err := os.ReadFile(downloads("account.json"))
	NoError(t, err)
	Equal(t, "her data has her number, and the agent's note",
		[]bool{strings.Contains(string(export), lost.Phone), strings.Contains(string(export), "stolen")}, []bool{true, false})

	locked := s.NewUser()
	s.Set(locked, "pin-code", Object("pinCode", agentsPin)).Want(204)
	for range 10 {
		s.TryPin(locked.Phone, "111222")
	}
	Equal(t, "she is locked out", s.TryPin(locked.Phone, agentsPin).Status != 200, true)
	a.answer(locked, "Locked out")
	a.reads("New devices are locked out until")
	a.because("#job", "She mistyped")
	a.reads("The account is unlocked")
	s.TryPin(locked.Phone, agentsPin).Want(200)

	a.job("Wants their data")
	a.press("#job [name=reason]", "She asked too"+kb.Enter)
	a.reads("Nothing was downloaded")
	a.follow("Ask for approval")
	a.approved()
	a.answer(locked, "Wants their data")
	NoError(t, os.Remove(downloads("account.json")))
	a.press("#job [name=reason]", "It is approved"+kb.Enter)
	downloads("account.json")

	a.enterAs("supervisor")
	a.press("#sought", locked.Phone+kb.Enter)
	a.await("#error", "Your role may not look customers up")
	a.set("#sought", "")
	a.press("#sought", "Supp"+kb.Enter)
	a.await("tbody", "unlock-user")
}

func TestAnAgentUndoesWhatAnIntruderDidAndLosesNoWorkWhenTheSessionEnds(t *testing.T) {
	a := openAgent(t)
	s, swapped, robbed := a.service, a.service.NewUser(), a.service.NewUser()
	tick := func(lines ...int) {
		for _, line := range lines {
			a.press(fmt.Sprintf(".tick:nth-of-type(%d) input", line), " ")
		}
	}

	s.Do("PATCH", MePath, Object("firstName", "Eve"), Bearer(swapped.Access), far).Want(200)
	his := s.SignIn(swapped.Phone, far)
	s.Do("PUT", MePath+"/pin-code", Object("pinCode", agentsPin), Bearer(his.Access), far).Want(204)
	a.answer(swapped, "That wasn’t me")
	a.reads("which is not where its session is")
	tick(1)
	a.reads("If that sign-in was not the caller either, tick it")
	a.press("#job [name=reason]", "Only for this job")
	a.job("End sessions or block")
	Equal(t, "another job's reason", a.value("#job .step:last-child [name=reason]"), "")
	a.job("That wasn’t me")
	tick(1, 2, 3)
	a.reads("received the owner’s SMS")
	to := NewPhone()
	a.press("[name=phoneNumber]", to+kb.Enter)
	a.await("#effects", "Eve → none")
	a.press(".preview [name=reason]", "A SIM swap")
	a.inspect("desk", func() { a.await("#effects", "Eve → none") })
	evaluate[bool](a.browser, `(now => Date.now = () => now() + 56 * 60_000)(Date.now), true`)
	a.reads("Your session ends in 4 minutes")
	s.Admin("DELETE", "/staff/sessions/"+List[struct{ ID string }](&s.Client, "/staff/sessions?")[0].ID, "").Want(204)
	a.tap("Ask for approval")
	a.reads("Your session has ended, so this was not done")
	a.follow("Enter as support")
	a.reads("Move to another number, then undo")
	Equal(t, "the ticks, the number and the reason",
		fmt.Sprint(len(a.texts(".tick :checked")), a.value("[name=phoneNumber]"), a.value(".preview [name=reason]")), "2"+to+"A SIM swap")
	a.follow("Ask for approval")
	a.reads("It waits for a supervisor")
	s.WantSignedOut(his)
	a.approved()
	me := s.Me(s.SignIn(to))
	Equal(t, "she has the account, and his name and PIN are gone", me.ID == swapped.UserID && me.FirstName == "" && !me.HasPinCode, true)

	own := NewPhone()
	code := s.CodeOf(own, s.Do("POST", MePath+"/phone/request", Object("phoneNumber", own), Bearer(robbed.Access)).Want(200))
	s.Do("POST", MePath+"/phone/confirm", code.Form(), Bearer(robbed.Access)).Want(200)
	s.Do("DELETE", MePath, "", Bearer(s.SignIn(own, far).Access), far).Want(204)
	a.do(chromedp.Navigate(s.URL + "/console/users/" + robbed.UserID))
	a.reads("The account was closed from one of its sessions")
	a.job("That wasn’t me")
	tick(1)
	a.reads("If that was not the caller either, tick it")
	tick(2)
	Equal(t, "the code went to his own number", strings.Contains(a.reads("chosen since"), "received the owner’s SMS"), false)
	a.because("#job", "He has the number")
	a.reads("It is closed and blocked")
	a.press("[name=unblock]", " ")
	a.tap("Undo an intruder")
	a.reads("Make sure that only the owner receives the SMS to " + robbed.Phone)
	a.because(".preview", "A stolen token")
	a.reads("It waits for a supervisor")
	request := evaluate[string](a.browser, "location.href")
	a.do(chromedp.Navigate(s.URL + "/console/users/" + robbed.UserID))
	a.reads("Requests that are open")
	a.do(chromedp.Navigate(request))
	a.approved()
	a.answer(robbed, "Lost phone")
	a.reads("was undone by support")
	Equal(t, "her account", []string{a.status(robbed), s.SignIn(robbed.Phone).UserID}, []string{"Active", robbed.UserID})
}
