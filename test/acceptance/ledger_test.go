package acceptance

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

type ledgerLine struct {
	UserID, SessionID, FamilyID, RevokedReason, RevokedByUserID, ClientID, Comment, TraceID string
	OccurredAt                                                                              time.Time
}

func (w *world) ledger(query string) (sessions []string) {
	for _, line := range List[ledgerLine](w.Client, "/ledger/revocations?"+query) {
		sessions = append(sessions, line.SessionID)
	}
	return sessions
}

func stamp(t time.Time) string { return url.QueryEscape(t.Format(time.RFC3339Nano)) }

func TestTheLedgerSaysWhoEndedWhichSessionWhenAndWhy(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices, traceID := w.devices(3), "0af7651916cd43dd8448eb211c80319c"
		userID, rotated := devices[0].UserID, w.Refresh(devices[1])
		w.SignOut(devices[0], "").Want(204)
		w.advance(time.Minute)
		noon := w.now()
		w.Revoke(userID, Object("reason", "stolen"), Header{Name: "Traceparent", Value: "00-" + traceID + "-b7ad6b7169203331-01"}).Want(200)
		all, byAdmin := sessionIDs(devices[0], rotated, devices[2]), sessionIDs(rotated, devices[2])

		Equal(t, "by the sign-in's session id", List[ledgerLine](w.Client, "/ledger/revocations?sessionId="+devices[1].SessionID),
			[]ledgerLine{{
				userID, rotated.SessionID, rotated.FamilyID, "AdminBlock", w.AdminID, "pin-admin-system", "stolen", traceID, noon,
			}})
		newestFirst := slices.Clone(all)
		slices.Reverse(newestFirst)
		for query, want := range map[string][]string{
			"limit=1": all, "limit=2&order=log": all, "limit=1&order=newest": newestFirst, "reason=adminblock": byAdmin,
			"actorId=" + w.AdminID: byAdmin, "actorId=" + userID: all[:1], "from=" + stamp(noon): byAdmin, "to=" + stamp(noon): all[:1],
			"reason=TokenReuse": nil,
		} {
			Equal(t, query, w.ledger("userId="+userID+"&"+query), want)
		}

		type count struct {
			From          time.Time
			RevokedReason string
			Count         int
		}
		start := noon.Add(-time.Minute)
		Equal(t, "counts", List[count](w.Client,
			"/ledger/revocations/counts?step=60&userId="+userID+"&from="+stamp(start)+"&to="+stamp(noon.Add(time.Hour))),
			[]count{{start, "UserLogout", 1}, {noon, "AdminBlock", 2}})

		w.erase(userID)
		Equal(t, "after an erasure", List[ledgerLine](w.Client, "/ledger/revocations?sessionId="+rotated.SessionID), []ledgerLine{{
			userID, rotated.SessionID, rotated.FamilyID, "AdminBlock", w.AdminID, "pin-admin-system", "", traceID, noon,
		}})
		Equal(t, "it still verifies", w.verify("userId="+userID).Intact, true)
	})
}

func TestEveryReadOfTheLedgerNeedsItsScopeAndIsAudited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	userID := w.NewUser().UserID
	investigator, gateway := Bearer(w.tokenWith(clients.LedgerRead)), Bearer(w.tokenWith(clients.SessionsRead))
	for _, path := range []string{
		"revocations?userId=%s", "admin-actions?userId=%s", "users/%s/timeline", "users/%s/state", "verify?userId=%s",
		"export?userId=%s",
	} {
		path = "/ledger/" + fmt.Sprintf(path, userID)
		w.Admin("GET", path, "", gateway).Want(403)
		w.Admin("GET", path, "", investigator, Header{Name: "X-Admin-User-Id"}).WantInvalid("X-Admin-User-Id")
		w.Admin("GET", path, "", investigator).Want(200)
	}
	w.Revoke(userID, Object("reason", "why")).Want(200)

	type action struct {
		Operation, Comment   string
		RevokedSessionsCount int
	}
	Equal(t, "audit", List[action](w.Client, "/ledger/admin-actions?userId="+userID+"&actorId="+w.AdminID), []action{
		{Operation: "read-revocations"}, {Operation: "read-admin-actions"}, {Operation: "read-timeline"}, {Operation: "read-state"},
		{Operation: "verify-ledger"}, {Operation: "export-ledger"}, {"revoke-sessions", "why", 1},
	})
}

func TestTheTimelineFoldsRoutineRefreshesAndShowsChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	phone := w.userWithSecrets()
	laptop := w.TryPin(phone.Phone, pin).Device(phone.Phone)
	stolen := laptop
	w.Me(phone)
	for range 3 {
		phone, laptop = w.Refresh(phone), w.Refresh(laptop)
	}
	w.Refresh(w.Refresh(laptop, forwardedFor("203.0.113.9")), forwardedFor("203.0.113.9"))
	w.advance(time.Minute)
	w.WantSignedOut(stolen)
	w.failPin(phone.Phone, 1)
	w.block(phone.UserID)

	type entry struct {
		Summary, TraceID string
		Device           struct{ IPAddress string }
	}
	var got []string
	for _, e := range List[entry](w.Client, "/ledger/users/"+phone.UserID+"/timeline?limit=5") {
		Equal(t, "length of the trace id", len(e.TraceID), 32)
		got = append(got, e.Summary+" "+e.Device.IPAddress)
	}
	Equal(t, "timeline", got, []string{
		"Registered ", "SMS code requested 127.0.0.1", "Signed in by SMS code 127.0.0.1", "New PIN set ", "New password set ",
		"Signed in by PIN, on probation 127.0.0.1", "Time no longer ends the probation of 1 device ",
		"Refreshed 3 times 127.0.0.1", "Refreshed 3 times 127.0.0.1",
		"Refreshed from a new address 203.0.113.9", "Refreshed 203.0.113.9", "Session revoked: TokenReuse 127.0.0.1",
		"Wrong PIN 127.0.0.1",
		"Status set to Blocked ", "Session revoked: AdminBlock 127.0.0.1", "Admin: block-user (1 revoked) ",
	})
	for _, path := range []string{"/ledger/users/%s/timeline", "/ledger/export?userId=%s"} {
		wantNoTrace(t, path, string(w.Admin("GET", fmt.Sprintf(path, phone.UserID), "").Want(200).Body), "argon2id", password)
	}
}

func TestReplayShowsTheAccountAtAnyInstant(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	start, first := w.now(), w.NewUser()
	w.advance(time.Hour)
	rotated, second := w.Refresh(first), w.SignIn(first.Phone)
	w.advance(time.Hour)
	w.Revoke(first.UserID, only(rotated)).Want(200)

	for after, want := range map[time.Duration][]string{
		-time.Microsecond: {""}, 0: {"Active", first.SessionID}, time.Hour - time.Microsecond: {"Active", first.SessionID},
		time.Hour: {"Active", rotated.SessionID, second.SessionID}, 2 * time.Hour: {"Active", second.SessionID}, 31 * day: {"Active"},
	} {
		state := As[struct {
			Status   string
			Sessions []Session
		}](w.Admin("GET", "/ledger/users/"+first.UserID+"/state?at="+stamp(start.Add(after)), "").Want(200))
		got := []string{state.Status}
		for _, s := range state.Sessions {
			got = append(got, s.ID)
		}
		Equal(t, after.String(), got, want)
	}
	w.Admin("GET", "/ledger/users/"+first.UserID+"/state?at=yesterday", "").WantInvalid("at")
	w.Admin("GET", "/ledger/users/"+w.AdminID+"/state", "").WantProblem(404, "IDENTITY_USER_NOT_FOUND")
}
