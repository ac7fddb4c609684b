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

func TestAnAccountMovesToANewNumberAndTheOldOneIsToldAndFreed(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d, to := w.userWithSecrets(), NewPhone()
		other, unused := w.SignIn(d.Phone), w.RequestCode(d.Phone)
		w.Post(d, "phone/request", Object("phoneNumber", d.Phone)).WantInvalid("phoneNumber")
		w.AskForCode(to).Want(200) // which claims no number for good
		code := w.RequestMove(d, to)
		w.Post(d, "phone/confirm", code.Wrong().Proof()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")
		Equal(t, "the profile", As[Profile](w.Post(d, "phone/confirm", code.Proof()).Want(200)).PhoneNumber, to)

		told := As[struct{ Code, Text string }](w.Do("GET", "/dev/sms?phoneNumber="+url.QueryEscape(d.Phone), ""))
		Equal(t, "the old number's SMS is a notice", told.Code == "" && told.Text != "" && !strings.Contains(told.Text, to[2:]), true)
		w.WantSignedOut(other)
		w.Refresh(d)
		w.Confirm(unused.Form()).Want(400)
		Equal(t, "numbers", w.numbersOf(d, d.Phone, to), []string{to})
		Equal(t, "the old number has a new account", w.SignIn(d.Phone).UserID != d.UserID, true)
		Equal(t, "notices", w.notices(d.UserID)[2:], []string{"PhoneChanged"})
		wantNoTrace(t, "what is stored or told",
			w.everythingStored()+w.logs.String()+string(w.published(relay.SecurityTopic, d.UserID)[2].Value), to[2:], d.Phone[2:])
	})
}

func TestAMoveThatIsCutAtAnyStepLeavesOneNumberAndARetryFinishesIt(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		cutAt := func(event string) func() (undo func()) {
			return func() func() {
				return w.aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
					if records[0].Type == event {
						return errors.New("the process died")
					}
					return write(ctx, records)
				})
			}
		}
		cutTheVault := func() func() {
			w.exec(`create function die() returns trigger language plpgsql as 'begin raise exception ''died''; end';
				create trigger die before update on vault execute function die()`)
			return func() { w.exec(`drop function die cascade`) }
		}
		for step, cut := range []func() func(){cutAt("PhoneMoveStartedEvent"), cutTheVault, cutAt("PhoneChangedEvent")} {
			d, to := w.userWithSecrets(), NewPhone()
			code, undo := w.RequestMove(d, to), cut()
			Equal(t, "the move failed", w.Post(d, "phone/confirm", code.Proof()).Status >= 500, true)
			undo()
			Equal(t, "the number that works", w.numbersOf(d, d.Phone, to), []string{d.Phone, d.Phone, to}[step:step+1])
			w.Post(d, "phone/confirm", code.Proof()).Want(200)
			Equal(t, "after a retry", w.numbersOf(d, d.Phone, to), []string{to})
		}
	}, intercepted)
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
	since, intruder := Object("undoSince", w.now().Format(time.RFC3339)), w.SignIn(hers)
	w.Post(intruder, "phone/confirm", w.RequestMove(intruder, his).Proof()).Want(200)
	planted := w.AddPasskey(intruder, authenticator)
	w.AddApp(intruder, w.now())
	Equal(t, "undone", As[struct{ Undone []string }](w.Admin("POST", path+"/security/reset", since).Want(200)).Undone,
		[]string{"passkeys", "strongSignIn", "phoneNumber"})
	w.TryPasskey(planted).Want(400)
	Equal(t, "whose", []bool{w.SignIn(hers).UserID == d.UserID, w.SignIn(his).UserID == d.UserID}, []bool{true, false})
}

func TestAPersonClosesTheirOwnAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	other := w.SignIn(d.Phone)
	w.Do("DELETE", MePath, "", Bearer(d.Access)).Want(204)
	w.WantSignedOut(d, other)
	w.TryPin(d.Phone, pin, d.Known()).WantProblem(400, "IDENTITY_USER_BLOCKED")
	Equal(t, "status", w.search(d.Phone)[0].Status, "Archived")
}
