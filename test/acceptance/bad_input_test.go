package acceptance

import (
	"strings"
	"testing"

	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	code, long := w.RequestCode(d.Phone), strings.Repeat
	before := len(w.stream("user-" + d.UserID))

	for _, phone := range []string{"", "hello", "+7912", "+7912345678\x00", "+7 912 CALL NOW", "+79123456789" + long(" ", 21)} {
		w.AskForCode(phone).WantInvalid("phoneNumber")
		w.TryPin(phone, pin).WantInvalid("phoneNumber")
	}
	for _, body := range []string{"{", "[]", "7", `{"phoneNumber":"` + d.Phone + "\",\"password\":\"\xff\xfe broken\"}"} {
		w.Confirm(body).WantInvalid("body")
	}
	w.Confirm(`{"phoneNumber": "` + d.Phone + `", "pinCode": 1234}`).WantInvalid("pinCode")
	w.TryPin(d.Phone, long("1", 17)).WantInvalid("pinCode")
	w.TryPassword(d.Phone, long("я", 1025)).WantInvalid("password")
	w.Confirm(code.Form("firstName", long("я", 129))).WantInvalid("firstName")
	w.Confirm(code.Form("firstName", "A\x00B")).WantInvalid("firstName")
	w.Confirm(code.Form("referrerUrl", long("r", 65))).WantInvalid("referrerUrl")
	w.Confirm(code.Form(), Header{Name: "X-Device-Id", Value: long("d", 129)}).WantInvalid("X-Device-Id")
	w.Confirm(code.Form(), Header{Name: "X-Anonymous-Id", Value: "\xff"}).WantInvalid("X-Anonymous-Id")
	w.Confirm(code.Form("padding", long("x", 64<<10))).WantProblem(413, "PAYLOAD_TOO_LARGE")
	w.Confirm(code.Form(), Header{Name: "User-Agent", Value: long("x", 80<<10)}).Want(431)

	w.Set(d, "pin-code", Object("pinCode", "12a4")).WantInvalid("pinCode")
	w.Set(d, "password", Object("password", "пароль7")).WantInvalid("password")
	w.Set(d, "password", `{"password": "abcdefg\ud800"}`).WantInvalid("password")
	w.patch(d, Object("firstName", "\u200b ")).Want(200)
	w.Set(d, "two-factor", "{}").WantInvalid("enabled")
	w.patch(d, Object("email", "Anna <anna@example.com>")).WantInvalid("email")
	w.SignOut(d, `{"allDevices": "yes"}`).WantInvalid("allDevices")

	Equal(t, "events", len(w.stream("user-"+d.UserID)), before)
}

func TestAcceptedOddInputStopsNeitherReader(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		code, name := w.RequestCode(NewPhone()), `'"\u0000<b>😀`
		d := w.Confirm(code.Form("firstName", name),
			Header{Name: "User-Agent", Value: "\xff" + strings.Repeat("я", 20_000)},
			Header{Name: "Traceparent", Value: "00-\xff-nonsense"}).Device(code.Phone)
		w.Refresh(d, Header{Name: "X-Device-Id", Value: "\xc3\x28"})
		w.Revoke(d.UserID, `{"reason": "a\u0000b\n\ud800"}`).Want(200)

		Equal(t, "user agent", w.Sessions(d.UserID, "")[1].Device.UserAgent, "\uFFFD"+strings.Repeat("я", 511))
		Equal(t, "name in Kafka", w.kafkaEvents(relay.UsersTopic, d.UserID)[0].FirstName, name)
	})
}

func TestErrorsSpeakEnglishOnRequestAndCarryTheCallersTrace(t *testing.T) {
	t.Parallel()
	w, traceID := newWorld(t), "0af7651916cd43dd8448eb211c80319c"
	Equal(t, "problem", w.AskForCode("", Header{Name: "Accept-Language", Value: "de, en-GB;q=0.8, ru;q=0.5"},
		Header{Name: "Traceparent", Value: "00-" + traceID + "-b7ad6b7169203331-01"}).WantProblem(400, "ValidationError"),
		Problem{Code: "ValidationError", Detail: "The request is not valid", TraceID: traceID,
			Errors: map[string][]string{"phoneNumber": {"Required"}}})

	w.Do("GET", "/nowhere", "").WantProblem(404, "NOT_FOUND")
	Equal(t, "Allow", w.Do("PUT", MePath, "").Want(405).Header["Allow"], []string{"GET", "HEAD", "PATCH", "DELETE"})
}
