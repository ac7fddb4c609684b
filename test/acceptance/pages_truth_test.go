package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/words"
	. "pin.internal/identity/test/apitest"
)

var firefox = Header{Name: "User-Agent", Value: "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"}

func TestEachTabHasItsOwnNumberAndTheNextVisitorSeesNone(t *testing.T) {
	t.Parallel()
	w, hers, his := newWorld(t), NewPhone(), NewPhone()
	numberOn := func(b *Browser) string {
		return strings.NewReplacer(" ", "", "-", "").Replace(b.Forms()[0].Fields.Get("phone"))
	}
	first := w.NewBrowser().Open("/sign-in")
	code := first.AskForSMS(hers)
	second := first.Tab().Open("/sign-in")
	Equal(t, "the next visitor's number", numberOn(second), "")
	Equal(t, "the app's number", numberOn(second.Open(w.addApp("shop", clients.Powers{}).Authorize("login_hint", his))), his)
	hisCode := second.AskForSMS(his)
	Equal(t, "her number, to change it", numberOn(first.Tab().Follow("Change")), hers)
	again := first.Tab().Open("/sign-in")
	first.Type(code).Says("What is your name?")
	again.Submit("/sign-in", "phone", hers).Says("How you sign in").DoesNotSay("not opened for")
	Equal(t, "his app's code", second.Type(hisCode).Says("not opened for the account").Answer("code"), "")

	first.Submit("/oauth/logout/confirm")
	for range 6 {
		first.Open("/sign-in").AskForSMS(NewPhone())
	}
	Equal(t, "steps in cookies", strings.Count(fmt.Sprint(first.Cookies), "pin_step_"), 4)
}

func TestOnlyItsOwnBrowserCanSendAPasskeysAnswerAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.newCustomer()
	answer := value(credentialIn(c.Open("/sign-in").Assertion(c.passkey())))
	form := c.Forms()[1]
	c.Copy().Send(form, answer...).Says("What is your name?")
	w.NewBrowser().Send(form, answer...).Says("That passkey did not work")
	w.NewBrowser().Open("/sign-in").Send(form, answer...).Says("That passkey did not work")
	c.Send(form, answer...).Says("What is your name?")
}

func TestThePagesSayWhenNoCodeIsSent(t *testing.T) {
	t.Parallel()
	p := &provider{}
	w := newWorld(t, throttled, trusting, p.serve)
	c := w.newCustomer()
	p.answerWith(401, "")
	c.Open("/sign-in").Submit("/sign-in", "phone", "8"+c.Phone[2:]).Says("We could not send an SMS").Says("Use my PIN")
	Equal(t, "the number", c.Forms()[0].Fields.Get("phone"), "8"+c.Phone[2:])
	p.answerWith(503, "")
	c.Follow("Send me a code").Says("could not confirm that the SMS went out")
	p.answerWith(200, "")
	sent := len(p.received())
	c.Follow("Send a new code").Says("We did not send a new code").Says("Try again in 60 s")
	w.advance(10 * time.Minute)
	c.Open(c.At.String()).Says("has expired").Follow("Send a new code").Says("We sent it")
	c.Type(c.LastSMS(c.Phone)).Open("/account/close").Follow("Close my account", "sure", "1")
	c.Submit("/sign-in", "phone", c.Phone).Says("This account is closed").DoesNotSay("We sent it")
	c.Submit("/sign-in", "phone", c.Phone, "way", "/pin").Type(pin).Says("This account is closed")
	Equal(t, "codes sent", len(p.received())-sent, 1)
}

func TestActivityNamesTheDeviceThatWentAndNoStrangerCanFillIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	c := w.newCustomer().withPin()
	intruder := w.SignIn(c.Phone, firefox, forwardedFor("203.0.113.9"))
	w.StepUp(intruder, Object("pinCode", pin))
	w.Do("DELETE", MePath+"/sessions/"+c.SessionID, "", Bearer(intruder.Access), firefox, forwardedFor("203.0.113.9")).Want(204)
	for i := range 12 {
		code := w.RequestCode(c.Phone)
		for range 5 {
			w.Confirm(code.Wrong().Form(), forwardedFor(fmt.Sprint("198.51.100.", i)))
		}
	}
	w.TryPin(c.Phone, "0007")
	c.signedIn().Open("/account/activity").Follow("Use my PIN").Type(pin).Says("This device is now trusted")
	for _, line := range []string{
		`A wrong SMS code was tried 60 times .{30,60} From several`, `A wrong PIN was tried`,
		`Unknown device was signed out .{20,30} Unknown device · 127.0.0.1 Done from: Firefox on Linux · 203.0.113.9`,
		`A new device became trusted with the PIN .{20,30} Firefox on Linux`, `Signed in with an SMS code .{20,30} Firefox on Linux`,
	} {
		Equal(t, line+" in "+c.Text(), regexp.MustCompile(line).MatchString(c.Text()), true)
	}
	for range 45 {
		w.SignIn(c.Phone)
	}
	c.Open("/account/activity").DoesNotSay("The PIN was set").Follow("Older").Says("The PIN was set").DoesNotSay("Older").Follow("Newer")
}

func TestActivityShowsAProbationThatTimeHasEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.newCustomer()
	c.signedIn().Open("/account/activity").Says("No code, PIN or password that you could give here")
	w.advance(probation)
	c.Open("/account/activity").Says("became trusted by waiting")
}

func TestAnAuthenticatorCountsAtOnceAndCanBeSetUpAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	c, shop := w.newCustomer(), w.addApp("shop", clients.Powers{})
	c.signedIn()
	app, recovery := c.setUpApp()
	codes := c.At.String()
	c.Tab().Follow("Русский").Says(recovery).Follow("English")
	Equal(t, "the download", strings.Contains(string(c.Tab().Follow("Download").Last.Body), recovery+"\n"), true)
	c.Copy().Open("/account/recovery-codes").DoesNotSay(recovery)
	c.Follow("I have saved them").Open(codes).DoesNotSay(recovery)

	c.Open("/confirm/authenticator").Type(app.Code(w.now())).Says("Wait until the app shows the next one")
	c.Open("/account/strong").Follow("Turn it off").Says("Your authenticator app is removed").Follow("Turn it off")
	c.Open(shop.Authorize("acr_values", "aal2")).Follow("Set up an authenticator app").DoesNotSay(app.Secret).Follow("Set one up")
	c.Type(App{Secret: authenticatorKey.FindString(c.Text())}.Code(w.now())).Follow("I have saved them").Redeem(shop)
}

func TestGoingBackAfterALostSetUpSaysThatTheCodesWereNeverShown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	b := w.browserOf(NewPhone()).Open("/account/authenticator").Follow("Set one up")
	b.Copy().Type(App{Secret: authenticatorKey.FindString(b.Text())}.Code(w.now()))
	b.Open("/account/authenticator").Says("recovery codes did not reach").Says("Get new codes")
	b.Open("/account/authenticator").Says("Confirm that it is you")
}

func TestAnUntickedFactorGoesAndOnlyWhatSheHasIsAskedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	c := w.newCustomer()
	c.passkey()
	c.signedIn()
	c.setUpApp()
	c.Open("/account/strong").Follow("Replace my recovery codes", "authenticator", "").Says("Removed from your account: Authenticator app")
	c.Open("/account/passkeys").Says("Strong sign-in needs this one").Submit("/oauth/logout/confirm")
	c.Type(c.AskForSMS(c.Phone)).Says("Use a passkey").Says("Use a recovery code").DoesNotSay("authenticator")
}

func TestAnOldFormUndoesNoLaterChangeToStrongSignIn(t *testing.T) {
	t.Parallel()
	c := newWorld(t, trusting).newCustomer()
	c.signedIn()
	c.setUpApp()
	old := c.Open("/account/strong").Tab()
	old.Tab().Follow("Replace my recovery codes")
	latest := recoveryCode.FindString(c.Open("/account/strong").Follow("Replace my recovery codes").Text())
	old.Tab().Follow("Replace my recovery codes").Says("nothing was done")
	c.Follow("I have saved them")
	old.Follow("Replace my recovery codes").Says("nothing was done")
	c.Open("/confirm/recovery").Type(latest).Says("Codes left: 9")

	replace, off := c.Tab().Open("/account/strong"), c.Tab().Open("/account/strong/off")
	options := c.Open("/account/passkeys").Tab().Submit("/account/passkeys/options").Last.Body
	c.Follow("Add a passkey", "value", credentialIn(new(authenticator).Create(options)))
	replace.Follow("Replace my recovery codes").Says("nothing was done")
	off.Follow("Turn it off").Says("nothing was done")
}

func TestALinkLeadsToSecuringItsOwnAccountWhoeverIsSignedIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	her, b := w.newCustomer().withPin(), w.browserOf(NewPhone())
	link := w.notMeLink(w.TryPin(her.Phone, pin).Device(her.Phone))
	b.Open(link).Tab().Follow("This wasn’t me").Follow("Русский").Says("знает ваш пин-код").Follow("English")
	b.Follow("This wasn’t me").Says("It signed that device out")
	b.Follow("Sign in and secure").Says("The message was about another account").Follow("Sign out")
	b.SignIn(her.Phone).Says("Known to the device that wasn’t you")
}

func TestAFormWhoseSessionHasEndedDoesNotSteerTheNextPerson(t *testing.T) {
	t.Parallel()
	b := newWorld(t).browserOf(NewPhone())
	leftOpen := b.Tab().Open("/account/close")
	b.Submit("/oauth/logout/confirm")
	leftOpen.Follow("Close my account", "sure", "1").Says("nothing was done this time").SignIn(NewPhone()).Says("How you sign in")
}

func TestOnProbationOnlyProofsThatHelpAreOffered(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.newCustomer().withPin().withPassword()
	c.atNumber("/pin").Type(pin).SkipQuestions()
	w.advance(time.Hour)
	c.Open("/confirm").Says("Get a code by SMS").DoesNotSay("Use my PIN").Open("/confirm/password").DoesNotSay("Enter your password")
	c.Open("/account/name").Says("Use my password") // a gap needs only a fresh proof

	forgetful, shop := w.newCustomer().withPin().withPassword(), w.addApp("shop", clients.Powers{})
	forgetful.atNumber("/pin").Follow("I forgot my PIN").Follow("Get a code").Type(forgetful.LastSMS(forgetful.Phone))
	forgetful.Follow("Use my password").Follow("I forgot").Says("Without what you have forgotten").DoesNotSay("Use my PIN")
	w.advance(time.Hour)
	forgetful.Open(shop.Authorize("max_age", "1")).Follow("Use my PIN").Follow("I forgot").Follow("Get a code")
	forgetful.Type(forgetful.LastSMS(forgetful.Phone)).Redeem(shop)

	lost := w.newCustomer().withPin()
	lost.passkey()
	lost.signedIn().Open("/confirm").Says("only that ends this now").Says("ends by itself on").DoesNotSay("Use my PIN")

	bare := w.newCustomer()
	bare.signedIn().Open(shop.Authorize("acr_values", "aal2")).Says("This needs a trusted device").DoesNotSay("Add a passkey")
	Equal(t, "the way back", bare.Follow("Not now").Answer("error"), "unmet_authentication_requirements")
}

func TestAForgottenPinLeadsToANewOneAndSecuringShowsProgress(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	c := w.newCustomer().withPin().withEmail()
	c.atNumber("/pin").Type("0007").Says("That PIN is not right").Follow("I forgot my PIN").Follow("Get a code by SMS")
	c.Type(c.LastSMS(c.Phone)).Says("and the apps that you have opened in this browser").Type("582047").Says("Saved")

	c.Open("/account/secure").Says("Steps done: 0 of 3").Says("Finish later").Follow("Change your PIN").Type("582048").Says("1 of 3")
	c.Follow("All of that is mine").Says("2 of 3").Follow("Check your email").Type("eve@example.org").Says("1 of 3").Follow("All of that")
	c.Follow("Turn on strong sign-in").Follow("Set up an authenticator app").Follow("Set one up")
	c.Type(App{Secret: authenticatorKey.FindString(c.Text())}.Code(w.now())).Follow("I have saved them").Says("3 of 3").DoesNotSay("later")

	stale := c.Tab().Open("/account/password").DoesNotSay("signs out")
	c.Open("/account/password").Type(password)
	stale.Follow("Save", value("another "+password)...).Says("nothing was done").Says("This signs out your other devices")
}

func TestAnyAddressAmongThePagesGivesAPage(t *testing.T) {
	t.Parallel()
	b := newWorld(t).browserOf(NewPhone())
	for path, says := range map[string]string{
		"/account/": "How you sign in", "/account/pin//": "Choose a PIN", "/account/devices/end": "How you sign in",
		"/oauth/logout/confirm": "Sign out?", "/account/nothing": "no page at this address", "/not-me/": "no page at this address",
	} {
		b.Open(path).Says(says)
	}
}

func TestPagesAndMessagesSpeakTheOperatorsWords(t *testing.T) {
	t.Parallel()
	w := newWorld(t, telling, func(w *world) {
		w.config.Words = speaking(t, words.Operator{Brand: "<Acme>", Support: "tel:+4930123456"}, language.English)
	})
	german := Header{Name: "Accept-Language", Value: "de"}
	Equal(t, "a German browser's page", strings.Contains(w.Do("GET", "/sign-in", "", german).String(), `href="tel:&#43;4930123456"`), true)
	d, shop := w.SignIn(NewPhone(), german), w.addApp("shop", clients.Powers{DisplayName: "<b>Shop</b>"})
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)

	b := w.NewBrowser().Open(shop.Authorize()).Says("You are signing in to <b>Shop</b>")
	b.AskForSMS(d.Phone)
	w.awaitSMS(d.Phone, "<Acme>: your code for <b>Shop</b> is ")
	b.Follow("Use my PIN").Type(pin).SkipQuestions().Redeem(shop)
	w.awaitSMS(d.Phone, "UTC, <b>Shop</b>, Unknown device")
	b.Open("/account").Says("Apps: <b>Shop</b>")

	w.Post(d, "phone/confirm", w.RequestMove(d, NewPhone()).Proof()).Want(200)
	w.awaitSMS(d.Phone, "If this was not you, contact support at once. +4930123456")
}

func TestAnotherDefaultLanguageLeavesAnOwnerHers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, telling)
	d := w.SignIn(NewPhone(), Header{Name: "Accept-Language", Value: "ru"})
	w.config.Words = speaking(t, words.Operator{}, language.English)
	w.restart()
	w.Admin("POST", "/users/"+d.UserID+"/security/reset", "").Want(200)
	w.awaitSMS(d.Phone, "поддержк")
}

func TestAPinsFormThatComesAgainChangesNothingAndCannotBeUsedToGuess(t *testing.T) {
	t.Parallel()
	c := newWorld(t).newCustomer()
	c.Cookies["pin_known"] = c.Token
	form := c.signedIn().Open("/account/pin").Forms()[0]
	c.Send(form, value(pin)...).Says("Saved").DoesNotSay("second time")
	afterAnother := c.Send(form, value("7391")...).Says("as you first sent it").Text()
	Equal(t, "the page after the same PIN", c.Send(form, value(pin)...).Text(), afterAnother)
	Equal(t, "PINs that were set", c.countOf("CredentialSet"), 1)
}

func TestAnOldQuestionRemovesNoOtherEmailThanItNames(t *testing.T) {
	t.Parallel()
	c := newWorld(t).newCustomer().withEmail()
	c.Cookies["pin_known"] = c.Token
	old := c.signedIn().Open("/account/email/remove").Tab()
	c.Open("/account/email").Type("new@example.org")
	old.Follow("Remove").Says("nothing was done").Says("new@example.org")
}

func TestHerOwnPasskeyInAnOldTabLeadsToHerAccount(t *testing.T) {
	t.Parallel()
	c := newWorld(t).newCustomer()
	key, old := c.passkey(), c.Open("/sign-in").Tab()
	c.signedIn()
	old.Submit("/sign-in/passkey", value(credentialIn(old.Assertion(key)))...).Says("How you sign in").DoesNotSay("nothing was done")
}

func TestARefusedFormTicksNothingThatSheHasUnticked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	c := w.newCustomer()
	c.passkey()
	app := App{Secret: authenticatorKey.FindString(c.signedIn().Open("/account/authenticator").Follow("Set one up").Text())}
	c.Follow("Turn it on", "value", "12", "passkey", "").Follow("Turn it on", "value", app.Code(w.now())).Says("Removed from your account")

	c.Open("/account/strong").Follow("Replace my recovery codes", "authenticator", "")
	Equal(t, "the app's tick after a refusal", c.Forms()[0].Fields.Has("authenticator"), false)
}

func TestAnOldFormUnticksOnlyWhatItHasShown(t *testing.T) {
	t.Parallel()
	c := newWorld(t, trusting).newCustomer()
	c.passkey()
	old := c.signedIn().Open("/account/strong").Tab()
	c.setUpApp()
	fields := old.Follow("Turn it on", "passkey", "").Says("Tick at least one").Forms()[0].Fields
	Equal(t, "the ticks of the passkey and the app", []bool{fields.Has("passkey"), fields.Has("authenticator")}, []bool{false, true})
}

func TestAnOldFormTicksNothingAndUnticksNoLaterApp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	c := w.newCustomer()
	c.passkey()
	c.signedIn()
	c.setUpApp()
	old := c.Open("/account/strong").Tab()
	w.advance(time.Minute)
	app := App{Secret: authenticatorKey.FindString(c.Open("/account/authenticator").Follow("Replace my app").Text())}
	c.Follow("Turn it on", "value", app.Code(w.now())).Follow("I have saved them")
	c.Open("/account/strong").Follow("Replace my", "passkey", "", "authenticator", "").Says("Tick at least one")
	Equal(t, "the passkey's tick", old.Tab().Follow("Replace my").Says("nothing was done").Forms()[0].Fields.Has("passkey"), false)

	delete(c.Cookies, "pin_set_up")
	Equal(t, "the new app's tick", old.Follow("Replace my", "authenticator", "").Forms()[0].Fields.Has("authenticator"), true)
}

func TestOnlyATickThatSheHasMadeUndoesAnUntick(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	c := w.newCustomer()
	c.passkey()
	app := App{Secret: authenticatorKey.FindString(c.signedIn().Open("/account/authenticator").Follow("Set one up").Text())}
	other, passkey := c.Tab(), c.Forms()[0].Fields.Get("passkey")
	form := c.Follow("Turn it on", "value", "12", "passkey", "").Forms()[0]
	Equal(t, "the tick after another tab's refusal", other.Follow("Turn it on", "value", "12").Forms()[0].Fields.Has("passkey"), false)

	before := c.Cookies["pin_set_up"]
	c.Send(form, "value", app.Code(w.now()), "passkey", passkey)
	c.Cookies["pin_set_up"] = before // as if that answer was lost
	Equal(t, "the tick after a lost answer", c.Open("/account/strong").Forms()[0].Fields.Has("passkey"), true)
	c.Send(form, "value", app.Code(w.now()), "passkey", passkey)
	Equal(t, "the tick that she has made again", c.Open("/account/strong").Forms()[0].Fields.Has("passkey"), true)
}

func TestRecoveryCodesFromBeforeSecuringAreNoStepOfIt(t *testing.T) {
	t.Parallel()
	c := newWorld(t, trusting).newCustomer()
	key := c.passkey()
	form := c.signedIn().Open("/account/strong").Forms()[0]
	c.Send(form).Says("Keep them somewhere").Open("/account/secure").Says("0 of 2")
	c.Send(form).Says("Keep them somewhere").Open("/account/secure").Says("0 of 2")
	c.Open("/account/strong").Follow("Use a passkey", "value", credentialIn(c.Assertion(key)))
	c.Follow("Replace my").Open("/account/secure").Says("1 of 2")
}

func TestAStepOfSecuringIsDoneOnlyWhileItSecuresSomething(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	c := w.newCustomer().withPin()
	form := c.signedIn().Open("/account/pin").Forms()[0]
	c.Send(form, value("582046")...).Open("/account/secure").Send(form, value("582046")...).Open("/account/secure").Says("0 of 2")
	form = c.Follow("Change your PIN").Forms()[0]
	c.Send(form, value("582046")...).Says("it secures nothing").Send(form, value("582046")...).Says("it secures nothing")
	form = c.Open("/account/secure").Says("0 of 2").Follow("Change your PIN").Forms()[0]
	progress := c.Cookies["pin_secure"]
	c.Send(form, value("582047")...).Says("1 of 2")
	c.Cookies["pin_secure"] = progress // as if that answer was lost
	c.Send(form, value("582047")...).Says("1 of 2")
	delete(c.Cookies, "pin_secure")
	c.Open("/account/secure").Send(form, value("582047")...).Says("0 of 2")
	c.Follow("Change your PIN").Type("582049").Says("1 of 2")

	w.advance(time.Minute)
	w.Set(w.SignIn(c.Phone), "pin-code", Object("pinCode", "582048")).Want(204)
	w.advance(time.Minute)
	c.signedIn().Open("/account/secure").Says("0 of 2")
}

func TestOnlyWhoeverHasForgottenAPinIsLedToANewOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t, trusting)
	forgot := func(c customer) *Browser {
		return c.atNumber("/pin").Follow("I forgot my PIN").Follow("Get a code by SMS")
	}
	next := w.newCustomer().withPin()
	forgot(w.newCustomer().withPin()).Follow("Change").SignIn(next.Phone).DoesNotSay("Choose a PIN")
	forgot(next).Follow("Use my PIN").Says("Use a passkey").Type(pin).Says("What is your name?")

	b := forgot(w.newCustomer().withPin()).Follow("Change")
	b.Send(b.Forms()[1], value(credentialIn(b.Assertion(w.newCustomer().passkey())))...).Says("What is your name?")

	c := w.newCustomer().withPin().withPassword()
	c.signedIn().Open("/confirm/pin").Follow("I forgot my PIN").Follow("Use my password")
	c.Follow("Use my PIN").Type(pin).Says("How you sign in")
}

func TestAPinThatIsSentTwiceLeadsToTheNextQuestionOfAnAppsSignIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	b := w.NewBrowser().Open(w.addApp("shop", clients.Powers{}).Authorize())
	form := b.Type(b.AskForSMS(NewPhone())).Type("Anna").Says("Choose a PIN").Forms()[0]
	b.Send(form, value(pin)...).Send(form, value(pin)...).Says("Your email").Says("as you first sent it")
}

func TestAForgottenPinOnANewDeviceLeadsToANewOneOrBackToTheApp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.newCustomer().withPin().withPassword()
	c.signedIn().Open("/account/name").Says("This device is new").Open("/confirm/pin").Follow("I forgot my PIN")
	c.Follow("Use my password").Type(password).Says("Choose a PIN")

	shop := w.addApp("shop", clients.Powers{})
	b := w.NewBrowser().Open(shop.Authorize()).Submit("/sign-in", "phone", c.Phone, "way", "/pin").Follow("I forgot my PIN")
	w.advance(time.Minute)
	b.Follow("Use my password").Type(password).Says("This needs a trusted device").Follow("Get a code").Follow("Cancel").Redeem(shop)
}
