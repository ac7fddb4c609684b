package acceptance

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func TestAUsersWritesAreLimitedButNeverTheEndingOfSessions(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Limits.UserWrites = perMinute(3) })
	devices, bystander, rename := w.devices(3), w.NewUser(), Object("firstName", "Анна")
	w.SignOut(devices[2], "").Want(204)
	for range 3 {
		w.patch(devices[2], rename).Want(401) // and uses up nothing
	}
	w.patch(devices[0], rename).Want(200)
	w.patch(devices[1], rename).Want(200)
	w.Set(devices[1], "pin-code", Object("pinCode", pin)).Want(204)
	wantRateLimited(t, w.patch(devices[0], rename), "20")
	wantRateLimited(t, w.Set(devices[1], "two-factor", `{"enabled": true}`), "20")

	w.patch(bystander, rename).Want(200)
	w.Me(devices[0])
	w.Do("DELETE", MePath+"/sessions/"+devices[1].SessionID, "", Bearer(devices[0].Access)).Want(204)
	w.advance(20 * time.Second)
	w.patch(devices[0], rename).Want(200)
}

func TestAKeyIsHonouredHoweverManyChangesFollowItAndTheSnapshotStaysSmall(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d, first := w.NewUser(), Key(uuid.NewString())
		token := Bearer(w.MachineToken(clients.AdminSystem, w.AdminSecret))
		w.Revoke(d.UserID, "", first).Want(200)
		AtOnce(10, func(int) bool {
			for range 20 {
				w.Revoke(d.UserID, "", token).Want(200)
			}
			return true
		})
		Equal(t, "snapshots over 8 kB", w.count(`select count(*) from snapshots where length(sealed) > 8000`), 0)

		later := w.SignIn(d.Phone)
		wantFirstAnswer := func() {
			repeat := w.Revoke(d.UserID, "", first)
			Equal(t, "the repeat", repeat.Result().RevokedSessionIDs, sessionIDs(d))
			Equal(t, "replayed", repeat.Header.Get("Idempotent-Replayed"), "true")
			w.Revoke(d.UserID, Object("reason", "another request"), first).Want(422)
			later = w.Refresh(later)
		}
		wantFirstAnswer()
		w.exec(`drop table idempotency_marks`)
		w.restart()
		wantFirstAnswer()

		w.advance(day + time.Second)
		Equal(t, "the key a day later", w.Revoke(d.UserID, "", first).Result().RevokedSessionIDs, sessionIDs(later))
	})
}
