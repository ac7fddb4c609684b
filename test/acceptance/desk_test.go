package acceptance

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func wishFor(action string, devices ...Device) Wish {
	w := Wish{Action: action, Reason: "Ticket 7"}
	for _, d := range devices {
		w.Accounts = append(w.Accounts, Target{UserID: d.UserID})
	}
	return w
}

func (w *world) statusOf(d Device) string {
	return As[Profile](w.Admin("GET", "/users/"+d.UserID, "").Want(200)).Status
}

func because(reason string) Header {
	return Header{Name: "X-Admin-Reason", Value: url.PathEscape(reason)}
}

// holdAppends keeps back each append that holds a text, until release. reached says that one has come.
func (w *world) holdAppends(text string) (reached chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	w.t.Cleanup(w.aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
		if slices.ContainsFunc(records, func(r eventstore.Record) bool { return strings.Contains(string(r.Data), text) }) {
			reach()
			<-released
		}
		return write(ctx, records)
	}))
	release = sync.OnceFunc(func() { close(released) })
	w.t.Cleanup(release)
	return reached, release
}

func TestABlockWaitsBehindNoRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, intercepted)
	slow, his, hers := w.NewUser(), w.NewUser(), w.NewUser()
	asker, boss := w.Enter("role", "investigator"), w.Enter("role", "supervisor")
	reached, release := w.holdAppends(string(events.ResetSecurity))
	reset := asker.Ask(wishFor("reset", slow))
	boss.TryApprove(reset).Want(200)
	<-reached

	blocked := As[wire.Request](asker.Call("POST", "/requests", wishFor("block", his, hers).String()).Want(200))
	Equal(t, "by the answer", []string{string(blocked.Status), w.statusOf(his), w.statusOf(hers)}, []string{"Done", "Blocked", "Blocked"})
	Equal(t, "nor does an approved request wait", boss.Approve(asker.Ask(wishFor("unblock", hers))).Status, wire.Done)
	release()
	Equal(t, "the reset", boss.Await(reset).Status, wire.Done)
}

func TestABlockWinsOverAnUnblockThatWasAskedForBeforeIt(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t, intercepted)
	d, agent, boss := w.NewUser(), w.Enter("role", "support"), w.Enter("role", "supervisor")
	w.block(d.UserID)
	early := agent.Ask(wishFor("unblock", d))
	w.block(d.UserID)
	Equal(t, "the approver is told", boss.Request(early).Accounts[0].Effect.BarredSince, true)
	Equal(t, "a block before the approval", boss.Approve(early).Accounts[0].Result.Refusal, "IDENTITY_ACCOUNT_CHANGED")

	late := agent.Ask(wishFor("unblock", d))
	reached, release := w.holdAppends(string(events.UnblockUser))
	boss.TryApprove(late).Want(200)
	<-reached
	w.addReplica().Admin("POST", "/users/"+d.UserID+"/block", "").Want(200)
	release()
	Equal(t, "a block after the approval", []string{string(boss.Await(late).Status), w.statusOf(d)}, []string{"Incomplete", "Blocked"})
	Equal(t, "asked for again", boss.Approve(agent.Ask(wishFor("unblock", d))).Accounts[0].Result.Status, events.Active)
}

func TestNothingThatAnIntruderDoesHoldsUpAnUndo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	first, second := w.NewUser(), w.NewUser()
	w.advance(time.Minute)
	wish := wishFor("undo", first, second)
	for i, d := range []Device{first, second} {
		wish.Accounts[i].UndoSince = w.now().Format(time.RFC3339)
		w.Do("PATCH", MePath, Object("email", "thief@example.net"), Bearer(d.Access)).Want(200)
	}
	asker, boss := w.Enter("role", "investigator"), w.Enter("role", "supervisor")
	preview := asker.Call("POST", "/requests/preview", wish.String()).Want(200).String()
	path := asker.Ask(wish)
	w.WantSignedOut(first, second)
	look := boss.Call("GET", path, "").Want(200)
	for _, whole := range []string{first.Phone, "thief@"} {
		Equal(t, "many accounts show "+whole, strings.Contains(preview+look.String(), whole), false)
	}

	back := w.SignIn(second.Phone)
	w.Do("PATCH", MePath, Object("firstName", "Veto"), Bearer(back.Access)).Want(200)
	boss.Call("POST", path+"/approve", Object("seen", As[wire.Request](look).Seen)).Want(200)
	done := boss.Await(path)
	Equal(t, "the request", done.Status, wire.Done)
	Equal(t, "the account that he changed", done.Accounts[1].Result.Undone, []events.Setting{"firstName", "email"})
	w.WantSignedOut(back)
}

func TestAnAccountThatHasChangedStopsOnlyItself(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	first, second := w.NewUser(), w.NewUser()
	asker, boss := w.Enter("role", "investigator"), w.Enter("role", "supervisor")
	path := asker.Ask(wishFor("reset", first, second))
	seen := boss.Request(path).Seen
	w.Set(second, "password", Object("password", password)).Want(204)
	boss.Call("POST", path+"/approve", Object("seen", boss.Request(asker.Ask(wishFor("reset", first, second))).Seen)).Want(409)
	boss.Call("POST", path+"/approve", Object("seen", seen)).Want(200)

	done := boss.Await(path)
	Equal(t, "the request", done.Status, wire.Incomplete)
	Equal(t, "the first", *done.Accounts[0].Result, wire.Result{RevokedSessionsCount: 1, Status: "Active"})
	Equal(t, "the second", *done.Accounts[1].Result, wire.Result{Refusal: "IDENTITY_ACCOUNT_CHANGED", NotDone: []wire.Action{"reset"}})
	w.Refresh(second)
}

func TestAJobIsOneRequestAndOpensTheAccountLast(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, agent, boss := w.NewUser(), w.Enter("role", "support"), w.Enter("role", "supervisor")
	w.block(d.UserID)
	job := wishFor("unblock", d)
	job.Also, job.PhoneNumber = []string{"reset", "move"}, NewPhone()
	path, apart := agent.Ask(job), w.Enter("role", "investigator").Ask(wishFor("unblock", d))
	Equal(t, "the order", boss.Request(path).Steps, []wire.Action{"move", "reset", "unblock"})
	Equal(t, "the warning", boss.Request(apart).Accounts[0].Conflicts[0].Steps, boss.Request(path).Steps)
	open := As[wire.Page[wire.Request]](agent.Call("GET", "/requests?userId="+d.UserID, "").Want(200)).Items
	Equal(t, "on the account's page", []int{len(open), len(open[0].Accounts[0].Conflicts)}, []int{2, 1})
	boss.Call("POST", apart+"/decline", Object("reason", "It is in the other")).Want(200)
	Equal(t, "whose the declined one was", boss.Request(apart).Accounts[0].Owner.PhoneNumber, d.Phone)

	empty := w.SignIn(job.PhoneNumber)
	Equal(t, "who has the number", boss.Request(path).Accounts[0].Effect.TakenBy.String(), empty.UserID)
	Equal(t, "without the move", boss.Approve(path).Accounts[0].Result.NotDone, []wire.Action{"move", "reset", "unblock"})
	Equal(t, "it stays shut", w.statusOf(d), "Blocked")
	boss.Approve(agent.Ask(wishFor("erase", empty)))
	Equal(t, "once the number is free", boss.Approve(agent.Ask(job)).Status, wire.Done)
	Equal(t, "whose it is", w.SignIn(job.PhoneNumber).UserID, d.UserID)

	for _, also := range [][]string{{"erase"}, {"unblock"}, {"undo", "reset"}, {""}} {
		job.Also = slices.Concat(also, []string{"move"})
		agent.Call("POST", "/requests", job.String()).Want(400)
	}
}

func TestAnUndoGoesOnAfterAMoveButNeverOpensTheOldNumber(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	agent, boss := w.Enter("role", "support"), w.Enter("role", "supervisor")
	for _, isTaken := range []bool{false, true} {
		d := w.NewUser()
		w.advance(time.Minute)
		job := wishFor("undo", d)
		job.Also, job.PhoneNumber, job.Accounts[0].UndoSince = []string{"move"}, NewPhone(), w.now().Format(time.RFC3339)
		path := agent.Ask(job)
		seen := boss.Request(path).Seen
		w.Do("DELETE", MePath, "", Bearer(w.SignIn(d.Phone).Access)).Want(204)
		want := wire.Difference{Setting: "status", From: "Archived", To: "Active"}
		if isTaken {
			want.To = "Blocked"
			w.SignIn(job.PhoneNumber)
		}
		Equal(t, "the preview has the outcome", slices.Contains(boss.Request(path).Accounts[0].Effect.Changes, want), true)
		boss.Call("POST", path+"/approve", Object("seen", seen)).Want(200)
		Equal(t, "the move is left out", boss.Await(path).Accounts[0].Result.NotDone != nil, isTaken)
		Equal(t, "the account", w.statusOf(d), want.To)
	}
}

func TestAPreviewShowsABlockThatAClosureHides(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, agent := w.NewUser(), w.Enter("role", "support")
	w.Do("DELETE", MePath, "", Bearer(d.Access)).Want(204)
	w.block(d.UserID)
	Equal(t, "the account", As[wire.User](agent.Call("GET", "/users/"+d.UserID, "").Want(200)).Blocked, true)
	Equal(t, "an unblock alone", agent.Request(agent.Ask(wishFor("unblock", d))).Accounts[0].Effect.Changes,
		[]wire.Difference{{Setting: "status", From: "Archived, Blocked", To: "Archived"}})
}

func TestADenialThatReachesFarTakesTwoPeople(t *testing.T) {
	t.Parallel()
	w := newWorld(t, watched, func(w *world) { w.config.StaffLimits.DeniedAccounts = 2 })
	for i := range 4 {
		w.SignIn(NewPhone(), forwardedFor(fmt.Sprintf("198.51.%d.7", i)))
	}
	asker, boss := w.Enter("role", "investigator"), w.Enter("role", "supervisor")
	deny := func(network string) *Response { return asker.Call("POST", "/denials", denialOf("ipAddress", network)) }
	deny("45.0.0.0/8").WantProblem(403, "IDENTITY_APPROVAL_REQUIRED")
	Equal(t, "the preview says so",
		As[wire.Reach](asker.Call("POST", "/denials/preview", Object("ipAddress", "198.51.0.0/22")).Want(200)).NeedsApproval, true)
	wide := wire.Ban{Source: wire.Source{IPAddress: "198.0.0.0/8"}, Seconds: 60}
	path := asker.Ask(Wish{Action: "deny", Reason: "The wave", Denial: wide})
	Equal(t, "whom it would reach", boss.Request(path).Reach.Accounts, 4)
	Equal(t, "before the approval", List[wire.Denial](w.Client, "/denials?"), nil)
	Equal(t, "with it", boss.Approve(path).Status, wire.Done)

	Equal(t, "one account each, at once", Tally(AtOnce(4, func(i int) *Response { return deny(fmt.Sprintf("198.51.%d.0/24", i)) })),
		map[string]int{"200": 2, "IDENTITY_APPROVAL_REQUIRED": 2})
	w.Admin("POST", "/denials", denialOf("ipAddress", "45.0.0.0/8")).Want(200)
	Equal(t, "page by page", len(List[wire.Denial](w.Client, "/denials?limit=1")), 4)
	covering := List[wire.Denial](w.Client, "/denials?ipAddress=198.9.9.9")
	Equal(t, "those of one address", []bool{len(covering) == 1, covering[0].Approved}, []bool{true, true})
}

func TestADownloadNeedsAReasonAndPastTheDailyNumberAnApproval(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.StaffLimits.Downloads = 2 })
	people, asker := AtOnce(5, func(int) Device { return w.NewUser() }), w.Enter("role", "investigator")
	files := func(d Device) []string {
		return []string{"/users/" + d.UserID + "/export", "/ledger/users/" + d.UserID + "/report", "/ledger/export?userId=" + d.UserID}
	}
	download := func(path string) *Response { return asker.Call("GET", path, "", because("Жалоба 7")) }
	for _, path := range files(people[0]) {
		asker.Call("GET", path, "").WantInvalid("X-Admin-Reason")
		download(path).Want(200)
	}
	answers := AtOnce(4, func(i int) *Response { return download(files(people[i+1])[i%3]) })
	Equal(t, "at once", Tally(answers), map[string]int{"200": 1, "IDENTITY_APPROVAL_REQUIRED": 3})
	refused := people[1+slices.IndexFunc(answers, func(r *Response) bool { return r.Status == 403 })]
	path := asker.Ask(wishFor("download", refused))
	download(files(refused)[0]).Want(403)
	boss := w.Enter("role", "supervisor")
	boss.Approve(path)
	download(files(refused)[0]).Want(200)

	audit := List[wire.AdminAction](w.Client, "/ledger/admin-actions?kind=read&order=newest&userId="+refused.UserID)[0]
	Equal(t, "the audit", []string{*audit.Comment, audit.Actor.ApprovedBy.Name}, []string{"Жалоба 7", "supervisor"})
	boss.Call("POST", path+"/decline", Object("reason", "That is enough")).Want(200)
	download(files(refused)[0]).Want(403)
	download(files(people[0])[0]).Want(200)
	w.advance(day)
	asker = w.Enter("role", "investigator")
	download(files(people[4])[0]).Want(200)
}

func TestUnusualReadingOrBlockingRaisesAFindingForSupervisors(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) {
		w.config.Findings, w.config.StaffLimits.Reads, w.config.StaffLimits.Blocks = true, 15, 15
	})
	people, boss := AtOnce(3, func(int) Device { return w.NewUser() }), w.Enter("role", "supervisor")
	calm, busy := w.Enter("role", "support"), w.Enter("role", "investigator")
	for i, d := range people {
		w.block(d.UserID) // a machine client is no member of staff
		calm.Call("GET", "/users/"+people[i%2].UserID, "").Want(200)
		busy.Call("GET", "/users/"+d.UserID, "").Want(200)
		busy.Call("POST", "/users/"+d.UserID+"/block", Object("reason", "Spite")).Want(200)
	}
	seenBy := func(s Staff) []wire.Finding {
		return As[wire.Page[wire.Finding]](s.Call("GET", "/findings", "").Want(200)).Items
	}
	Eventually(t, "both are found", func() bool { return len(seenBy(boss)) >= 2 })
	var found []string
	for _, f := range seenBy(boss) {
		found = append(found, f.Staff.Name+" "+string(f.Rule))
	}
	Equal(t, "findings", slices.Sorted(slices.Values(found)), []string{"investigator StaffBlocking", "investigator StaffReading"})

	path := "/findings/" + seenBy(boss)[0].ID.String()
	Equal(t, "what he sees of them", len(seenBy(busy)), 0)
	busy.Call("GET", path, "").Want(403)
	busy.Call("POST", path+"/close", Object("note", "Nothing to see")).Want(403)
	boss.Call("POST", path+"/close", Object("note", "Suspended")).Want(200)
	named := As[wire.Page[events.Person]](boss.Call("POST", "/staff/search", Object("name", "INVEST")).Want(200)).Items
	Equal(t, "by name", named, []events.Person{*seenBy(boss)[0].Staff})
}

func TestARequestEndsWithItsAskersStandingAndNoReaderDeclinesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, boss := w.NewUser(), w.Enter("role", "supervisor")
	asker := w.Enter("ticket", w.ticket())
	linked, file := asker.Ask(wishFor("reset", d)), asker.Ask(wishFor("download", d))
	narrow := As[struct {
		Token string `json:"access_token"`
	}](w.Do("POST", "/oauth/token",
		"grant_type=client_credentials&scope=ledger:read&client_id=pin-admin-system&client_secret="+w.AdminSecret, FormType)).Token
	for token, status := range map[string]int{w.tokenWith(clients.LedgerRead): 404, narrow: 403} {
		reader := w.Enter("ticket", w.ticket(Bearer(token)))
		reader.Call("POST", linked+"/decline", Object("reason", "I have his name")).Want(404)
		reader.Call("POST", file+"/decline", Object("reason", "I may download too")).Want(status)
	}
	boss.Approve(file)
	boss.Call("POST", file+"/decline", Object("reason", "On second thoughts")).Want(200)
	NoError(t, w.stores.Clients.Remove(t.Context(), "pin-admin-system"))
	Equal(t, "once its client is removed", boss.Request(linked).Status, wire.Lapsed)

	end := func(by Staff, session string) {
		by.Call("DELETE", "/staff/sessions/"+session, Object("reason", "Left")).Want(204)
	}
	agent := w.Enter("role", "support")
	path, download, session := agent.Ask(wishFor("reset", d)), agent.Ask(wishFor("download", d)), agent.SessionID()
	boss.Approve(download)
	end(agent, session)
	seen := boss.Request(path).Seen
	Equal(t, "once she has signed out", boss.Request(path).Status, wire.Waiting)
	end(boss, session)
	Equal(t, "the approved download", boss.Request(download).Status, wire.Declined)
	other := w.Enter("role", "support").Ask(wishFor("unlock", d))
	idle := w.Enter("role", "support")
	session = idle.SessionID()
	end(idle, session)
	end(boss, session)
	Equal(t, "one from another of her sessions", boss.Request(other).Status, wire.Declined)
	boss.Call("POST", path+"/approve", Object("seen", seen)).WantProblem(409, "IDENTITY_REQUEST_CLOSED")
	Equal(t, "why", boss.Request(path).Note, "The asker's session was ended")
}

func TestEndingALiveSessionDeclinesItsRequestsWithoutAReadModel(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	agent, boss := w.Enter("role", "support"), w.Enter("role", "supervisor")
	path := agent.Ask(wishFor("reset", w.NewUser()))
	w.awaitReader(subscription.Projector)
	w.exec(`alter table staff_entries rename session_id to unreadable`)
	boss.Call("DELETE", "/staff/sessions/"+agent.SessionID(), Object("reason", "Left")).Want(204)
	Equal(t, "the request", boss.Request(path).Status, wire.Declined)
}

func TestWhatCannotBeAuditedIsNotDecided(t *testing.T) {
	t.Parallel()
	w := newWorld(t, intercepted)
	agent, boss := w.Enter("role", "support"), w.Enter("role", "supervisor")
	path := agent.Ask(wishFor("reset", w.NewUser()))
	seen, session := boss.Request(path).Seen, agent.SessionID()
	mend := w.aroundAppends(func(context.Context, []eventstore.Record, appendFunc) error { return errors.New("disk on fire") })
	boss.Call("POST", path+"/approve", Object("seen", seen)).Want(500)
	boss.Call("POST", path+"/decline", Object("reason", "No")).Want(500)
	boss.Call("DELETE", "/staff/sessions/"+session, Object("reason", "Left")).Want(500)
	mend()
	Equal(t, "the request, to its asker", agent.Request(path).Status, wire.Waiting)
}

func TestTheTimelineGivesFieldsAndKeepsCounselsReasonFromSupport(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	d := w.NewUser()
	w.Enter("role", "counsel").Call("POST", "/users/"+d.UserID+"/hold", Object("reason", "Subpoena 9")).Want(200)
	w.Enter("role", "counsel").Ask(wishFor("download", d))
	Equal(t, "counsel's download, on the account's page",
		len(As[wire.Page[wire.Request]](w.Enter("role", "support").Call("GET", "/requests?userId="+d.UserID, "").Want(200)).Items), 0)
	for _, view := range []string{"/timeline", "/case"} {
		for role, reads := range map[string]bool{"support": false, "counsel": true} {
			answer := w.Enter("role", role).Call("GET", "/ledger/users/"+d.UserID+view, "").Want(200)
			Equal(t, role+" reads it in "+view, strings.Contains(answer.String(), "Subpoena"), reads)
		}
	}
	entries := List[wire.Entry](w.Client, "/ledger/users/"+d.UserID+"/timeline?")
	signIn := entries[slices.IndexFunc(entries, func(e wire.Entry) bool { return e.NewDevice })]
	Equal(t, "the sign-in", []string{signIn.Type, signIn.CodeSentTo}, []string{"UserSignedInEvent", d.Phone})
}
