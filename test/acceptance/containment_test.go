package acceptance

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func TestAResetTakesBackWhatAnIntruderChanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	victim := w.userWithSecrets()
	w.patch(victim, Object("firstName", "Анна", "email", "anna@example.org")).Want(200)
	w.advance(time.Hour)
	since, intruder := Object("undoSince", w.now().Format(time.RFC3339)), w.StepUp(w.SignIn(victim.Phone), Object("pinCode", pin))
	w.patch(intruder, Object("email", "drop@example.net")).Want(200)
	w.Set(intruder, "pin-code", Object("pinCode", "582047")).Want(204)

	path, key := "/users/"+victim.UserID+"/security/reset", Key(uuid.NewString())
	undone := func(headers ...Header) []string {
		return As[struct{ Undone []string }](w.Admin("POST", path, since, headers...).Want(200)).Undone
	}
	Equal(t, "first, replayed and anew", [][]string{undone(key), undone(key), undone()},
		[][]string{{"email", "pinCode", "password"}, {"email", "pinCode", "password"}, {}})
	w.Admin("POST", path, "", key).WantProblem(422, "IDEMPOTENCY_KEY_REUSED")
	w.WantSignedOut(intruder)
	for _, old := range []string{pin, "582047"} {
		w.TryPin(victim.Phone, old).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	}
	me := w.search(victim.Phone)[0]
	Equal(t, "profile", []string{me.FirstName, me.Email}, []string{"Анна", "anna@example.org"})
	for _, bad := range []string{"", "yesterday", w.now().Add(time.Second).Format(time.RFC3339)} {
		w.Admin("POST", path, Object("undoSince", bad)).WantInvalid("undoSince")
	}
}

func TestASearchGivesTheStartOfTheIntrudersFirstSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	hers, his, elsewhere := place("192.0.2.10", "iphone"), place("203.0.113.66", "emulator"), place("198.51.100.23", "emulator")
	phished, robbed, guessed := w.SignIn(NewPhone(), hers...), w.SignIn(NewPhone(), hers...), w.userWithSecrets()
	w.advance(time.Hour)
	first := w.now()
	w.SignOut(w.SignIn(phished.Phone, his...), "").Want(204)
	w.advance(time.Hour)
	w.guessFrom(his, guessed.Phone)
	theft := w.now()
	w.Refresh(robbed, forwardedFor("203.0.113.66"), Header{Name: "User-Agent", Value: "curl"})
	again := w.SignIn(phished.Phone, elsewhere...)
	w.advance(time.Minute)
	w.patchFrom(again, elsewhere, Object("email", "drop@example.net"))

	undoSince := func(fields ...string) map[string]time.Time {
		times := map[string]time.Time{}
		for _, m := range As[Page[struct {
			UserID    string
			UndoSince time.Time
		}]](w.Admin("POST", "/ledger/search", Object(fields...)).Want(200)).Items {
			times[m.UserID] = m.UndoSince
		}
		return times
	}
	Equal(t, "by address", undoSince("ipAddress", "203.0.113.66"),
		map[string]time.Time{phished.UserID: first, robbed.UserID: theft, guessed.UserID: {}})
	Equal(t, "by email", undoSince("email", "drop@example.net"), map[string]time.Time{phished.UserID: first})
	Equal(t, "in a period", undoSince("deviceId", "emulator", "from", theft.Format(time.RFC3339)),
		map[string]time.Time{phished.UserID: theft, guessed.UserID: {}})
}

func TestAHeldUserCannotBeErasedAndAnAdminCannotLiftTheHold(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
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
}
