package acceptance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func (w *world) ticket(headers ...Header) string {
	_, ticket, _ := strings.Cut(As[wire.Link](w.Admin("POST", "/staff/links", "", headers...).Want(200)).Path, "#")
	return ticket
}

func TestEachRoleMayDoWhatIsItsOwnAndNoMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, other, reason := w.NewUser(), w.NewUser(), Object("reason", "Ticket 7")
	user := "/users/" + d.UserID
	wish := func(action string, accounts ...Target) string {
		return Wish{Action: action, Accounts: accounts, Reason: "Ticket 7"}.String()
	}
	for _, route := range []struct{ method, path, body, who string }{
		{"POST", "/users/search", Object("phoneNumber", d.Phone), "support investigator counsel"},
		{"GET", "/ledger" + user + "/case", "", "support investigator counsel"},
		{"GET", user + "/export", "", "support investigator"},
		{"POST", user + "/sessions/revoke", reason, "support investigator"},
		{"POST", user + "/block", reason, "support investigator"},
		{"POST", "/requests", wish("reset", Target{UserID: d.UserID}), "support investigator"},
		{"POST", "/requests", wish("block", Target{UserID: d.UserID}, Target{UserID: other.UserID}), "investigator"},
		{"POST", "/denials", `{"deviceId":"emulator","seconds":60,"reason":"Ticket 7"}`, "investigator"},
		{"GET", "/users", "", "investigator counsel"},
		{"GET", "/findings", "", "investigator counsel supervisor"},
		{"POST", "/staff/search", Object("name", "a"), "investigator counsel supervisor"},
		{"POST", "/requests", wish("download", Target{UserID: d.UserID}), "support investigator counsel"},
		{"GET", "/ledger/revocations", "", "investigator counsel"},
		{"GET", "/ledger" + user + "/report", "", "investigator counsel"},
		{"POST", user + "/hold", reason, "counsel"},
		{"POST", user + "/hold/release", reason, "counsel"},
		{"GET", "/ledger/admin-actions", "", "investigator counsel supervisor"},
		{"GET", "/staff/sessions", "", "supervisor"},
		{"GET", "/users/export", "", ""},
		{"POST", "/staff/links", "", ""},
		{"PUT", user + "/claims", `{"claims":{}}`, ""},
		{"POST", "/users", Object("phoneNumber", NewPhone()), ""},
	} {
		var allowed []string
		for _, role := range staff.Roles {
			if answer := w.Enter("role", string(role)).Call(route.method, route.path, route.body, because("7")); answer.Status < 300 {
				allowed = append(allowed, string(role))
			} else {
				answer.WantProblem(403, "FORBIDDEN")
			}
		}
		Equal(t, route.method+" "+route.path, strings.Join(allowed, " "), route.who)
	}
	agent := w.Enter("role", "support")
	agent.Do("GET", MePath, "", Bearer(agent.Token)).Want(401)
	for _, change := range []string{"/sessions/revoke", "/block", "/unlock"} {
		agent.Call("POST", user+change, Object("reason", " ")).WantInvalid("reason")
	}
	agent.Call("POST", "/requests", Wish{Action: "reset", Accounts: []Target{{UserID: d.UserID}}}.String()).WantInvalid("reason")
}

func TestALinkWorksOnceWithItsClientsPowersAndASessionEndsEverywhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Dev = false })
	second := w.addReplica()
	w.Do("GET", "/console", "").Want(404)
	ticket := w.ticket()
	Equal(t, "cookies", w.Do("GET", "/console", "").Want(200).Header.Values("Set-Cookie"), nil)
	w.TryEnter("role", "supervisor").Want(401)
	w.TryEnter("ticket", ticket[1:]).Want(401)
	Staff{Client: w.Client, Token: "staff_" + ticket}.Call("GET", "/staff/me", "").Want(401)
	Equal(t, "one ticket at once", Tally(AtOnce(8, func(int) *Response { return second.TryEnter("ticket", ticket) })),
		map[string]int{"200": 1, "UNAUTHORIZED": 7})

	late, boss := w.ticket(), w.Enter("ticket", w.ticket())
	w.advance(10 * time.Minute)
	w.TryEnter("ticket", late).Want(401)

	reader := Bearer(w.MachineToken("reader", w.addClient("reader", clients.LedgerRead)))
	ended, dropped := second.Enter("ticket", w.ticket(reader)), second.Enter("ticket", w.ticket(reader))
	sessionOf := func(s Staff) staff.Session { return As[staff.Session](s.Call("GET", "/staff/me", "").Want(200)) }
	Equal(t, "a reader's powers", sessionOf(ended).Powers, []staff.Power{staff.Look, staff.Search, staff.Audit})
	ended.Call("DELETE", "/staff/sessions/"+sessionOf(boss).ID.String(), Object("reason", "Spite")).Want(403)
	boss.Call("DELETE", "/staff/sessions/"+sessionOf(ended).ID.String(), Object("reason", "Left")).Want(204)
	ended.Call("GET", "/staff/me", "").Want(401)

	sessionOf(dropped)
	NoError(t, w.stores.Clients.Remove(t.Context(), "reader"))
	dropped.Call("GET", "/staff/me", "").Want(401)
	sessionOf(boss)
	w.advance(50 * time.Minute)
	boss.Call("GET", "/staff/me", "").Want(401)
	w.advance(10 * time.Minute)
	w.Do("GET", "/console", "").Want(404)
}

func TestAMoveTakesTwoPeopleAndTheLedgerNamesBoth(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, to := w.NewUser(), NewPhone()
	agent, boss := w.Enter("role", "support"), w.addReplica().Enter("role", "supervisor")
	wish, key := Wish{Action: "move", Accounts: []Target{{UserID: d.UserID}}, PhoneNumber: to, Reason: "She showed her passport"},
		uuid.NewString()
	for range 2 {
		agent.Call("POST", "/requests", wish.String(), Key(key)).Want(200)
	}
	wish.PhoneNumber = NewPhone()
	agent.Call("POST", "/requests", wish.String(), Key(key)).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
	path := "/requests/" + key
	agent.TryApprove(path).WantProblem(403, "FORBIDDEN")
	w.Admin("POST", path+"/approve", Object("seen", agent.Request(path).Seen)).Want(403)
	w.Enter("role", "investigator").Call("GET", path, "").Want(404)

	effect := boss.Request(path).Accounts[0].Effect
	Equal(t, "what the approver sees", effect.Changes, []wire.Difference{{Setting: "phoneNumber", From: d.Phone, To: to}})
	Equal(t, "sessions that it ends", effect.EndsSessions, 1)
	d = w.Refresh(d)
	Equal(t, "the result", boss.Approve(path).Status, wire.Done)
	w.WantSignedOut(d)
	Equal(t, "whose the number is", w.SignIn(to).UserID, d.UserID)
	boss.Call("POST", path+"/decline", Object("reason", "Too late")).WantProblem(409, "IDENTITY_REQUEST_CLOSED")

	w.Revoke(d.UserID, "").Want(200)
	w.awaitReader(subscription.Projector)
	type named struct {
		Actor struct {
			Name, ClientID string
			Verified       bool
			ApprovedBy     struct{ Name string }
		}
	}
	for list, want := range map[string][]string{
		"/ledger/revocations?userId=":               {"//pin-admin-system", "support/supervisor/dev"},
		"/ledger/admin-actions?kind=change&userId=": {"//pin-admin-system", "supervisor//dev", "support//dev", "support/supervisor/dev"},
	} {
		var who []string
		for _, item := range List[named](w.Client, list+d.UserID) {
			who = append(who, item.Actor.Name+"/"+item.Actor.ApprovedBy.Name+"/"+item.Actor.ClientID)
		}
		slices.Sort(who)
		Equal(t, list, who, want)
	}

	own := agent.Call("GET", "/users/"+d.UserID+"/export", "", because("She asked")).Want(200).String()
	Equal(t, "her export has her number, and the note", []bool{strings.Contains(own, to), strings.Contains(own, "passport")},
		[]bool{true, false})
	Equal(t, "the erasure", boss.Approve(agent.Ask(Wish{Action: "erase", Accounts: wish.Accounts, Reason: "She asked"})).Status, wire.Done)
	left := boss.Request(path)
	Equal(t, "what is left of her in the request", left.Reason+left.PhoneNumber, "")
}

func TestNobodyApprovesTheirOwnRequestOrOneThatTheyHaveNotSeen(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	both, boss := w.Enter("ticket", w.ticket()), w.Enter("role", "supervisor")
	reset := Wish{Action: "reset", Accounts: []Target{{UserID: d.UserID}}, Reason: "She has lost everything"}
	path := both.Ask(reset)
	w.Enter("ticket", w.ticket()).TryApprove(path).WantProblem(403, "IDENTITY_APPROVAL_REQUIRED")

	seen := boss.Request(path).Seen
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	boss.Call("POST", path+"/approve", Object("seen", seen)).WantProblem(409, "IDENTITY_ACCOUNT_CHANGED")
	Equal(t, "the approver is told", boss.Request(path).Accounts[0].Effect.ChangedSince, true)

	seen = boss.Request(path).Seen
	declined := both.Ask(reset)
	boss.Call("POST", declined+"/decline", Object("reason", "No")).Want(200)
	boss.Call("POST", declined+"/approve", Object("seen", seen)).WantProblem(409, "IDENTITY_REQUEST_CLOSED")
	w.advance(day)
	boss = w.Enter("role", "supervisor")
	boss.Call("POST", path+"/approve", Object("seen", seen)).WantProblem(409, "IDENTITY_REQUEST_CLOSED")
	Equal(t, "after a day", boss.Request(path).Status, wire.Lapsed)
	Equal(t, "she has her PIN", w.Me(w.Refresh(d)).HasPinCode, true)
}

func TestAnAgentCannotFeedAGuesserWithUnlocks(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	w := newWorld(t)
	d, agent := w.userWithSecrets(), w.Enter("role", "support")
	unlock := func() *Response {
		return agent.Call("POST", "/users/"+d.UserID+"/unlock", Object("reason", "She called"))
	}
	unlock().Want(200)
	unlock().WantProblem(403, "IDENTITY_APPROVAL_REQUIRED")
	path := agent.Ask(Wish{Action: "unlock", Accounts: []Target{{UserID: d.UserID}}, Reason: "She called again"})
	Equal(t, "with approval", w.Enter("role", "supervisor").Approve(path).Status, wire.Done)
	w.advance(30 * day)
	agent = w.Enter("role", "support")
	unlock().Want(200)
}
