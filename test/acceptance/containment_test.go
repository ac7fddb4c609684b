package acceptance

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func TestAResetTakesBackWhatAnIntruderChanged(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		victim := w.userWithSecrets()
		w.patch(victim, Object("firstName", "Анна", "email", "anna@example.org")).Want(200)
		w.advance(time.Hour)
		since, intruder := Object("undoSince", w.now().Format(time.RFC3339)), w.SignIn(victim.Phone)
		w.patch(intruder, Object("email", "drop@example.net")).Want(200)
		w.Set(intruder, "pin-code", Object("pinCode", "582047")).Want(204)

		path, key := "/users/"+victim.UserID+"/security/reset", Key(uuid.NewString())
		undone := func(headers ...Header) []string {
			return As[struct{ Undone []string }](w.Admin("POST", path, since, headers...).Want(200)).Undone
		}
		Equal(t, "first, replayed and anew", [][]string{undone(key), undone(key), undone()},
			[][]string{{"email", "pinCode"}, {"email", "pinCode"}, {}})
		w.Admin("POST", path, "", key).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
		w.WantSignedOut(intruder)
		for _, old := range []string{pin, "582047"} {
			w.TryPin(victim.Phone, old).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
		}
		me := w.Me(w.SignIn(victim.Phone))
		Equal(t, "profile", []string{me.FirstName, me.Email}, []string{"Анна", "anna@example.org"})
		for _, bad := range []string{"", "yesterday", w.now().Add(time.Second).Format(time.RFC3339)} {
			w.Admin("POST", path, Object("undoSince", bad)).WantInvalid("undoSince")
		}
	})
}

func TestAHeldUserCannotBeErasedAndAnAdminCannotLiftTheHold(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d, counsel := w.NewUser(), Bearer(w.tokenWith(clients.LedgerHold))
		user := "/users/" + d.UserID
		w.Admin("POST", user+"/hold", "").Want(403)
		w.Admin("POST", user+"/hold", Object("reason", "case 7"), counsel).Want(200)
		w.Admin("POST", user+"/hold/release", "").Want(403)
		w.restart()
		w.Admin("DELETE", user+"?mode=erase", "").WantProblem(409, "IDENTITY_LEGAL_HOLD")
		w.Admin("DELETE", user+"?mode=erase", "", counsel).Want(403)
		w.Admin("DELETE", user+"?mode=", "").WantInvalid("mode")
		Equal(t, "held", As[struct{ Held bool }](w.Admin("GET", user, "").Want(200)).Held, true)
		w.Refresh(d)

		w.Admin("POST", user+"/hold/release", "", counsel).Want(200)
		w.erase(d.UserID)
		w.Admin("POST", user+"/hold", "", counsel).WantProblem(404, "IDENTITY_USER_NOT_FOUND")
	})
}
