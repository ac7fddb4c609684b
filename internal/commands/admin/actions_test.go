package admin_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

// kind tells the actions apart.
type kind struct {
	Audit events.Operation
	Mode  string
}

func kindOf(a admin.Action) kind { return kind{a.Audit, a.Mode} }

func TestEachActionIsReachedByItsOwnRouteAndMode(t *testing.T) {
	for _, action := range admin.Actions {
		in := wire.Change{Mode: &action.Mode}
		if action.Request == wire.Undo {
			in = wire.Change{UndoSince: new(time.Now())}
		}
		Equal(t, action.Route.Path, kindOf(admin.ActionOn(action.Route, in)), kindOf(action))
	}
}

func TestACallErasesOrUndoesOnlyIfItSaysSo(t *testing.T) {
	since := time.Now()
	for name, c := range map[string]struct {
		route wire.Route
		in    wire.Change
		want  kind
	}{
		"a deletion with no mode":      {wire.DeleteUserRoute, wire.Change{}, kind{events.CloseUser, ""}},
		"the mode archive":             {wire.DeleteUserRoute, wire.Change{Mode: new("archive")}, kind{events.CloseUser, ""}},
		"the mode erase":               {wire.DeleteUserRoute, wire.Change{Mode: new("erase")}, kind{events.EraseUser, "erase"}},
		"the mode erase, with a block": {wire.BlockUserRoute, wire.Change{Mode: new("erase")}, kind{events.BlockUser, ""}},
		"a reset with no time":         {wire.ResetSecurityRoute, wire.Change{}, kind{events.ResetSecurity, ""}},
		"a reset with a time":          {wire.ResetSecurityRoute, wire.Change{UndoSince: &since}, kind{events.ResetSecurity, "undo"}},
	} {
		Equal(t, name, kindOf(admin.ActionOn(c.route, c.in)), c.want)
	}
}

func TestEachNameInTheContractHasItsActionExceptDownloadAndDeny(t *testing.T) {
	t.Parallel()
	contract, err := Contract()
	NoError(t, err)
	got, without := map[wire.Action]kind{}, []wire.Action{}
	for _, value := range contract.Components.Schemas["Action"].Value.Enum {
		name := wire.Action(value.(string))
		if action, found := admin.Requested(name); found {
			got[name] = kindOf(action)
		} else {
			without = append(without, name)
		}
	}
	Equal(t, "names without an action", without, []wire.Action{wire.Download, wire.Deny})
	Equal(t, "the actions", got, map[wire.Action]kind{
		wire.Revoke: {events.RevokeSessions, ""}, wire.Block: {events.BlockUser, ""}, wire.Unblock: {events.UnblockUser, ""},
		wire.Unlock: {events.UnlockUser, ""}, wire.Move: {events.ChangePhone, ""}, wire.Reopen: {events.ReopenUser, ""},
		wire.Reset: {events.ResetSecurity, ""}, wire.Undo: {events.ResetSecurity, "undo"},
		wire.EndProbation: {events.EndProbation, ""}, wire.Erase: {events.EraseUser, "erase"},
	})
}

func TestAnEmptyOrUnknownNameRequestsNoAction(t *testing.T) {
	for _, name := range []wire.Action{"", "hold", "Erase"} {
		_, found := admin.Requested(name)
		Equal(t, "found for "+string(name), found, false)
	}
}

func TestOneMemberOfStaffAloneCanDoNothingThatGivesAnAccountAway(t *testing.T) {
	alone, unapproved := map[events.Operation]staff.Power{}, []wire.Action{}
	for _, action := range admin.Actions {
		if action.Alone != "" {
			alone[action.Audit] = action.Alone
		}
		if action.OnlyThrowsOut {
			unapproved = append(unapproved, action.Request)
		}
	}
	Equal(t, "on a route", alone, map[events.Operation]staff.Power{
		events.RevokeSessions: staff.Help, events.BlockUser: staff.Help, events.UnlockUser: staff.Help, events.VerifyCaller: staff.Help,

		events.HoldUser: staff.Hold, events.ReleaseHold: staff.Hold,
	})
	Equal(t, "by a request", unapproved, []wire.Action{wire.Revoke, wire.Block})
}

// unforeseeable leaves out what only a real change has: its admin, its key and answer, what is random, and what is sealed.
var unforeseeable = cmp.Options{
	cmpopts.EquateEmpty(),
	cmpopts.IgnoreFields(events.SessionRevoked{}, "By"),
	cmpopts.IgnoreFields(events.ApprovalAsked{}, "ID", "Statement", "Digest", "Agent"),
	cmpopts.IgnoreFields(events.AdminActed{}, "Key", "Fingerprint", "Result"),
	cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Sealed" }, cmp.Ignore()),
}

func TestEachActionsPreviewStoresNothingAndGivesTheEventsThatDoingItGives(t *testing.T) {
	t.Parallel()
	l := logtest.Open(t)
	s, by := changes(l), commands.Admin{Person: events.Person{ID: id.NewUser()}}
	s.Numbers = commands.Numbers{Journal: s.Journal, Vault: l.Vault, Now: l.Now}
	stranger := l.SignIn()
	stranger.KnownDevice, stranger.Probation = id.KnownDevice{1}, events.Probation{Dormant: true}
	cases := map[kind]struct {
		given events.Event
		in    wire.Change
		// gives is an event that shows that the action had something to do.
		gives events.Event
	}{
		{events.RevokeSessions, ""}:    {gives: &events.SessionRevoked{}},
		{events.BlockUser, ""}:         {gives: &events.UserStatusChanged{}},
		{events.UnblockUser, ""}:       {given: &events.UserStatusChanged{Status: events.Blocked}, gives: &events.UserStatusChanged{}},
		{events.UnlockUser, ""}:        {gives: &events.UserUnlocked{}},
		{events.ChangePhone, ""}:       {in: wire.Change{PhoneNumber: phone.Number(NewPhone())}, gives: &events.PhoneChanged{}},
		{events.ResetSecurity, ""}:     {gives: &events.SecurityReset{}},
		{events.ResetSecurity, "undo"}: {given: logtest.Rename("Thief"), gives: &events.UserRenamed{}},
		{events.ReopenUser, ""}:        {given: &events.UserStatusChanged{Status: events.Closed}, gives: &events.UserStatusChanged{}},
		{events.EndProbation, ""}:      {given: stranger, in: wire.Change{SessionID: &stranger.SessionID}, gives: &events.ProbationEnded{}},
		{events.CloseUser, ""}:         {gives: &events.UserStatusChanged{}},
		{events.EraseUser, "erase"}:    {gives: &events.UserErased{}},
		{events.HoldUser, ""}:          {gives: &events.LegalHoldSet{}},
		{events.ReleaseHold, ""}:       {given: &events.LegalHoldSet{Held: true}, gives: &events.LegalHoldSet{}},
		{events.VerifyCaller, ""}: {
			given: &events.CredentialSet{Method: events.PinCode, Hash: events.Private[secret.Hash]("a hash")},
			gives: &events.ApprovalAsked{},
		},
		{events.SetClaims, ""}: {in: wire.Change{Claims: json.RawMessage(`{"tier":"gold"}`)}, gives: &events.ClaimsSet{}},
	}
	const rows = `select (select count(*) from events) + (select count(*) from numbers)`

	for _, action := range admin.Actions {
		t.Run(string(action.Audit)+" "+action.Mode, func(t *testing.T) {
			c, found := cases[kindOf(action)]
			if !found {
				t.Fatal("this action needs a case")
			}
			ctx, in := t.Context(), c.in
			in.UserID, in.IdempotencyKey, in.Reason = l.NewUser(l.SignIn(), logtest.Rename("Anna")), id.NewIdempotencyKey(), "Ticket 7"
			l.Advance(time.Second)
			if action.Request == wire.Undo {
				in.UndoSince = new(l.Now())
			}
			if c.given != nil {
				l.Append(in.UserID, c.given)
			}
			u, _, err := s.Journal.Read(ctx, commands.ByAdmin(by, in.UserID))
			NoError(t, err)
			stored, rowsBefore := nextChange(t, l, in.UserID), l.Count(rows)

			foreseen, err := s.Preview(ctx, action, in, u, nil)
			NoError(t, err)
			Equal(t, "rows after the preview", l.Count(rows), rowsBefore)
			_, err = s.Do(ctx, action, admin.Change{Change: in, Admin: by})
			NoError(t, err)

			if diff := cmp.Diff(stored(), foreseen.Events, unforeseeable); diff != "" {
				t.Errorf("the events (-stored +foreseen):\n%s", diff)
			}
			isWanted := func(e events.Event) bool { return events.Name(e) == events.Name(c.gives) }
			Equal(t, "it gives "+events.Name(c.gives), slices.ContainsFunc(foreseen.Events, isWanted), true)
		})
	}
}

// nextChange returns a reader of the events that are appended from now on, up to the first audit. What follows that is the journal's own.
// It takes the user's key now, since an erasure deletes it.
func nextChange(t *testing.T, l *logtest.Log, owner id.User) func() []events.Event {
	key, err := l.Vault.Key(t.Context(), owner)
	NoError(t, err)
	last, err := l.Events.Last(t.Context(), events.UserStream(owner))
	NoError(t, err)
	chain, keys := events.Chain{Keys: l.Keys}, events.KeysAbout(owner, key, l.Vault.ServiceKey())
	return func() (stored []events.Event) {
		for step, err := range chain.Walk(t.Context(), l.Events, events.TipAt(last), keys) {
			NoError(t, err)
			stored = append(stored, step.Event)
			if _, isAudit := step.Event.(*events.AdminActed); isAudit {
				break
			}
		}
		return stored
	}
}

func TestAPreviewRefusesWhatDoingItRefuses(t *testing.T) {
	t.Parallel()
	l, ctx := logtest.Open(t), t.Context()
	s, by := changes(l), commands.Admin{Person: events.Person{ID: id.NewUser()}}
	s.Numbers = commands.Numbers{Journal: s.Journal, Vault: l.Vault, Now: l.Now}
	held, neighbour := l.NewUser(l.SignIn(), &events.LegalHoldSet{Held: true}), l.NewUser(l.SignIn())
	u, _, err := s.Journal.Read(ctx, commands.ByAdmin(by, held))
	NoError(t, err)
	other, _, err := s.Journal.Read(ctx, commands.ByAdmin(by, neighbour))
	NoError(t, err)

	for name, want := range map[wire.Action]struct {
		refusal fault.Code
		takenBy id.User
	}{
		wire.Erase: {refusal: fault.LegalHold}, wire.Move: {fault.PhoneTaken, neighbour},
		wire.EndProbation: {refusal: fault.SessionNotFound},
	} {
		action, _ := admin.Requested(name)
		in := wire.Change{
			UserID: held, IdempotencyKey: id.NewIdempotencyKey(), PhoneNumber: other.Profile().Phone, SessionID: &l.SignIn().SessionID,
		}
		foreseen, err := s.Preview(ctx, action, in, u, nil)
		WantError(t, err, want.refusal)
		Equal(t, "who has the number", foreseen.TakenBy, want.takenBy)
		_, err = s.Do(ctx, action, admin.Change{Change: in, Admin: by})
		WantError(t, err, want.refusal)
	}
}

func TestOneMemberOfStaffUnlocksAnAccountOnceInThirtyDays(t *testing.T) {
	t.Parallel()
	l := logtest.Open(t)
	s, owner := changes(l), l.NewUser(l.SignIn())
	agent := commands.AtDesk(staff.Session{Person: events.Person{ID: id.NewUser()}, Powers: staff.PowersOf(staff.Support)})
	unlock := func(by commands.Admin) error {
		in := wire.Change{UserID: owner, IdempotencyKey: id.NewIdempotencyKey()}
		_, err := s.Do(t.Context(), admin.ActionOn(wire.UnlockUserRoute, in), admin.Change{Change: in, Admin: by})
		return err
	}
	NoError(t, unlock(agent))
	WantError(t, unlock(agent), fault.ApprovalRequired)
	NoError(t, unlock(commands.Admin{Person: agent.Person, ApprovedBy: events.Person{ID: id.NewUser()}}))

	l.Advance(30*24*time.Hour - time.Second)
	WantError(t, unlock(agent), fault.ApprovalRequired)
	l.Advance(time.Second)
	NoError(t, unlock(agent))
}
