package requests_test

import (
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/requests"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

func TestOnlyASupervisorWhoIsNotTheAskerApprovesAndTheLedgerNamesBoth(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	owner, both := d.customer(), d.hire(staff.Support, staff.Supervisor)
	request := d.ask(both, wish(wire.Reset, owner))
	seen := d.read(request).Seen

	WantError(t, d.tryApprove(both, request, seen), fault.ApprovalRequired)
	WantError(t, d.tryApprove(d.hire(staff.Investigator), request, seen), fault.NotFound)
	Equal(t, "without a supervisor", d.read(request).Status, wire.Waiting)

	NoError(t, d.tryApprove(d.boss, request, seen))
	d.carryOut()
	Equal(t, "with one", d.read(request).Status, wire.Done)
	Equal(t, "the owner is signed in", d.isSignedIn(owner), false)
	last, err := d.log.Events.Last(t.Context(), events.UserStream(owner))
	NoError(t, err)
	envelope, err := events.EnvelopeOf(last)
	NoError(t, err)
	Equal(t, "the asker and the approver", []id.User{envelope.Actor.ID, envelope.Actor.ApprovedBy.ID}, []id.User{both.ID, d.boss.ID})
}

func TestOnlyARevocationOrABlockIsDoneWithoutApproval(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	type outcome struct {
		Status   wire.RequestStatus
		SignedIn bool
	}
	done, waits := outcome{wire.Done, false}, outcome{wire.Waiting, true}
	for action, want := range map[wire.Action]outcome{
		wire.Revoke: done, wire.Block: done,
		wire.Unblock: waits, wire.Unlock: waits, wire.Move: waits, wire.Reset: waits, wire.Reopen: waits, wire.EndProbation: waits,
		wire.Erase: waits, wire.Download: waits,
		wire.Undo: {wire.Waiting, false}, // an intruder is thrown out while it waits
	} {
		owner := d.customer()
		r, err := d.Ask(t.Context(), d.asker, id.NewIdempotencyKey(), wish(action, owner))
		NoError(t, err)
		Equal(t, string(action), outcome{r.Status, d.isSignedIn(owner)}, want)
	}
}

func TestEachRoleAsksOnlyForWhatItsPowersCover(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first, second := d.customer(), d.customer()
	wishes := []requests.Wish{wish(wire.Reset, first), wish(wire.Reset, first, second), wish(wire.Download, first)}
	for role, want := range map[staff.Role][]error{
		staff.Support:      {nil, fault.Forbidden, nil},
		staff.Investigator: {nil, nil, nil},
		staff.Counsel:      {fault.Forbidden, fault.Forbidden, nil},
		staff.Supervisor:   {fault.Forbidden, fault.Forbidden, fault.Forbidden},
	} {
		t.Run(string(role), func(t *testing.T) {
			by := d.hire(role)
			for i, w := range wishes {
				_, err := d.Ask(t.Context(), by, id.NewIdempotencyKey(), w)
				WantError(t, err, want[i])
			}
		})
	}
}

func TestAKeyMakesOneRequestForOnePerson(t *testing.T) {
	t.Parallel()
	d, key := newDesk(t), id.NewIdempotencyKey()
	move := wish(wire.Move, d.customer())
	move.To = phone.Number(NewPhone())
	first, err := d.Ask(t.Context(), d.asker, key, move)
	NoError(t, err)

	d.log.Advance(time.Minute)
	again, err := d.Ask(t.Context(), d.asker, key, move)
	NoError(t, err)
	Equal(t, "the repeat", again, first)
	_, err = d.Ask(t.Context(), d.hire(staff.Support), key, move)
	WantError(t, err, fault.IdempotencyKeyReused)
	move.To = phone.Number(NewPhone())
	_, err = d.Ask(t.Context(), d.asker, key, move)
	WantError(t, err, fault.IdempotencyKeyReused)
}

func TestAnApproverMustHaveSeenThisRequestWithTheAccountAsItIs(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	owner := d.customer()
	request, other := d.ask(d.asker, wish(wire.Reset, owner)), d.ask(d.asker, wish(wire.Reset, owner))
	WantError(t, d.tryApprove(d.boss, request, ""), fault.AccountChanged)
	WantError(t, d.tryApprove(d.boss, request, d.read(other).Seen), fault.AccountChanged)

	seen := d.read(request).Seen
	d.log.Append(owner, logtest.Rename("Anna"))
	WantError(t, d.tryApprove(d.boss, request, seen), fault.AccountChanged)
	Equal(t, "the approver is told", d.read(request).Accounts[0].Effect.ChangedSince, true)

	d.approve(request)
	Equal(t, "after a second look", d.read(request).Status, wire.Running)
}

func TestARequestThatIsDeclinedOrADayOldCannotBeApproved(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	declined, old := d.ask(d.asker, wish(wire.Reset, d.customer())), d.ask(d.asker, wish(wire.Reset, d.customer()))
	seenDeclined, seenOld := d.read(declined).Seen, d.read(old).Seen

	d.decline(declined)
	WantError(t, d.tryApprove(d.boss, declined, seenDeclined), fault.RequestClosed)

	d.log.Advance(24*time.Hour - time.Second)
	Equal(t, "within the day", d.read(old).Status, wire.Waiting)
	d.log.Advance(time.Second)
	Equal(t, "after it", d.read(old).Status, wire.Lapsed)
	WantError(t, d.tryApprove(d.boss, old, seenOld), fault.RequestClosed)
}

func TestAnApprovedRequestIsNotCarriedOutADayLater(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	owner := d.customer()
	request := d.ask(d.asker, wish(wire.Erase, owner))
	d.approve(request)

	d.log.Advance(24 * time.Hour)
	d.carryOut()

	Equal(t, "the result", d.read(request).Accounts[0].Result,
		&wire.Result{Refusal: fault.RequestClosed, NotDone: []wire.Action{wire.Erase}})
	Equal(t, "erased", d.account(owner).Profile().Erased, false)
}

func TestAnAccountThatChangesAfterTheApprovalStopsOnlyItself(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	same, changed := d.customer(), d.customer()
	request := d.ask(d.asker, wish(wire.Reset, same, changed))
	d.approve(request)

	d.log.Append(changed, logtest.Rename("Anna"))
	d.carryOut()

	r := d.read(request)
	Equal(t, "the request", r.Status, wire.Incomplete)
	Equal(t, "the results", []*wire.Result{r.Accounts[0].Result, r.Accounts[1].Result}, []*wire.Result{
		{RevokedSessionsCount: 1, Status: events.Active}, {Refusal: fault.AccountChanged, NotDone: []wire.Action{wire.Reset}},
	})
	Equal(t, "signed in", []bool{d.isSignedIn(same), d.isSignedIn(changed)}, []bool{false, true})
}

func TestABlockWinsOverAnUnblockThatWasAskedForEarlier(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	owner := d.customer()
	d.ask(d.asker, wish(wire.Block, owner))
	early := d.ask(d.asker, wish(wire.Unblock, owner))

	d.ask(d.asker, wish(wire.Block, owner))
	Equal(t, "the approver is told", d.read(early).Accounts[0].Effect.BarredSince, true)
	d.approve(early)
	d.carryOut()
	Equal(t, "the refusal", d.read(early).Accounts[0].Result.Refusal, fault.AccountChanged)
	Equal(t, "the account", d.account(owner).Profile().Status, events.Blocked)

	d.approve(d.ask(d.asker, wish(wire.Unblock, owner)))
	d.carryOut()
	Equal(t, "after an unblock that was asked for later", d.account(owner).Profile().Status, events.Active)
}

func TestAJobWhoseMoveFailsLeavesTheAccountBlocked(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	blocked, active, taken := d.customer(), d.customer(), d.account(d.customer()).Profile().Phone
	d.ask(d.asker, wish(wire.Block, blocked))
	d.log.Advance(time.Minute)
	unblock, undo := wish(wire.Unblock, blocked), wish(wire.Undo, active)
	unblock.Also, unblock.To = []wire.Action{wire.Reset, wire.Move}, taken
	undo.Also, undo.To, undo.Accounts[0].UndoSince = []wire.Action{wire.Move}, taken, d.Now()

	for _, job := range []struct {
		requests.Wish
		notDone []wire.Action
	}{
		{unblock, []wire.Action{wire.Move, wire.Reset, wire.Unblock}},
		{undo, []wire.Action{wire.Move}}, // an undo goes on, but must not let in whoever has the old number
	} {
		request := d.ask(d.asker, job.Wish)
		Equal(t, "what the approver is told will fail", d.read(request).Accounts[0].Effect.NotDone, job.notDone)
		d.approve(request)
		d.carryOut()

		result := d.read(request).Accounts[0].Result
		Equal(t, "the refusal", result.Refusal, fault.PhoneTaken)
		Equal(t, "what is not done", result.NotDone, job.notDone)
		Equal(t, "the account after "+string(job.Action), d.account(job.Accounts[0].UserID).Profile().Status, events.Blocked)
	}
}

func TestEndingSomeonesSessionDeclinesTheirRequestsAndSigningOutDoesNot(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t), t.Context()
	owner, elsewhere, colleague := d.customer(), d.enter(*d.asker.Desk), d.hire(staff.Support)
	reset, download := d.ask(d.asker, wish(wire.Reset, owner)), d.ask(d.asker, wish(wire.Download, owner))
	colleagues := d.ask(colleague, wish(wire.Reset, owner))
	d.approve(download)
	statuses := func() []wire.RequestStatus {
		return []wire.RequestStatus{d.read(reset).Status, d.read(download).Status, d.read(colleagues).Status}
	}

	WantError(t, d.EndStaffSession(ctx, colleague, d.asker.Desk.ID, "Spite"), fault.Forbidden)
	NoError(t, d.EndStaffSession(ctx, d.asker, d.asker.Desk.ID, ""))
	Equal(t, "after she signs out", statuses(), []wire.RequestStatus{wire.Waiting, wire.Running, wire.Waiting})
	_, err := d.Ask(ctx, d.asker, id.NewIdempotencyKey(), wish(wire.Reset, owner))
	WantError(t, err, fault.Unauthorized)

	NoError(t, d.EndStaffSession(ctx, d.boss, elsewhere.Desk.ID, "She has left"))
	Equal(t, "after a supervisor ends her other session", statuses(), []wire.RequestStatus{wire.Declined, wire.Declined, wire.Waiting})
}

func TestARequestThroughALinkLapsesWithTheSecretThatMadeTheLink(t *testing.T) {
	t.Parallel()
	d, ctx := newDesk(t), t.Context()
	password, err := d.log.Clients.Add(ctx, clients.AdminSystem, clients.Holding(clients.Admin))
	NoError(t, err)
	client, err := d.log.Clients.Authenticate(ctx, clients.AdminSystem, password)
	NoError(t, err)
	linked := d.enter(staff.Session{
		Person: events.Person{ID: id.NewUser()}, ClientID: client.ID, SecretID: client.SecretID,
		Powers: staff.PowersOfClient(client.Scopes),
	})
	request := d.ask(linked, wish(wire.Reset, d.customer()))
	before := d.read(request)

	_, err = d.log.Clients.Rotate(ctx, clients.AdminSystem, 0)
	NoError(t, err)

	Equal(t, "before and after", []wire.RequestStatus{before.Status, d.read(request).Status},
		[]wire.RequestStatus{wire.Waiting, wire.Lapsed})
	WantError(t, d.tryApprove(d.boss, request, before.Seen), fault.RequestClosed)
}

func TestAnErasureTakesTheNumberAndTheReasonOutOfARequest(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	owner := d.customer()
	move := wish(wire.Move, owner)
	move.To = phone.Number(NewPhone())
	request := d.ask(d.asker, move)
	d.decline(request)
	texts := func() []string {
		r := d.read(request)
		return []string{r.PhoneNumber, r.Reason, r.Note}
	}
	Equal(t, "before", texts(), []string{move.To.E164(), "Ticket 7", "No"})

	d.approve(d.ask(d.asker, wish(wire.Erase, owner)))
	d.carryOut()

	Equal(t, "after", texts(), []string{"", "", ""})
}

func TestADownloadPastTheDailyNumberNeedsAnApprovalThatStillStands(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	first, second, third := d.customer(), d.customer(), d.customer()
	download := func(account id.User) error {
		return d.Download(t.Context(), d.asker, events.AdminAccessed{Operation: events.ExportAccount, UserID: account})
	}
	NoError(t, download(first))
	NoError(t, download(first))
	request := d.ask(d.asker, wish(wire.Download, second))
	WantError(t, download(second), fault.ApprovalRequired)

	d.approve(request)
	NoError(t, download(second))
	WantError(t, download(third), fault.ApprovalRequired)

	d.decline(request)
	WantError(t, download(second), fault.ApprovalRequired)

	d.log.Advance(24 * time.Hour)
	NoError(t, download(third))
}

func TestOnePersonDeniesNoMoreThanASlash16InAll(t *testing.T) {
	t.Parallel()
	d := newDesk(t).withReadModels()
	deny := func(by commands.Admin, network string) error {
		source, err := defence.ParseNetwork(network)
		NoError(t, err)
		c := admin.Change{Admin: by, Change: wire.Change{IdempotencyKey: id.NewIdempotencyKey(), Reason: "The wave"}}
		_, _, err = d.Deny(t.Context(), c, source, time.Hour)
		return err
	}
	WantError(t, deny(d.asker, "198.18.0.0/15"), fault.ApprovalRequired)
	NoError(t, deny(d.asker, "198.18.0.0/16"))
	WantError(t, deny(d.asker, "203.0.113.7"), fault.ApprovalRequired)

	NoError(t, deny(d.hire(staff.Investigator), "203.0.113.7"))
	machine := commands.Admin{Person: events.Person{ID: id.NewUser()}, ClientID: clients.AdminSystem}
	NoError(t, deny(machine, "198.18.0.0/15"))
}
