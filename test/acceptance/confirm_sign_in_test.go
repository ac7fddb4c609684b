package acceptance

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

// Tests named AC1, AC2 and so on follow the acceptance criteria of the route's specification, in its order.

func (w *world) failPin(phone string, times int) {
	w.t.Helper()
	for range times {
		w.TryPin(phone, "000001").WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	}
}

func TestConfirmSignIn_AC1_RightPinSignsInAndResetsTheCounter(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		first := w.userWithSecrets()
		w.failPin(first.Phone, 9)
		w.advance(time.Hour)

		answer := w.TryPin(first.Phone, pin)
		d, access := answer.Device(first.Phone), As[Tokens](answer).AccessToken
		Equal(t, "sub", d.UserID, first.UserID)
		Equal(t, "type", access.Type, "JwtToken")
		Equal(t, "validity", []time.Time{access.NotBefore, access.ExpirationDate}, []time.Time{w.now(), w.now().Add(15 * time.Minute)})
		Equal(t, "lastSignInAt", w.Me(d).LastSignInAt, w.now())
		event := w.kafkaEvents(relay.SignInsTopic, d.UserID)[1]
		Equal(t, "Kafka", []string{event.SignInMethod, event.SessionID}, []string{"PinCode", d.SessionID})

		w.failPin(d.Phone, 9)
		w.TryPin(d.Phone, pin).Want(200)
		w.wantMetrics(`identity_sign_in_total{method="PinCode",result="success"} 2`,
			`identity_sign_in_total{method="PinCode",result="IDENTITY_SIGN_IN_FAILED"} 18`, `identity_lockouts_total 0`)
		masked := "+79*******" + d.Phone[10:]
		Equal(t, "log", w.logged("sign-in")[:2], []logLine{
			{Msg: "sign-in", Method: "Sms", PhoneNumber: masked, Result: "success"},
			{Msg: "sign-in", Method: "PinCode", PhoneNumber: masked, Result: "IDENTITY_SIGN_IN_FAILED"},
		})
	})
}

func TestConfirmSignIn_AC2_PasswordSignsInUnlessTwoFactorIsOn(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.userWithSecrets()
		Equal(t, "sub", w.TryPassword(d.Phone, password).Device(d.Phone).UserID, d.UserID)

		w.Set(d, "two-factor", `{"enabled": true}`).Want(204)
		for _, answer := range []*Response{w.TryPassword(d.Phone, password), w.TryPin(d.Phone, pin), w.TryPin(d.Phone, "000001")} {
			Equal(t, "detail", answer.WantProblem(400, "IDENTITY_TWO_FACTOR_REQUIRED").Detail, "Требуется подтверждение СМС-кодом")
		}
		Equal(t, "attempts that count towards a lockout", len(eventsOf[*events.SignInFailed](w, "user-"+d.UserID)), 0)
		w.SignIn(d.Phone)
	})
}

func TestConfirmSignIn_AC3_RightCodeConfirmsTheNumberAndActivates(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		code := w.RequestCode(NewPhone())
		confirmedAt, d := w.now(), w.Confirm(code.Form()).Device(code.Phone)
		Equal(t, "profile", w.Me(d), Profile{
			ID: d.UserID, PhoneNumber: code.Phone, Status: "Active", NextAction: "FillName",
			PhoneNumberConfirmedAt: confirmedAt, LastSignInAt: confirmedAt,
		})
		w.Confirm(code.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")

		w.advance(time.Hour)
		Equal(t, "confirmed once", w.Me(w.SignIn(d.Phone)).PhoneNumberConfirmedAt, confirmedAt)
	})
}

func TestConfirmSignIn_AC4_FirstNameIsFilledOnceAndPublishedWithTheReferrer(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		phone := NewPhone()
		answer := w.Confirm(w.RequestCode(phone).Form("firstName", "Анна", "referrerUrl", "friend-42"))
		Equal(t, "nextAction", As[Tokens](answer).NextAction, "FillPinCode")
		d := w.Confirm(w.RequestCode(phone).Form("firstName", "Мария", "referrerUrl", "other")).Device(phone)

		Equal(t, "name", w.Me(d).FirstName, "Анна")
		Equal(t, "users topic", w.kafkaEvents(relay.UsersTopic, d.UserID),
			[]kafkaEvent{{UserID: d.UserID, Status: "Active", FirstName: "Анна", ReferrerURL: "friend-42"}})
	})
}

func TestConfirmSignIn_AC5_FailuresLookAlikeAndTheTenthLocksFor15Minutes(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d, withoutSecrets := w.userWithSecrets(), w.NewUser()
		for _, answer := range []*Response{
			w.TryPin(NewPhone(), pin), w.TryPassword(NewPhone(), password), w.TryPin(withoutSecrets.Phone, pin),
			w.Confirm(Code{Phone: NewPhone(), RequestID: uuid.NewString(), Digits: "123456"}.Form()),
			w.TryPassword(d.Phone, "wrong password"),
		} {
			Equal(t, "detail", answer.WantProblem(400, "IDENTITY_SIGN_IN_FAILED").Detail, "Неверные данные входа")
		}
		w.failPin(d.Phone, 9)

		w.advance(15*time.Minute - time.Second)
		locked := w.TryPin(d.Phone, pin)
		Equal(t, "detail", locked.WantProblem(400, "IDENTITY_USER_LOCKED_OUT").Detail, "Вход временно заблокирован")
		Equal(t, "Retry-After", locked.Header.Get("Retry-After"), "1")
		w.wantMetrics("identity_lockouts_total 1")
		w.advance(time.Second)
		w.TryPin(d.Phone, pin).Want(200)
	})
}

func TestConfirmSignIn_AC6_WrongCodesExhaustTheRequestAndOldOnesExpire(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		phone := NewPhone()
		exhausted, saved, expiring := w.RequestCode(phone), w.RequestCode(phone), w.RequestCode(phone)
		for range 4 {
			w.Confirm(saved.Wrong().Form()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")
			Equal(t, "detail", w.Confirm(exhausted.Wrong().Form()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID").Detail,
				"Неверный код подтверждения")
		}
		Equal(t, "detail", w.Confirm(exhausted.Wrong().Form()).WantProblem(400, "IDENTITY_CONFIRMATION_EXHAUSTED").Detail,
			"Превышено число попыток")
		w.Confirm(exhausted.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_EXHAUSTED")
		w.Confirm(saved.Form()).Want(200)

		stolen := expiring
		stolen.Phone = w.NewUser().Phone
		w.Confirm(stolen.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")

		w.advance(5 * time.Minute)
		Equal(t, "detail", w.Confirm(expiring.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_EXPIRED").Detail,
			"Код истёк, запросите новый")
		w.Confirm(exhausted.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_EXHAUSTED")
	})
}

func TestConfirmSignIn_AC7_BlockedArchivedAndLockedOutUsersGetNoToken(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		for _, bar := range []func(userID string) AdminResult{w.block, w.archive} {
			d := w.userWithSecrets()
			code := w.RequestCode(d.Phone)
			bar(d.UserID)
			for _, answer := range []*Response{w.TryPin(d.Phone, pin), w.TryPassword(d.Phone, password), w.Confirm(code.Form())} {
				Equal(t, "detail", answer.WantProblem(400, "IDENTITY_USER_BLOCKED").Detail, "Учётная запись заблокирована")
				Equal(t, "cookie", answer.RefreshCookie(), "")
			}
		}
		d := w.userWithSecrets()
		code := w.RequestCode(d.Phone)
		w.failPin(d.Phone, 10)
		w.Confirm(code.Form()).WantProblem(400, "IDENTITY_USER_LOCKED_OUT")
	})
}

func TestConfirmSignIn_AC8_ExactlyOneMethodIsRequired(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		code := w.RequestCode(NewPhone())
		w.Confirm(Object("phoneNumber", code.Phone)).WantInvalid("body")
		w.Confirm(Object("phoneNumber", code.Phone, "pinCode", pin, "password", password)).WantInvalid("body")
		w.Confirm(code.Form("pinCode", pin)).WantInvalid("body")
		w.Confirm(Object("phoneNumber", code.Phone, "confirmationCode", code.Digits)).WantInvalid("signInConfirmationRequestId")
		w.Confirm(Object("phoneNumber", code.Phone, "signInConfirmationRequestId", code.RequestID)).WantInvalid("confirmationCode")

		w.Confirm(`{"PHONENUMBER": "` + code.Phone + `", "pinCode": "", "password": null, "unknown": 1,
			"SignInConfirmationRequestId": "{` + strings.ToUpper(code.RequestID) + `}",
			"confirmationcode": "` + code.Digits + `"}`).Want(200)
	})
}

func TestConfirmSignIn_AC9_OneOfParallelConfirmsWins(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		replicas, d := []*replica{w.replica, w.addReplica()}, w.NewUser()
		code := w.RequestCode(d.Phone)
		replicas[1].Me(d) // so that both decide on a cache in which the code is pending
		answers := AtOnce(20, func(i int) *Response { return replicas[i%2].Confirm(code.Form()) })
		Equal(t, "answers", Tally(answers), map[string]int{"200": 1, "IDENTITY_CONFIRMATION_INVALID": 19})
	})
}

func TestOnlyNativeAppsGetTheRefreshTokenInTheBody(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for platform, inBody := range map[string]bool{"ios": true, "Android": true, "web": false, "": false, "toaster": false} {
		answer := w.Confirm(w.RequestCode(NewPhone()).Form(), Header{Name: "X-Client-Platform", Value: platform}).Want(200)
		Equal(t, platform+" has it in the body", As[Tokens](answer).RefreshToken == answer.RefreshCookie(), inBody)
		Equal(t, "cookie", answer.Header.Get("Set-Cookie"),
			"pin:refresh="+answer.RefreshCookie()+"; Max-Age=2592000; Path=/api/v1/auth; HttpOnly; SameSite=Strict")
	}
}
