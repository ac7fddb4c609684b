package process

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

// verify returns the approval that has reached the owner's device.
func (a agent) verify(d Device) string {
	a.t.Helper()
	a.job("Verify the caller")
	a.reads("Read this number out")
	waiting := a.service.Approvals(d)
	Equal(a.t, "approvals that wait", len(waiting), 1)
	Equal(a.t, "the number to read out", a.texts("#caller .number"), []string{waiting[0].BindingMessage})
	return waiting[0].ID.String()
}

func (a agent) askForReset(d Device) {
	a.t.Helper()
	a.answer(d, "Locked out")
	a.job("Reset every way of signing in…")
	a.because(".preview", "She has forgotten them")
	a.reads("It waits for a supervisor")
}

func TestAnAgentVerifiesACallerAndTheSupervisorSeesHow(t *testing.T) {
	a := openAgent(t)
	s, her := a.service, a.service.NewUser()
	a.answer(her, "Verify the caller")
	a.await("#caller", "Nothing was sent. The account has no trusted device")

	s.Set(her, "pin-code", Object("pinCode", agentsPin)).Want(204)
	s.Decline(her, a.verify(her), "").Want(204)
	a.await("#caller", "It was declined")
	approval := a.verify(her)
	act := s.Approvals(her)[0].AuthorizationDetails[0].Text
	a.do(chromedp.Reload())
	a.look("caller-waits", "Read this number out")
	reads := evaluate[int](a.browser, `performance.getEntriesByType("resource").filter(e => e.name.includes("/caller")).length`)
	Equal(t, "it polls", reads > 2, false)
	s.TryGive(her, approval, Object("pinCode", agentsPin)).Want(204)
	a.look("caller-verified", "Your next request for this account")

	a.askForReset(her)
	a.enterAs("supervisor")
	a.await("#caller", "with the account’s PIN on a trusted device")
	a.look("caller-request", "Under a day old: the PIN and the device’s trust")
	a.enterAs("support")
	a.askForReset(her)
	a.await("#caller", "Not verifiedAn earlier request has used the verification up")

	a.answer(her, "Locked out")
	s.Decline(her, a.verify(her), "?unasked=true").Want(204)
	a.await("#caller .alarm", "a caller was not the owner")
	a.job("Verify the caller")
	a.look("caller-denied", "stops all others for an hour")
	a.do(chromedp.Reload())
	a.await("#desk li", "the owner did not ask for it")
	Equal(t, "lanes", a.texts(".lane .tag"), []string{"Active"})
	Equal(t, "marks of a new address or a lockout", a.texts("#lanes .moved, #lanes .lockout"), nil)
	run := func(args ...string) string { return identity(t, s.env, args...).wantExit(0).stdout.String() }
	for where, shown := range map[string]string{
		"the console": a.texts("#history")[0],
		"the command": run("ledger", "timeline", her.UserID),
		"the report":  string(s.Admin("GET", "/ledger/users/"+her.UserID+"/report", "").Want(200).Body),
	} {
		for _, words := range []string{"Approval given by PIN", "Verification of the caller used for a request", act} {
			Equal(t, where+" says "+words, strings.Contains(shown, words), true)
		}
		Equal(t, "times of expiry in "+where, strings.Count(strings.ToLower(shown), "valid until"), 4)
	}

	Eventually(t, "the finding is raised", func() bool { return len(List[wire.Finding](&s.Client, "/findings?rule=UnaskedApproval")) > 0 })
	Equal(t, "the command names the client", strings.Contains(run("ledger", "findings"), "pin-console"), true)
	a.enterAs("investigator")
	a.follow("Findings")
	a.follow("A client asked for an approval")
	a.look("caller-finding", "Client pin-console")
	a.await("tbody", her.UserID[:8])
	Equal(t, "what a client's finding offers", a.texts("main button:not([hidden])"), []string{"Close"})
}
