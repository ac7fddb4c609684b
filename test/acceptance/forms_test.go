package acceptance

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

// customer has an account of her own, and a browser.
type customer struct {
	*Browser
	w *world
	Device
}

func (w *world) newCustomer() customer { return customer{w.NewBrowser(), w, w.NewUser()} }

func (c customer) signedIn() *Browser { return c.Open("/account").SignIn(c.Phone) }

func (c customer) with(what, body string) customer {
	c.w.Set(c.Device, what, body).Want(204)
	return c
}

func (c customer) withPin() customer      { return c.with("pin-code", Object("pinCode", pin)) }
func (c customer) withPassword() customer { return c.with("password", Object("password", password)) }

func (c customer) withEmail() customer {
	c.w.patch(c.Device, Object("email", "anna@example.org")).Want(200)
	return c
}

func (c customer) passkey() *Passkey { return c.w.AddPasskey(c.Device, authenticator) }

// setUpApp does so on the pages, and leaves the browser at the recovery codes.
func (c customer) setUpApp() (_ App, recovery string) {
	app := App{Secret: authenticatorKey.FindString(c.Open("/account/authenticator").Follow("Set one up").Text())}
	return app, recoveryCode.FindString(c.Follow("Turn it on", "value", app.Code(c.w.now())).Text())
}

// atSecondFactor leaves the browser signed out, after an SMS code.
func (c customer) atSecondFactor() (app App, recovery string) {
	c.signedIn()
	app, recovery = c.setUpApp()
	c.Open("/account").Submit("/oauth/logout/confirm")
	c.Type(c.AskForSMS(c.Phone))
	return app, recovery
}

func (c customer) atNumber(way string) *Browser {
	return c.Open("/sign-in").Submit("/sign-in", "phone", c.Phone, "way", way)
}

func (c customer) nextCodeOf(app App) string { return app.Code(c.w.now().Add(30 * time.Second)) }

func (c customer) countOf(eventType string) int {
	return strings.Count(c.w.Admin("GET", "/ledger/users/"+c.UserID+"/timeline?limit=1000", "").Want(200).String(), `"type":"`+eventType)
}

// formCase leads a customer to a form, and returns what she types. Once it is taken, the page says something and one event is stored.
type formCase struct {
	reach       func(customer) (typed []string)
	says, event string
}

func value(text string) []string { return []string{"value", text, "again", text} }

// at is for a page that needs only a sign-in.
func at(path string, typed ...string) func(customer) []string {
	return func(c customer) []string { c.signedIn().Open(path); return typed }
}

func signInForms() map[route]formCase {
	const name, signedIn, code = "What is your name?", "UserSignedIn", "SignInCodeRequested"
	return map[route]formCase{
		"POST /sign-in":      {func(c customer) []string { c.Open("/sign-in"); return []string{"phone", c.Phone} }, "We sent it", code},
		"POST /sign-in/send": {func(c customer) []string { c.atNumber("/pin"); return nil }, "We sent it", code},
		"POST /sign-in/code": {func(c customer) []string { return value(c.Open("/sign-in").AskForSMS(c.Phone)) }, name, signedIn},
		"POST /sign-in/pin":  {func(c customer) []string { c.withPin().atNumber("/pin"); return value(pin) }, name, signedIn},
		"POST /sign-in/password": {func(c customer) []string {
			c.withPassword().with("two-factor", `{"enabled": true}`).atNumber("/password")
			return value(password)
		}, "We sent it", code},
		"POST /sign-in/passkey": {func(c customer) []string {
			return value(credentialIn(c.Open("/sign-in").Assertion(c.passkey())))
		}, name, signedIn},
		"POST /sign-in/authenticator": {func(c customer) []string {
			app, _ := c.atSecondFactor()
			return value(c.nextCodeOf(app))
		}, name, signedIn},
		"POST /sign-in/recovery": {func(c customer) []string {
			_, recovery := c.atSecondFactor()
			c.Follow("Use a recovery code")
			return value(recovery)
		}, name, signedIn},
		"POST /sign-in/continue": {func(c customer) []string {
			c.signedIn().Open(c.w.addApp("shop"+c.Phone[1:], clients.Powers{}).Authorize("prompt", "select_account"))
			return nil
		}, "", ""},
		"POST /oauth/logout/confirm": {at("/oauth/logout"), "Enter your mobile number", "SessionRevoked"},
	}
}

func stepUpForms() map[route]formCase {
	const account, steppedUp = "How you sign in", "SteppedUp"
	return map[route]formCase{
		"POST /confirm/send": {at("/confirm"), "We sent it", "SignInCodeRequested"},
		"POST /confirm/code": {func(c customer) []string {
			return value(c.signedIn().Open("/confirm").Follow("Get a code").LastSMS(c.Phone))
		}, account, steppedUp},
		"POST /confirm/pin": {func(c customer) []string { return at("/confirm/pin", value(pin)...)(c.withPin()) }, account, ""},
		"POST /confirm/password": {func(c customer) []string {
			return at("/confirm/password", value(password)...)(c.withPassword())
		}, account, ""},
		"POST /confirm/passkey": {func(c customer) []string {
			return at("/confirm", value(credentialIn(c.Assertion(c.passkey())))...)(c)
		}, account, steppedUp},
		"POST /confirm/authenticator": {func(c customer) []string {
			c.signedIn()
			app, _ := c.setUpApp()
			c.Open("/confirm").Follow("Use my authenticator app")
			return value(c.nextCodeOf(app))
		}, account, steppedUp},
		"POST /confirm/recovery": {func(c customer) []string {
			c.signedIn()
			_, recovery := c.setUpApp()
			c.Open("/confirm").Follow("Use a recovery code")
			return value(recovery)
		}, account, steppedUp},
	}
}

func approvalForms() map[route]formCase {
	const approved, given = "You have approved this", "ApprovalGiven"
	asked := func(c customer) *Browser {
		c.w.addPayer("bank" + c.Phone[1:]).ask(c.Device)
		return c.Open("/account").Follow("1\u00a0250.50 EUR")
	}
	return map[route]formCase{
		"POST /approve/pin": {func(c customer) []string { c.withPin().signedIn(); asked(c); return value(pin) }, approved, given},
		"POST /approve/password": {func(c customer) []string { c.withPassword().signedIn(); asked(c); return value(password) }, approved,
			given},
		"POST /approve/passkey": {func(c customer) []string {
			key := c.passkey()
			c.signedIn()
			return value(credentialIn(key.Sign(asked(c).Tab().Submit("/approve/passkey/options").Last.Body)))
		}, approved, given},
		"POST /approve/authenticator": {func(c customer) []string {
			c.signedIn()
			app, _ := c.setUpApp()
			asked(c)
			return value(c.nextCodeOf(app))
		}, approved, given},
		"POST /approve/decline": {func(c customer) []string { c.signedIn(); asked(c); return nil }, "You have declined",
			"ApprovalDeclined"},
	}
}

func accountForms() map[route]formCase {
	hasEmail := func(path string) func(customer) []string {
		return func(c customer) []string { return at(path)(c.withEmail()) }
	}
	hasPasskey := func(path string, typed ...string) func(customer) []string {
		return func(c customer) []string { c.passkey(); return at(path, typed...)(c) }
	}
	withNewDevice := func(c customer) []string { c.w.SignIn(c.Phone); return at("/account")(c) }
	hasApp := func(then func(*Browser)) func(customer) []string {
		return func(c customer) []string { c.signedIn(); c.setUpApp(); then(c.Browser); return nil }
	}
	return map[route]formCase{
		"POST /account/name":  {at("/account/name", value("Anna")...), "Saved", "UserRenamed"},
		"POST /account/email": {at("/account/email", value("anna@example.org")...), "Saved", "EmailChanged"},
		"POST /account/pin":   {at("/account/pin", value(pin)...), "Saved", "CredentialSet"},
		"POST /account/password": {func(c customer) []string {
			return at("/account/password", value("another "+password)...)(c.withPassword())
		}, "Saved", "CredentialSet"},
		"POST /account/password/two-factor": {at("/account/password/two-factor"), "Saved", "TwoFactorSet"},
		"POST /account/email/remove":        {hasEmail("/account/email/remove"), "The email is removed", "EmailChanged"},
		"POST /account/secure":              {hasEmail("/account/secure"), "Steps done: 1 of 2", ""},
		"POST /account/email/confirmation": {func(c customer) []string {
			c.withEmail().w.advance(time.Minute)
			return at("/account/email")(c)
		}, "a mail with a link", "MessageDue"},
		"POST /account/phone": {func(c customer) []string {
			return at("/account/phone", value(NewPhone())...)(c)
		}, "We sent it", "PhoneCodeRequested"},
		"POST /account/phone/code": {func(c customer) []string {
			to := NewPhone()
			return value(c.signedIn().Open("/account/phone").Type(to).LastSMS(to))
		}, "Your number is changed", "PhoneChanged"},
		"POST /account/passkeys": {func(c customer) []string {
			options := c.signedIn().Open("/account/passkeys").Tab().Submit("/account/passkeys/options").Last.Body
			return value(credentialIn(new(authenticator).Create(options)))
		}, "The passkey is added", "PasskeyAdded"},
		"POST /account/passkeys/rename": {hasPasskey("/account/passkeys", "name", "Mine"), "Saved", "PasskeyRenamed"},
		"POST /account/passkeys/remove": {func(c customer) []string {
			hasPasskey("/account/passkeys")(c)
			c.Follow("Remove").Says("This signs out your other devices")
			return nil
		}, "removed", "PasskeyRemoved"},
		"POST /account/authenticator/new": {at("/account/authenticator"), "Authenticator app", ""},
		"POST /account/authenticator": {func(c customer) []string {
			key := authenticatorKey.FindString(c.signedIn().Open("/account/authenticator").Follow("Set one up").Text())
			return value(App{Secret: key}.Code(c.w.now()))
		}, "Keep them somewhere", "StrongSignInSet"},
		"POST /account/strong":          {hasPasskey("/account/strong"), "Keep them somewhere", "StrongSignInSet"},
		"POST /account/strong/off":      {hasApp(func(b *Browser) { b.Open("/account/strong/off") }), "is off", "StrongSignInSet"},
		"POST /account/recovery-codes":  {hasApp(func(*Browser) {}), "How you sign in", ""},
		"POST /account/devices/end":     {withNewDevice, "That device is signed out", "SessionRevoked"},
		"POST /account/devices/trust":   {withNewDevice, "now trusted", "ProbationEnded"},
		"POST /account/devices/end-all": {at("/account"), "signed out on every device", ""},
		"POST /account/close":           {at("/account/close", "sure", "1"), "Your account is closed", "UserStatusChanged"},
		"POST /account/data":            {at("/account/data"), "", ""},
	}
}

// formsElsewhere are no part of that test, by the reason.
var formsElsewhere = map[string][]route{
	"It is an app's form, and no page's":                   {"POST /oauth/authorize", "POST /oauth/logout"},
	"Its link says whom it is for, whoever is signed in":   {"POST /not-me/{code}", "POST /confirm-email/{code}"},
	"A script sends it, with the tie of the form above it": {"POST /account/passkeys/options", "POST /approve/passkey/options"},
}

func TestEveryFormSurvivesBackASecondTabASecondPersonADoubleSubmissionAndALostAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, telling)
	cases := map[route]formCase{}
	for _, some := range []map[route]formCase{signInForms(), stepUpForms(), approvalForms(), accountForms()} {
		maps.Copy(cases, some)
	}
	other := w.newCustomer()
	other.signedIn()
	for _, r := range w.app.Routes() {
		name := route(r.Method + " " + r.Path)
		if !r.IsPage || r.Method != "POST" || slices.Contains(slices.Concat(slices.Collect(maps.Values(formsElsewhere))...), name) {
			continue
		}
		t.Run(string(name), func(t *testing.T) {
			if cases[name].reach == nil {
				t.Fatal("the form has no case")
			}
			for _, atOnce := range []bool{false, r.Path != "/account/data"} { // one person's exports take turns
				c, client := w.newCustomer(), *w.Client
				client.T = t
				c.Client, c.Cookies["pin_known"] = &client, c.Token
				cases[name].try(t, c, other, r.Path, atOnce)
			}
		})
	}
}

// try sends the form twice: at once, as a double click does, or after the first answer was lost.
func (f formCase) try(t *testing.T, c, other customer, path string, atOnce bool) {
	typed := f.reach(c)
	formOn := func(b *Browser) PageForm {
		i := slices.IndexFunc(b.Forms(), func(form PageForm) bool { return form.Action.Path == path })
		if i < 0 {
			t.Fatalf("%s has no such form: %s", b.At, b.Text())
		}
		return b.Forms()[i]
	}
	// A browser refills a form only if its first field has the name that it had. The test in Chromium shows that.
	form, inSecondTab := formOn(c.Browser), formOn(c.Tab().Open(c.At.String()))
	Equal(t, "Back would refill the form", form.First == inSecondTab.First, false)

	before, hersBefore, hisBefore := c.countOf(f.event), c.countOf(""), other.countOf("")
	his := other.Copy()
	his.Client = c.Client
	his.Send(form, typed...).Says("not opened for the account that is signed in now").Says(other.Phone[len(other.Phone)-2:])
	Equal(t, "events after a second person's try", []int{c.countOf(""), other.countOf("")}, []int{hersBefore, hisBefore})

	var first sync.WaitGroup
	lost := c.Copy()
	lost.Loses = true
	if first.Go(func() { lost.Send(form, typed...) }); !atOnce {
		first.Wait()
	}
	c.Send(form, typed...).Says(f.says)
	first.Wait()
	Equal(t, "it is taken, as in "+c.Text(), wasTaken(c.Browser) || c.At.Path == "/confirm/code", true)
	if f.event != "" {
		Equal(t, f.event+" events", c.countOf(f.event)-before, 1)
	}
}
