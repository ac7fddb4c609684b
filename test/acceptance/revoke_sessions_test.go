package acceptance

import (
	"strings"
	"testing"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	. "pin.internal/identity/test/apitest"
)

func sessionIDs(devices ...Device) []string {
	var all []string
	for _, d := range devices {
		all = append(all, d.SessionID)
	}
	return all
}

func only(d Device) string { return Object("sessionId", d.SessionID) }

func TestRevokeSessions_AC1_NullRevokesAllAndKeepsTheStatus(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices := w.devices(4)
		userID := devices[0].UserID
		Equal(t, "answer", w.Revoke(userID, `{"sessionId": null, "reason": "тикет 7"}`).Result(),
			AdminResult{UserID: userID, Status: "Active", RevokedSessionsCount: 4, RevokedSessionIDs: sessionIDs(devices...)})

		Equal(t, "events", w.revocations(userID), revokedAs("AdminBlock", w.AdminID, devices...))
		w.WantSignedOut(devices...)
		Equal(t, "status", w.search(devices[0].Phone)[0].Status, "Active")
		w.Do("GET", MePath, "", Bearer(devices[0].Access)).Want(401)
		Equal(t, "log", w.logged("admin-sessions-revoked"),
			[]logLine{{Msg: "admin-sessions-revoked", UserID: userID, SessionID: "all", Count: 4, AdminUserID: w.AdminID}})
		w.wantMetrics(`identity_admin_operations_total{operation="revoke-sessions"} 1`,
			`identity_sessions_revoked_total{reason="AdminBlock"} 4`)

		history := w.stream("user-" + userID)
		audit := history[len(history)-1]
		Equal(t, "audit", []string{audit.Actor.ID.String(), audit.Actor.ClientID, audit.Event.(*events.AdminActed).Comment.Value},
			[]string{w.AdminID, "pin-admin-system", "тикет 7"})
	})
}

func TestRevokeSessions_AC2_SessionIdRevokesOnlyThatOne(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices := w.devices(2)
		Equal(t, "revoked", w.Revoke(devices[0].UserID, only(devices[0])).Result().RevokedSessionIDs, sessionIDs(devices[0]))
		w.WantSignedOut(devices[0])
		w.Refresh(devices[1])
	})
}

func TestRevokeSessions_AC3_AnotherUsersSessionIsNotFound(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d, other, ended := w.NewUser(), w.NewUser(), w.NewUser()
		w.SignOut(ended, "").Want(204)
		notYetRotatedInto := d.SessionID[:35] + "1"
		for _, session := range []string{other.SessionID, ended.SessionID, uuid.NewString(), uuid.Nil.String(), notYetRotatedInto} {
			Equal(t, "detail", w.Revoke(d.UserID, Object("sessionId", session)).WantProblem(404, "IDENTITY_SESSION_NOT_FOUND").Detail,
				"Сессия не найдена")
		}
		w.Refresh(d)
		w.Refresh(other)
		Equal(t, "audited refusals", len(eventsOf[*events.AdminAccessed](w, "admin-"+w.AdminID)), 5)
	})
}

func TestRevokeSessions_AC4_NothingActiveIsAnIdempotentSuccess(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices := w.devices(3)
		rotated, signedOut, expired := devices[0], devices[1], devices[2]
		nothing := AdminResult{UserID: rotated.UserID, Status: "Active"}
		w.SignOut(signedOut, "").Want(204)
		Equal(t, "Revoked", w.Revoke(rotated.UserID, only(signedOut)).Result(), nothing)

		withSuccessor := nothing
		withSuccessor.ActiveSuccessorID = w.Refresh(rotated).SessionID
		Equal(t, "Rotated", w.Revoke(rotated.UserID, only(rotated)).Result(), withSuccessor)

		w.advance(30 * day)
		Equal(t, "Expired", w.Revoke(rotated.UserID, only(expired)).Result(), nothing)
		Equal(t, "none active", w.Revoke(rotated.UserID, "").Result(), nothing)
		Equal(t, "audited no-ops", len(eventsOf[*events.AdminActed](w, "user-"+rotated.UserID)), 4)
	})
}

func TestRevokeSessions_AC5_WorksForBlockedAndArchivedUsers(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		for status, bar := range map[string]func(string) AdminResult{"Blocked": w.block, "Archived": w.archive} {
			d := w.NewUser()
			bar(d.UserID)
			Equal(t, "answer", w.Revoke(d.UserID, "").Result(), AdminResult{UserID: d.UserID, Status: status})
		}
	})
}

func TestRevokeSessions_AC6_RefreshThatRacesItLeavesNoUsableToken(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		other, admin := w.addReplica(), Bearer(w.MachineToken(clients.AdminSystem, w.AdminSecret))
		for range 20 {
			d := w.NewUser()
			answers := AtOnce(2, func(i int) *Response {
				if i == 0 {
					return w.Revoke(d.UserID, "", admin)
				}
				return other.TryRefresh(d)
			})
			if answers[1].Status == 200 {
				d = answers[1].Device(d.Phone)
			} else {
				answers[1].WantProblem(401, "IDENTITY_REFRESH_INVALID")
			}
			Equal(t, "revoked", answers[0].Result().RevokedSessionIDs, sessionIDs(d))
			other.WantSignedOut(d)
		}
	})
}

func TestRevokeSessions_AC8_SameKeyGivesTheStoredAnswer(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d, key := w.NewUser(), Key(uuid.NewString())
		first := w.Revoke(d.UserID, "", key).Want(200)
		later := w.SignIn(d.Phone)
		w.advance(day)

		replay := w.addReplica().Revoke(d.UserID, `{"sessionId": null}`, key).Want(200)
		Equal(t, "answer", string(replay.Body), string(first.Body))
		Equal(t, "replayed", []string{first.Header.Get("Idempotent-Replayed"), replay.Header.Get("Idempotent-Replayed")},
			[]string{"", "true"})
		w.Refresh(later)
	})
}

func TestAKeyReusedForAnotherUserOrBodyIs422(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		d, other, key := w.NewUser(), w.NewUser(), Key(uuid.NewString())
		w.Revoke(uuid.NewString(), "", key).WantProblem(404, "IDENTITY_USER_NOT_FOUND") // an error is not stored
		w.Revoke(d.UserID, "", key).Want(200)
		w.Revoke(other.UserID, "", key).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
		w.Revoke(d.UserID, Object("reason", "another"), key).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
		w.Refresh(other)
	})
}

func TestFollowRotationRevokesTheActiveSuccessor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.NewUser()
	current := w.Refresh(w.Refresh(old))
	Equal(t, "revoked", w.Revoke(old.UserID, `{"sessionId": "`+old.SessionID+`", "followRotation": true}`).Result().RevokedSessionIDs,
		sessionIDs(current))
}

func TestRevokeRefusesBadRequestsAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	for body, field := range map[string]string{
		`{"sessionId": ""}`: "sessionId", `{"sessionId": "x"}`: "sessionId", `{"sessionId": 7}`: "sessionId",
		`{"session_id": "` + d.SessionID + `"}`:                   "session_id",
		`{"sessionId": "` + d.SessionID + `", "SessionID": null}`: "sessionId",
		Object("reason", strings.Repeat("я", 513)):                "reason",
		`null`: "body", `[]`: "body", `{} {}`: "body",
	} {
		w.Revoke(d.UserID, body).WantInvalid(field)
	}
	for _, header := range []string{"X-Admin-User-Id", "Idempotency-Key"} {
		for _, value := range []string{"", "nonsense", uuid.Nil.String()} {
			w.Revoke(d.UserID, "", Header{Name: header, Value: value}).WantInvalid(header)
		}
	}
	w.Revoke(uuid.Nil.String(), "").WantInvalid("userId")
	w.Admin("POST", "/users/"+d.UserID+"/sessions/revoke?sessionId="+d.SessionID, "").WantInvalid("sessionId")

	w.Revoke(d.UserID, "", Bearer("")).WantProblem(401, "UNAUTHORIZED")
	w.Revoke(d.UserID, "", Bearer(d.Access)).WantProblem(403, "FORBIDDEN")
	Equal(t, "detail", w.Revoke(d.UserID, "", Bearer(w.tokenWith(clients.LedgerRead))).WantProblem(403, "FORBIDDEN").Detail,
		"Доступ запрещён")
	Equal(t, "detail", w.Revoke(uuid.NewString(), "").WantProblem(404, "IDENTITY_USER_NOT_FOUND").Detail, "Пользователь не найден")

	Equal(t, "revoked", w.Revoke("{"+strings.ToUpper(d.UserID)+"}", Object("reason", strings.Repeat("я", 512)),
		Key(`"`+uuid.NewString()+`"`)).Result().RevokedSessionIDs, sessionIDs(d))
}
