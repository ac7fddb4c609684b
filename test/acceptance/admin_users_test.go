package acceptance

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

func (w *world) act(userID, action string) AdminResult {
	w.t.Helper()
	return w.Admin("POST", "/users/"+userID+"/"+action, "").Result()
}

func (w *world) block(userID string) AdminResult { return w.act(userID, "block") }

func (w *world) archive(userID string) AdminResult {
	return w.Admin("DELETE", "/users/"+userID, "").Result()
}

func (w *world) invite(phone string, headers ...Header) *Response {
	return w.Admin("POST", "/users", Object("phoneNumber", phone), headers...)
}

func (w *world) search(phone string, headers ...Header) []Profile {
	return As[Page[Profile]](w.Admin("POST", "/users/search", Object("phoneNumber", phone), headers...).Want(200)).Items
}

func TestAnInvitedNumberIsFoundAndSignsInAsThatUser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	phone, key, investigator := NewPhone(), Key(uuid.NewString()), Bearer(w.tokenWith(clients.LedgerRead))
	Equal(t, "before", w.search(phone, investigator), nil)
	invited := w.invite(phone, key).Result()
	Equal(t, "replay", w.invite(phone, key).Result(), invited)
	w.invite(phone).WantProblem(409, "IDENTITY_PHONE_TAKEN")
	w.invite(NewPhone(), key).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
	w.invite(NewPhone(), investigator).WantProblem(403, "FORBIDDEN")

	want := Profile{ID: invited.UserID, PhoneNumber: phone, Status: "Invited", NextAction: "FillName"}
	Equal(t, "found", w.search("8"+phone[2:], investigator), []Profile{want})
	Equal(t, "read", As[Profile](w.Admin("GET", "/users/"+invited.UserID, "", investigator).Want(200)), want)
	Equal(t, "signs in as", w.SignIn(phone).UserID, invited.UserID)

	audit := eventsOf[*events.AdminAccessed](w, "admin-"+w.AdminID)
	Equal(t, "audit of reads", audit[len(audit)-2:], []*events.AdminAccessed{
		{Operation: "search-users", UserID: w.userID(invited.UserID)}, {Operation: "read-user", UserID: w.userID(invited.UserID)},
	})
}

func TestUnblockRestoresTheEarlierStatusButNoSessionAndNoArchive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	invited := w.invite(NewPhone()).Result().UserID
	w.block(invited)
	w.block(invited)
	Equal(t, "an invited user", w.act(invited, "unblock").Status, "Invited")

	d := w.NewUser()
	Equal(t, "block", w.block(d.UserID),
		AdminResult{UserID: d.UserID, Status: "Blocked", RevokedSessionsCount: 1, RevokedSessionIDs: sessionIDs(d)})
	Equal(t, "an active user", w.act(d.UserID, "unblock").Status, "Active")
	w.WantSignedOut(d)

	later := w.SignIn(d.Phone)
	w.archive(d.UserID)
	Equal(t, "an archived user", []string{w.block(d.UserID).Status, w.act(d.UserID, "unblock").Status},
		[]string{"Archived", "Archived"})
	Equal(t, "events", w.revocations(d.UserID),
		append(revokedAs("AdminBlock", w.AdminID, d), revokedAs("UserDeleted", w.AdminID, later)...))
	Equal(t, "users topic", w.kafkaEvents(relay.UsersTopic, d.UserID), []kafkaEvent{
		{UserID: d.UserID, Status: "Blocked"}, {UserID: d.UserID, Status: "Active"}, {UserID: d.UserID, Status: "Archived"},
	})
}

func TestASecurityResetLeavesOnlyANewCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	pending := w.RequestCode(d.Phone)
	w.failPin(d.Phone, 10)
	w.Set(d, "two-factor", `{"enabled": true}`).Want(204)
	w.act(d.UserID, "security/reset")

	Equal(t, "events", w.revocations(d.UserID), revokedAs("SecurityReset", w.AdminID, d))
	w.TryPin(d.Phone, pin).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	w.TryPassword(d.Phone, password).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	w.Confirm(pending.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")
	me := w.Me(w.SignIn(d.Phone))
	Equal(t, "factors", []bool{me.HasPinCode, me.HasPassword, me.TwoFactorEnabled}, []bool{false, false, false})
}

func TestEveryAdminChangeIsOneAuditedAppendAndCanBeReplayed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, intercepted)
	var appends atomic.Int64
	w.aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
		appends.Add(1)
		return write(ctx, records)
	})
	for operation, route := range map[events.Operation][2]string{
		"block-user": {"POST", "/block"}, "unblock-user": {"POST", "/unblock"}, "reset-security": {"POST", "/security/reset"},
		"archive-user": {"DELETE", "?mode=archive"}, "erase-user": {"DELETE", "?mode=erase"},
	} {
		userID, key := w.devices(2)[0].UserID, Key(uuid.NewString())
		send := func(userID, body string, key Header) *Response {
			return w.Admin(route[0], "/users/"+userID+route[1], body, key)
		}
		send(userID, `{"raeson": ""}`, key).WantInvalid("raeson")
		send(uuid.NewString(), "", key).WantProblem(404, "IDENTITY_USER_NOT_FOUND")

		appends.Store(0)
		first, replay := send(userID, Object("reason", "asked"), key), send(userID, Object("reason", "asked"), key)
		Equal(t, "replay", replay.Result(), first.Result())
		Equal(t, "appends", appends.Load(), 1)
		Equal(t, "audit", eventsOf[*events.AdminActed](w, "user-"+userID)[0].Operation, operation)
	}
	w.Admin("DELETE", "/users/"+uuid.NewString()+"?mode=purge", "").WantInvalid("mode")
}
