package process

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
)

// How a person gets about the hosted pages and the sample: by what they say.

// reads waits until a loaded page says something, and returns all that it says.
func (b browser) reads(text string) (shown string) {
	b.t.Helper()
	defer func() {
		if !strings.Contains(shown, text) {
			b.t.Log("the page says:", shown)
		}
	}()
	Eventually(b.t, "the page says "+text, func() bool {
		shown, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string]( // it fails while the browser is between pages
			`document.readyState == "complete" && !window.left ? document.body.innerText : ""`))
		return strings.Contains(shown, text)
	})
	return shown
}

// follow presses the button or link with a label. What is read next is on the page that this leads to.
func (b browser) follow(label string) {
	b.t.Helper()
	b.reads(label)
	evaluate[bool](b, `window.left = true`)
	b.tap(label)
}

func (b browser) tap(label string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}) // WebAuthn needs the focus
	NoError(b.t, err)
	evaluate[bool](b, fmt.Sprintf(`(all => all.find(e => e.innerText.trim() == %[1]q) ?? all.find(e => e.innerText.includes(%[1]q)))(
		[...document.querySelectorAll("a, button")].filter(e => e.checkVisibility())).click(), true`, label))
}

// answer types into each field of a page's form, and presses its button.
func (b browser) answer(asked, value, button string) {
	b.t.Helper()
	b.reads(asked)
	evaluate[bool](b, fmt.Sprintf(`document.querySelectorAll("label > input[required]").forEach(e => e.value = %q), true`, value))
	b.follow(button)
}

func (b browser) typeCodeOnScreen() {
	b.t.Helper()
	b.reads("Enter the code")
	b.answer("Enter the code", regexp.MustCompile(`\d{6}`).FindString(b.texts(".sms")[0]), "Continue")
}

func (b browser) signInByCode(phone string) {
	b.t.Helper()
	b.answer("Phone number", phone, "Send me a code")
	b.typeCodeOnScreen()
}

// before runs a script ahead of every page's own.
func (b browser) before(script string) {
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	NoError(b.t, err)
}

// look checks that the page fits a phone and a desk and passes axe in both themes, and photographs it if asked.
func (b browser) look(name, says string) {
	b.t.Helper()
	b.reads(says)
	axe, err := os.ReadFile(filepath.Join(sdkFolder(b.t), "node_modules/axe-core/axe.min.js"))
	NoError(b.t, err)
	evaluate[bool](b, string(axe)+";true")
	for width, theme := range map[int64]string{390: "dark", 1280: "light"} {
		b.do(chromedp.EmulateViewport(width, 844))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
		})
		NoError(b.t, err)
		faults := append(evaluate[[]string](b, unreadable), evaluate[[]string](b, `axe.run({preload: false,
			runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]})
			.then(r => r.violations.map(v => v.id + ": " + v.nodes[0].html))`)...)
		Equal(b.t, fmt.Sprint(name, " at ", width), strings.Join(faults, "; "), "")
		if *screenshots != "" {
			b.photograph(fmt.Sprint("pages-", name, "-", width), "dark")
			b.photograph(fmt.Sprint("pages-", name, "-", width), "light")
		}
	}
}

func (b browser) withScripts(on bool) {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on})
	NoError(b.t, err)
}

func (b browser) allowClipboard() {
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err := chromedp.Call(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: cdpbrowser.PermissionSettingGranted,
		})
		NoError(b.t, err)
	}
}

// noAutofill is needed because a virtual authenticator does not wait to be picked.
const noAutofill = `PublicKeyCredential.isConditionalMediationAvailable = async () => false`

func startSample(t *testing.T, args ...string) (_ *devStack, sampleURL, accountURL string) {
	return startSampleIn(t, t.TempDir(), args...)
}

func startSampleIn(t *testing.T, dir string, args ...string) (_ *devStack, sampleURL, accountURL string) {
	dev := startDev(t, dir, devCommand(t, dir, args...))
	urls := regexp.MustCompile(`(?s)sample app at (\S+).*Account +(\S+)`).FindStringSubmatch(dev.output())
	return dev, urls[1], urls[2]
}

func TestEveryPageWorksAndPassesAxeInAPaleBrand(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	brand := []string{"--brand-name", "<Acme> & Sons Savings and Invest", "--brand-color", "#ffd84d"}
	if *screenshots != "" {
		brand = nil
	}
	dev, _, account := startSample(t, append(brand, "--support-url", "mailto:help@example.com")...)
	phone, downloaded := NewPhone(), b.keepDownloads()
	b.before(noAutofill)
	b.do(chromedp.Navigate(strings.Replace(account, "localhost", "127.0.0.1", 1)))
	b.addAuthenticator(true)
	b.reads("Use a passkey")
	b.tap("Use a passkey")
	b.reads("No passkey was given")
	b.answer("Phone number", "12345", "Send me a code")
	b.look("refused", "Not a valid phone number")
	b.follow("Русский")
	b.look("sign-in-ru", "Номер телефона")
	b.follow("English")
	b.answer("Phone number", phone, "Send me a code")
	b.look("code", "Send a new code")
	b.do(chromedp.Reload())
	b.typeCodeOnScreen()
	b.answer("What is your name?", "<b>Anna</b>", "Save")
	b.look("pin", "Choose a PIN")
	b.answer("Choose a PIN", "4917", "Save")
	b.answer("Your email", "anna@example.com", "Save")
	b.follow("Not now")
	b.reads("How you sign in")

	intruder := dev.SignIn(phone, Header{Name: "User-Agent", Value: chrome})
	b.do(chromedp.Navigate(account))
	b.look("account", "Hello, <b>Anna</b>")
	b.follow("Recent activity")
	b.look("activity", "The PIN was set")
	b.follow("This wasn’t me")
	b.look("secure", "Secure your account")
	dev.WantSignedOut(intruder)
	b.follow("Turn on strong sign-in")
	b.follow("Add a passkey")
	b.reads("Sign in with your fingerprint")
	b.follow("Add a passkey")
	b.follow("Back")
	b.follow("Check your passkeys")
	b.look("passkeys", "Rename")
	b.follow("Remove")
	b.look("question", "Remove this passkey?")
	b.follow("Cancel")
	b.follow("Back")
	b.follow("All of that is mine")
	b.follow("Turn on strong sign-in")
	b.look("strong", "Which passkeys are yours?")
	b.follow("Set up an authenticator app")
	b.follow("Set one up")
	b.look("authenticator", "type this key")
	key := b.texts("code")[0]
	b.answer("type this key", App{Secret: key}.Code(time.Now()), "Turn it on")
	b.look("recovery", "we cannot show them again")
	recovery := b.texts("code")
	b.tap("Download")
	downloaded("recovery-codes.txt")
	b.allowClipboard()
	b.tap("Copy")
	b.reads("Copied")
	Equal(t, "the clipboard", evaluate[string](b, "navigator.clipboard.readText()"), strings.Join(recovery, "\n"))
	b.follow("I have saved them")

	b.look("securing", "Steps done: 2 of 4")
	b.follow("Finish later")
	b.reads("How you sign in")
	b.do(chromedp.Navigate(strings.Replace(account, "/account", "/confirm", 1)))
	b.look("confirm", "Confirm that it is you")
	b.follow("Use a passkey")
	b.follow("Download my data")
	b.look("data", "one JSON file")
	b.tap("Download")
	downloaded("account.json")
	native := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<!doctype html><main>The app has a code: ", r.FormValue("code") != "", "</main>")
	}))
	defer native.Close()
	identity(t, dev.env, "clients", "add", "desktop", "--public", "--display-name", "Trader", "--redirect-uri", native.URL+"/done").
		wantExit(0)
	asks := RelyingParty{ID: "desktop"}.Authorize("redirect_uri", native.URL+"/done")
	b.do(chromedp.Navigate(strings.Replace(account, "/account", asks, 1)))
	b.look("tap", "This app asks to sign in to it: Trader")
	b.follow("Continue")
	b.reads("The app has a code: true")
	b.do(chromedp.Navigate(strings.Replace(account, "/account", "/oauth/authorize?client_id=nobody", 1)))
	b.look("failure", "not registered")
	b.do(chromedp.Navigate(strings.Replace(account, "/account", "/oauth/logout", 1)))
	b.look("sign-out", "Stay signed in")
	b.follow("Sign out")
	b.reads("You are signed out")
	evaluate[bool](b, `window.left = true, history.go(-6), true`)
	if said := b.reads("Phone number"); strings.Contains(said, "Anna") || b.value("[name=phone]") != "" {
		t.Error("Back shows the last person:", said)
	}

	b.do(chromedp.Navigate(account))
	b.answer("Phone number", phone, "Use my PIN")
	b.follow("I forgot my PIN")
	b.look("forgot", "then choose a new PIN")
	b.follow("Back")
	b.answer("Enter your PIN", "4917", "Continue")
	b.look("second-factor", "Open your authenticator app")
	b.follow("Use a recovery code")
	b.answer("Enter a recovery code", recovery[0], "Continue")
	b.follow("Not now")
	b.reads("Codes left: 9")
	b.follow("Close my account")
	b.look("close", "Only support can reopen it")
	evaluate[bool](b, `document.querySelector("[name=sure]").checked = true`)
	b.follow("Close my account")
	b.reads("Your account is closed")
}

func TestTheLinksInMessagesWorkSignedOutAndPassAxe(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, _, _ := startSample(t)
	linkAt := func(inbox string) (link string) {
		Eventually(t, "a link is sent", func() bool {
			link = regexp.MustCompile(`http\S+`).FindString(As[struct{ Text string }](dev.Do("GET", inbox, "")).Text)
			return link != ""
		})
		return link
	}
	owner := dev.NewUser()
	dev.Set(owner, "pin-code", Object("pinCode", "4917")).Want(204)
	dev.Do("PATCH", MePath, Object("email", "anna@example.org"), Bearer(owner.Access)).Want(200)
	b.do(chromedp.Navigate(linkAt("/dev/email?to=anna@example.org")))
	b.look("confirm-email", "Is this your account?")
	b.follow("Confirm my email")
	b.reads("Your email is confirmed")

	intruder := dev.TryPin(owner.Phone, "4917", Header{Name: "User-Agent", Value: chrome}).Device(owner.Phone)
	b.do(chromedp.Navigate(linkAt("/dev/sms?phoneNumber=" + owner.Phone[1:])))
	b.look("not-me", "Was this you?")
	b.follow("This wasn’t me")
	b.look("disowned", "It knows your PIN")
	dev.WantSignedOut(intruder)
	b.follow("Sign in and secure my account")
	b.signInByCode(owner.Phone)
	b.look("exposed", "Known to the device")
}

func TestWithoutScriptsANewDeviceSignsInAndEndsItsProbation(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, _, account := startSample(t)
	owner := dev.NewUser()
	dev.Do("PUT", "/api/investors/me/pin-code", `{"pinCode": "4917"}`, Bearer(owner.Access)).Want(204)
	b.do(chromedp.Navigate(account))
	b.withScripts(false)
	b.do(chromedp.Reload())
	Equal(t, "a passkey is offered", strings.Contains(b.reads("Phone number"), "passkey"), false)
	b.signInByCode(owner.Phone)
	b.follow("Not now")
	b.reads("This device is new")
	b.withScripts(true)
	b.look("probation", "This device is new")
	b.follow("Recent activity")
	b.look("untrusted", "This needs a trusted device")
	b.follow("Not now")
	b.withScripts(false)
	b.follow("Use my PIN")
	b.answer("Enter your PIN", "4917", "Continue")
	Equal(t, "the probation is shown", strings.Contains(b.reads("This device is now trusted"), "is new"), false)
}

func TestBackPutsNothingOfOnePersonsIntoTheNextOnesForms(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	_, _, account := startSample(t)
	b.do(chromedp.Navigate(account))
	b.withScripts(false)
	typeIn := func(asked, text, button string) { // only what is really typed counts for the browser
		b.reads(asked)
		b.do(chromedp.SendKeys("label > input", text))
		b.follow(button)
	}
	hers := NewPhone()
	typeIn("Phone number", hers, "Send me a code")
	b.typeCodeOnScreen()
	typeIn("What is your name?", "Anna", "Save")
	b.answer("Choose a PIN", "4917", "Save")
	typeIn("Your email", "anna@example.com", "Save")
	b.follow("Not now")
	b.follow("Sign out")
	back := func(pages int, asked string) {
		b.reads("")
		evaluate[bool](b, fmt.Sprintf(`window.left = true, history.go(%d), true`, -pages))
		b.reads(asked)
		Equal(t, "the field after Back to "+asked, b.value("label > input"), "")
	}
	b.reads("You are signed out")
	his, _ := b.openTab(account)
	his.signInByCode(NewPhone())
	his.reads("What is your name?")
	back(3, "Your email")
	back(2, "What is your name?")
	his.do(chromedp.Navigate(account))
	his.follow("Sign out")
	his.reads("You are signed out")
	back(2, "Phone number")
}
