package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

func TestACodeOrPinIsRightHoweverItIsTyped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	code := w.RequestCode(NewPhone())
	arabic := func(digits string) string { return strings.Map(func(r rune) rune { return r - '0' + '٠' }, digits) }
	code.Digits = "\u200f" + arabic(code.Digits[:3]) + " " + arabic(code.Digits[3:])
	d := w.Confirm(code.Form()).Device(code.Phone)

	w.Set(d, "pin-code", Object("pinCode", "７３９１ ８４６５ ０２８５ ７１３０")).Want(204)
	for _, typed := range []string{"7391846502857130", "7391-8465-0285-7130", arabic("7391846502857130")} {
		w.TryPin(d.Phone, typed).Want(200)
	}
}

func TestEverySpellingOfANumberIsOneAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.DefaultCountry = "GB" })
	for stored, spellings := range map[string][]string{
		"+447400123456":  {"07400 123456", "00447400123456", "+44\ufe0f7400123456"},
		"+525512345678":  {"+52 1 55 1234 5678", "+52 55 1234 5678"},
		"+5491123456789": {"+54 11 2345 6789", "+54 9 11 2345 6789"},
	} {
		first := w.SignIn(spellings[0])
		for _, spelling := range spellings {
			Equal(t, spelling, w.SignIn(spelling).UserID, first.UserID)
			Equal(t, "found by "+spelling, w.search(spelling)[0].PhoneNumber, stored)
		}
	}
}

func (w *world) plantInVault(owner id.User, number string, under *keyring.Generation) {
	_, err := w.stores.DB.Exec(w.t.Context(), `with listed as (insert into numbers values ($2, $1, 1)) insert into vault values ($1, $3)`,
		owner, under.PhoneIndex.Sum([]byte(number)), under.Vault.Seal(seal.NewKey(), owner.String()))
	NoError(w.t, err)
}

// enrolAsFormat1 gives exactly this spelling a key. Its first request for a code then registers it.
func (w *world) enrolAsFormat1(number string) string {
	owner := id.NewUser()
	w.plantInVault(owner, number, w.stores.Keys.Current())
	return owner.String()
}

func TestAccountsUnderAnOlderSpellingStayReachable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const bare, mobile = "+541123456789", "+5491123456789"
	first := w.enrolAsFormat1(bare)
	Equal(t, "owners", []string{w.SignIn(bare).UserID, w.SignIn(mobile).UserID}, []string{first, first})
	second := w.enrolAsFormat1(mobile)
	Equal(t, "owners of two accounts", []string{w.SignIn(bare).UserID, w.SignIn(mobile).UserID}, []string{first, second})
}

func TestALineThatTakesNoSMSIsRefusedUnlessItHasAnAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, number := range []string{"+7 809 123 45 67", "8 800 123 45 67", "+7 495 123 45 67"} {
		problem := w.AskForCode(number, Header{Name: "Accept-Language", Value: "en"}).WantProblem(400, "ValidationError")
		Equal(t, "the reason is given", strings.Contains(fmt.Sprint(problem.Errors["phoneNumber"]), "takes no SMS"), true)
	}
	Equal(t, "keys", w.count(`select count(*) from vault`), 0)
	w.invite("+74951234567").Want(200)
	w.SignIn("+74951234567")
}

func TestAGuessablePinOrPasswordIsNotSet(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.SignIn("+79123456708")
	for _, pin := range []string{"2580", "1 9 9 0", "6708"} {
		problem := w.Set(d, "pin-code", Object("pinCode", pin)).WantProblem(400, "ValidationError")
		Equal(t, "the reason is given", strings.Contains(fmt.Sprint(problem.Errors["pinCode"]), "легко угадать"), true)
	}
	for _, password := range []string{"password", d.Phone} {
		w.Set(d, "password", Object("password", password)).WantInvalid("password")
	}
}

func TestAnEmailNeedsAWholeDomainAndCanBeRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	for _, email := range []string{"name@mailru", "name@mail。ru", "name@ｍail.ru", "na\u200bme@mail.ru", "na\u00a0me@mail.ru",
		"name@mail.r", "name@mail..ru", "name@-mail.ru", "name@mail,ru", "name@[192.0.2.1]",
		"name@192.0.2.1"} {
		w.patch(d, Object("email", email)).WantInvalid("email")
	}
	for _, email := range []string{"Anna+pin@Mail.RU", "анна@почта.рф", "a@x.co.uk"} {
		Equal(t, "email", As[Profile](w.patch(d, Object("email", email)).Want(200)).Email, email)
	}
	for range 2 {
		w.Do("DELETE", MePath+"/email", "", Bearer(d.Access)).Want(204)
	}
	Equal(t, "email", w.Me(d).Email, "")
	timeline := As[wire.Page[wire.Entry]](w.Admin("GET", "/ledger/users/"+d.UserID+"/timeline", "").Want(200)).Items
	Equal(t, "the last entries", []string{timeline[len(timeline)-2].Summary, timeline[len(timeline)-1].Summary},
		[]string{"Email set", "Email removed"})
}

func TestAProfileMayBeSentBackButNotWithAnotherNumber(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	_, err := w.stores.NewJournal(telemetry.NewMetrics(), 1).Update(t.Context(), journal.Request{User: w.userID(d.UserID)},
		logtest.Deciding(&events.EmailChanged{Email: events.Private("accepted@before")}))
	NoError(t, err)
	w.patch(d, string(w.Do("GET", MePath, "", Bearer(d.Access)).Body)).Want(200)
	w.patch(d, Object("phoneNumber", "8 "+d.Phone[2:], "firstName", "Анна")).Want(200)
	for _, other := range []string{NewPhone(), "nonsense"} {
		w.patch(d, Object("phoneNumber", other, "firstName", "Олег")).WantInvalid("phoneNumber")
	}
	Equal(t, "name", w.Me(d).FirstName, "Анна")
}
