package acceptance

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

var authenticatorKey, recoveryCode = regexp.MustCompile(`[A-Z2-7]{32}`), regexp.MustCompile(`(\w{4}-){3}\w{4}`)

func (w *world) browserOf(phone string) *Browser {
	return w.NewBrowser().Open("/account").SignIn(phone)
}

func TestALostAnswerNeverMakesARightCodeWrong(t *testing.T) {
	t.Parallel()
	w, phone := newWorld(t), NewPhone()
	twice := func(b *Browser, value string) *Browser {
		w.advance(time.Second)
		b.Copy().Type(value)
		return b.Type(value)
	}
	b := w.NewBrowser().Open("/account")
	code := b.AskForSMS(phone)
	twice(b, code).Says("What is your name?")
	Equal(t, "sessions", len(w.Sessions(w.search(phone)[0].ID, "")), 1)
	w.advance(time.Hour)
	other := w.NewBrowser().Open("/account")
	other.AskForSMS(phone)
	other.Type(code).Says("That code is not right")

	b.Open("/account/phone").Follow("Get a code by SMS")
	twice(b, w.LastSMS(phone)).Says("Change your number")
	phone = NewPhone()
	b.Type(phone)
	twice(b, w.LastSMS(phone)).Says("Your number is changed")

	b.Open("/account/authenticator").Follow("Set one up")
	app := App{Secret: authenticatorKey.FindString(b.Text())}
	twice(b, app.Code(w.now())).Says("Strong sign-in is on")
	w.advance(time.Hour)
	b.Open("/account/strong").Follow("Use my authenticator app")
	twice(b, app.Code(w.now())).Says("Recovery codes left: 10").Follow("Replace my recovery codes")
	recovery := recoveryCode.FindString(b.Text())

	b = w.NewBrowser().Open("/account")
	twice(b, b.AskForSMS(phone)).Follow("Use a recovery code")
	twice(b, recovery).SkipQuestions().Says("Codes left: 9")
}

func TestThePagesKeepTheAPIsLimitsAndSayWhatToDo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, throttled)
	d := w.userWithSecrets()
	w.Set(d, "two-factor", `{"enabled": true}`).Want(204)
	b := w.NewBrowser().Open("/account").Submit("/sign-in", "phone", d.Phone, "way", "/pin").Type(pin).Says("This needs a code by SMS now")
	b.Follow("Use my password").Type(password).Says("Send a new code in 60 s")
	code := w.LastSMS(d.Phone)
	w.advance(20 * time.Second)
	b.Follow("Change").Submit("/sign-in", "phone", d.Phone).Says("Send a new code in 40 s")
	Equal(t, "the code after going back", w.LastSMS(d.Phone), code)
	w.NewBrowser().Open("/account").Submit("/sign-in", "phone", d.Phone).Says("Try again in 40 s")
	for range 4 {
		b.Type("000000").Says("Check it and try again")
	}
	b.Type("000000").Type(code).Says("Ask for a new code")
	w.advance(time.Hour)
	b.Type(code).Says("Please start again")

	w.Admin("POST", "/users/"+d.UserID+"/block", "").Want(200)
	b.Submit("/sign-in", "phone", d.Phone, "way", "/password").Type(password).Says("Contact support")
}

func TestOnProbationThePagesChangeAndShowNothingOfHers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	w.patch(d, Object("email", "anna@example.org")).Want(200)
	b := w.browserOf(d.Phone).Says("This device is new").Says("a***@e***.org")
	for path := range strings.FieldsSeq("pin password email phone passkeys authenticator strong data close activity") {
		page := b.Open("/account/" + path).Says("This needs a trusted device").DoesNotSay("Get a code by SMS")
		Equal(t, "the forms of "+path, len(page.Forms()), 0)
	}
	for _, path := range []string{
		"pin", "password", "email/remove", "password/two-factor", "authenticator/new", "passkeys/options", "strong", "strong/off",
		"data", "close",
	} {
		b.Submit("/account/"+path, "value", "58204791", "again", "58204791", "sure", "1").Says("cannot do this yet")
	}
	b.Submit("/account/phone", "value", NewPhone()).Says("cannot do this yet")
	Equal(t, "her history is shown", strings.Contains(b.Open("/account/activity").Text(), "Signed in"), false)
	Equal(t, "the tries are on record",
		strings.Contains(w.Admin("GET", "/ledger/users/"+d.UserID+"/timeline", "").String(), "ChangeRefused"), true)
	b.Follow("Use my PIN").Type(pin).Says("The PIN was set")
}

func TestEndingADeviceEndsItsAppsAndAChangedPinEndsAllButThisBrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	app, d := w.addApp("shop", clients.Powers{}), w.userWithSecrets()
	hers, his := w.browserOf(d.Phone), w.browserOf(d.Phone)
	hisApp := his.Open(app.Authorize()).Redeem(app)
	hers.Open("/account").Says("Apps: shop").Submit("/account/devices/end", "session", hisApp.SessionID, "intruder", "1")
	w.wantAppSignedOut(app, hisApp)
	his.Open("/account").Submit("/account/name", "value", "Eve").Says("Your session has ended")
	hers.Follow("Change your PIN").Type("1234").Says("too easy to guess").Type("582047").Says("Secure your account")
	w.WantSignedOut(d)
	hers.Submit("/account/devices/end-all").Says("signed out on every device")
	Equal(t, "active sessions", len(w.Sessions(d.UserID, "status=Active")), 0)
}

func TestThePagesTakeNoOtherSitesFormAndACopiedCookieIsFoundOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	app, b := w.addApp("shop", clients.Powers{}), w.browserOf(NewPhone())
	answer := w.Do("POST", "/account/name", "value=Eve", FormType, Header{Name: "Cookie", Value: "pin_session=" + b.Cookies["pin_session"]},
		Header{Name: "Sec-Fetch-Site", Value: "same-site"}).Want(403)
	Equal(t, "it may be framed", !strings.Contains(answer.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'"), false)

	thief := b.Copy()
	stolen := thief.Open(app.Authorize()).Redeem(app)
	for range 2 {
		w.advance(15 * time.Minute)
		b.Open("/account").Says("Your account")
	}
	thief.Open("/account").Says("Phone number")
	w.wantAppSignedOut(app, stolen)
}
