package acceptance

import (
	"testing"
	"time"

	. "pin.internal/identity/test/apitest"
)

func wantRateLimited(t *testing.T, answer *Response, retryAfter string) {
	t.Helper()
	answer.WantProblem(429, "RATE_LIMITED")
	Equal(t, "Retry-After", answer.Header.Get("Retry-After"), retryAfter)
}

func TestANumberGetsOneCodeAMinuteFiveAnHourAndTenADay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, throttled)
	phone := NewPhone()
	ticket := As[struct{ ExpiresAt, ResendAt time.Time }](w.AskForCode(phone).Want(200))
	Equal(t, "times", []time.Time{ticket.ExpiresAt, ticket.ResendAt},
		[]time.Time{w.now().Add(5 * time.Minute), w.now().Add(time.Minute)})
	wantRateLimited(t, w.AskForCode(phone), "60")

	ask := func(times int) {
		for range times {
			w.advance(time.Minute)
			w.AskForCode(phone).Want(200)
		}
	}
	ask(4)
	wantRateLimited(t, w.AskForCode(phone), "3360")
	w.advance(time.Hour)
	ask(5)
	w.advance(time.Hour)
	w.restart()
	wantRateLimited(t, w.AskForCode(phone), "78660")
	w.advance(78660 * time.Second)
	w.AskForCode(phone).Want(200)
}

func TestOneNumberTypedInSeveralWaysIsOneAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t, throttled)
	code := w.RequestCode("8 (912) 345-67-89")
	for _, typed := range []string{"+79123456789", "79123456789", "9123456789", " +7 912 345 67 89 ",
		"\u202a+7\u00a0912\u202f345\u201167\u201189\u202c"} {
		wantRateLimited(t, w.AskForCode(typed), "60")
	}
	code.Phone = "+7-912-345-67-89"
	Equal(t, "number", w.Me(w.Confirm(code.Form()).Device(code.Phone)).PhoneNumber, "+79123456789")
}

func TestABlockedNumberGetsTheSameAnswerAndNoSMS(t *testing.T) {
	t.Parallel()
	w := newWorld(t, throttled)
	d := w.NewUser()
	w.block(d.UserID)
	w.restart() // empties the inbox
	w.AskForCode(d.Phone).Want(200)
	wantRateLimited(t, w.AskForCode(d.Phone), "60")
	w.Do("GET", "/dev/sms?phoneNumber="+d.Phone, "").Want(404)
}
