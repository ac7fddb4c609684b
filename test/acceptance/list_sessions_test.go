package acceptance

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	. "pin.internal/identity/test/apitest"
)

func TestTheAdminsListShowsEverySessionAsOfTheLastWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	expired := w.NewUser()
	w.advance(30 * day)
	first := w.SignIn(expired.Phone, Header{Name: "X-Client-Platform", Value: "ios"}, Header{Name: "X-Device-Id", Value: "d-1"},
		Header{Name: "User-Agent", Value: "App/1"})
	second := w.Refresh(first, Header{Name: "User-Agent", Value: "App/2"})
	third := w.Refresh(second, Header{Name: "User-Agent", Value: "App/2"})
	active := w.SignIn(expired.Phone)
	w.advance(time.Minute)
	w.Revoke(first.UserID, only(third)).Want(200)

	all := w.Sessions(first.UserID, "")
	var summary [][2]string
	for _, s := range all {
		summary = append(summary, [2]string{s.ID, s.Status})
	}
	Equal(t, "sessions", summary, [][2]string{
		{active.SessionID, "Active"}, {third.SessionID, "Revoked"}, {second.SessionID, "Rotated"},
		{first.SessionID, "Rotated"}, {expired.SessionID, "Expired"},
	})
	created := w.now().Add(-time.Minute)
	want := Session{
		ID: third.SessionID, FamilyID: first.FamilyID, ParentSessionID: second.SessionID, Status: "Revoked",
		CreatedAt: created, ExpiresAt: created.Add(30 * day), RevokedAt: w.now(), RevokedReason: "AdminBlock",
		RevokedByUserID: w.AdminID,
	}
	want.Device.Platform, want.Device.ID, want.Device.IPAddress, want.Device.UserAgent = "ios", "d-1", "127.0.0.1", "App/2"
	Equal(t, "the revoked one", all[1], want)
	Equal(t, "the first user agent", all[3].Device.UserAgent, "App/1")

	for _, status := range []string{"", "Active", "Rotated", "Revoked", "Expired"} {
		Equal(t, "pages of one, status "+status, w.Sessions(first.UserID, "limit=1&status="+status),
			slices.DeleteFunc(slices.Clone(all), func(s Session) bool { return status != "" && s.Status != status }))
	}
}

func TestTheAdminsListIsCheckedAndAudited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, nobody := w.NewUser(), uuid.NewString()
	for query, field := range map[string]string{"status=Gone": "status", "limit=1001": "limit", "cursor=x": "cursor",
		"statsu=Active": "statsu"} {
		w.Admin("GET", "/users/"+d.UserID+"/sessions?"+query, "").WantInvalid(field)
	}
	w.Sessions(d.UserID, "")
	w.Admin("GET", "/users/"+nobody+"/sessions", "").WantProblem(404, "IDENTITY_USER_NOT_FOUND")
	Equal(t, "audit", eventsOf[*events.AdminAccessed](w, "admin-"+w.AdminID), []*events.AdminAccessed{
		{Operation: "list-sessions", UserID: w.userID(d.UserID)},
		{Operation: "list-sessions", UserID: w.userID(nobody), Refusal: "IDENTITY_USER_NOT_FOUND"},
	})
}

func TestWithTheProjectorStoppedQueriesRefuseAndRevocationWorks(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		resume := w.stopReader(subscription.Projector)
		devices := w.devices(3)
		userID := devices[0].UserID
		w.Admin("GET", "/users/"+userID+"/sessions", "").WantProblem(503, "UNAVAILABLE")

		w.SignOut(w.Refresh(devices[0]), "").Want(204)
		w.Revoke(userID, only(devices[1])).Want(200)
		w.Revoke(userID, "").Want(200)
		w.WantSignedOut(devices...)

		resume()
		w.awaitReader(subscription.Projector)
		Equal(t, "revoked", len(w.Sessions(userID, "status=Revoked")), 3)
	})
}
