package acceptance

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

// numbersOf returns those of the numbers that sign in to an account, by PIN.
func (w *world) numbersOf(d Device, numbers ...string) []string {
	return slices.DeleteFunc(numbers, func(number string) bool {
		answer := w.TryPin(number, pin)
		return answer.Status != 200 || answer.Device(number).UserID != d.UserID
	})
}

func TestAnAccountMovesToANewNumberAndTheOldOneIsToldAndKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, to := w.userWithSecrets(), NewPhone()
	other, unused := w.SignIn(d.Phone), w.RequestCode(d.Phone)
	w.Post(d, "phone/request", Object("phoneNumber", d.Phone)).WantInvalid("phoneNumber")
	w.AskForCode(to).Want(200) // which claims no number for good
	code := w.RequestMove(d, to)
	w.Post(d, "phone/confirm", code.Wrong().Proof()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")
	Equal(t, "the profile", As[Profile](w.Post(d, "phone/confirm", code.Proof()).Want(200)).PhoneNumber, to)

	Equal(t, "the old number is told the new one", strings.Contains(w.awaitSMS(d.Phone, "на другой номер"), to[2:]), false)
	w.WantSignedOut(other)
	w.Refresh(d)
	w.Confirm(unused.Form()).Want(400)
	Equal(t, "numbers", w.numbersOf(d, d.Phone, to), []string{to})
	w.Post(d, "phone/confirm", code.Proof()).Want(200)
	Equal(t, "notices", w.notices(d.UserID)[2:], []string{"PhoneChanged"})
	wantNoTrace(t, "what is stored or told",
		w.everythingStored()+w.logs.String()+string(w.published(relay.SecurityTopic, d.UserID)[2].Value), to[2:], d.Phone[2:])
}

func TestAMoveThatIsCutAtAnyStepLeavesOneNumberAndARetryFinishesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, intercepted)
	cutTheAppend := func() (undo func()) {
		return w.aroundAppends(func(context.Context, []eventstore.Record, appendFunc) error { return errors.New("the process died") })
	}
	cutTheVault := func() func() {
		w.exec(`create function die() returns trigger language plpgsql as 'begin raise exception ''died''; end';
				create trigger die before insert on numbers execute function die()`)
		return func() { w.exec(`drop function die cascade`) }
	}
	for _, cut := range []func() func(){cutTheVault, cutTheAppend} {
		d, to := w.userWithSecrets(), NewPhone()
		code, undo := w.RequestMove(d, to), cut()
		Equal(t, "the move failed", w.Post(d, "phone/confirm", code.Proof()).Status >= 500, true)
		undo()
		Equal(t, "the number that works", w.numbersOf(d, d.Phone, to), []string{d.Phone})
		w.Post(d, "phone/confirm", code.Proof()).Want(200)
		Equal(t, "after a retry", w.numbersOf(d, d.Phone, to), []string{to})
	}

	d, abandoned := w.NewUser(), NewPhone()
	code, undo := w.RequestMove(d, abandoned), cutTheAppend()
	w.Post(d, "phone/confirm", code.Proof()).Want(500)
	undo()
	w.AskForCode(abandoned).Want(503)
	w.advance(3 * time.Minute)
	Equal(t, "the number opens an account of its own", w.SignIn(abandoned).UserID != d.UserID, true)
}

func TestAFormerNumberOpensNothingForThirtyDaysAndFindsItsAccountUntilErasure(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, to := w.NewUser(), NewPhone()
	w.Post(d, "phone/confirm", w.RequestMove(d, to).Proof()).Want(200)
	type former struct {
		PhoneNumber string
		LeftAt      time.Time
	}
	type found struct {
		ID, PhoneNumber string
		Former          former
	}
	search := func() []found {
		return As[struct{ Items []found }](w.Admin("POST", "/users/search", Object("phoneNumber", d.Phone)).Want(200)).Items
	}
	hers := found{d.UserID, to, former{d.Phone, w.now()}}

	w.awaitSMS(d.Phone, "на другой номер")
	w.advance(quarantine - time.Second)
	w.AskForCode(d.Phone, Header{Name: "Accept-Language", Value: "en"}).Want(200)
	told := As[struct{ Code, Text string }](w.Do("GET", "/dev/sms?phoneNumber="+url.QueryEscape(d.Phone), ""))
	Equal(t, "its SMS sends her to support", told.Code == "" && strings.Contains(told.Text, "To sign in, contact support"), true)
	rival := w.NewUser()
	w.Post(rival, "phone/confirm", w.RequestMove(rival, d.Phone).Proof()).WantProblem(409, "IDENTITY_PHONE_TAKEN")
	w.Admin("POST", "/users/"+rival.UserID+"/phone", Object("phoneNumber", d.Phone)).WantProblem(409, "IDENTITY_PHONE_TAKEN")
	w.Admin("POST", "/users", Object("phoneNumber", d.Phone)).WantProblem(409, "IDENTITY_PHONE_TAKEN")
	Equal(t, "found", search(), []found{hers})

	w.advance(time.Second)
	newcomer := found{ID: w.SignIn(d.Phone).UserID, PhoneNumber: d.Phone}
	NoError(t, w.rotateKeys(t.Context(), false, func() {}))
	Equal(t, "found once it is another's", search(), []found{newcomer, hers})
	w.erase(d.UserID)
	Equal(t, "found after her erasure", search(), []found{newcomer})
	Equal(t, "her rows", w.count(`select count(*) from (select user_id from numbers union all select user_id from account_numbers) rows
		where user_id = '`+d.UserID+`'`), 0)
}

func TestOfAccountsThatRaceForANumberOneGetsIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		replicas, to := []*replica{w.replica, w.addReplica()}, NewPhone()
		rivals, codes := AtOnce(6, func(int) Device { return w.NewUser() }), []Code{}
		for _, d := range rivals {
			codes = append(codes, w.RequestMove(d, to))
		}
		answers := AtOnce(len(rivals), func(i int) *Response { return replicas[i%2].Post(rivals[i], "phone/confirm", codes[i].Proof()) })
		Equal(t, "answers", Tally(answers), map[string]int{"200": 1, "IDENTITY_PHONE_TAKEN": 5})
		for i, d := range rivals {
			if answers[i].Status == 200 {
				d.Phone = to
			}
			Equal(t, "who a number signs in", w.SignIn(d.Phone).UserID, d.UserID)
		}
	})
}

func TestAnAdminMovesAnAccountAndUndoesAnIntrudersMove(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, hers, his, key := w.userWithSecrets(), NewPhone(), NewPhone(), Key(uuid.NewString())
	path := "/users/" + d.UserID
	w.Admin("POST", path+"/phone", Object("phoneNumber", w.NewUser().Phone)).WantProblem(409, "IDENTITY_PHONE_TAKEN")
	for range 2 {
		Equal(t, "revoked", w.Admin("POST", path+"/phone", Object("phoneNumber", hers), key).Result().RevokedSessionIDs, sessionIDs(d))
	}
	Equal(t, "numbers", w.numbersOf(d, d.Phone, hers), []string{hers})

	w.advance(time.Hour)
	since, intruder := Object("undoSince", w.now().Format(time.RFC3339)), w.StepUp(w.SignIn(hers), Object("pinCode", pin))
	w.Post(intruder, "phone/confirm", w.RequestMove(intruder, his).Proof()).Want(200)
	app := w.AddApp(intruder, w.now())
	planted := w.AddPasskey(w.StepUp(intruder, Object("totpCode", app.Code(w.now()))), authenticator)
	Equal(t, "undone", As[struct{ Undone []string }](w.Admin("POST", path+"/security/reset", since).Want(200)).Undone,
		[]string{"phoneNumber", "pinCode", "password", "passkeys", "totp", "recoveryCodes", "strongSignIn"})
	w.TryPasskey(planted).Want(400)
	Equal(t, "whose", w.SignIn(hers).UserID, d.UserID)
	Equal(t, "the code that his number gets", w.RequestCode(his).Digits, "")
}

func TestAPersonClosesTheirOwnAccountAndAnAdminReopensIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	other := w.SignIn(d.Phone)
	w.Do("DELETE", MePath, "", Bearer(d.Access)).Want(204)
	w.WantSignedOut(d, other)
	w.TryPin(d.Phone, pin, d.Known()).WantProblem(400, "IDENTITY_USER_BLOCKED")
	Equal(t, "status", w.search(d.Phone)[0].Status, "Archived")
	Equal(t, "reopened", w.Admin("POST", "/users/"+d.UserID+"/reopen", "").Result().Status, "Active")
	w.TryPin(d.Phone, pin).Want(200)
	Equal(t, "notices", w.notices(d.UserID)[2:], []string{"Closed", "Reopened"})
	w.erase(d.UserID)
	w.Admin("POST", "/users/"+d.UserID+"/reopen", "").WantProblem(404, "IDENTITY_USER_NOT_FOUND")
}
