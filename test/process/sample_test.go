package process

import (
	"encoding/json"
	"errors"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func TestANewcomerGoesThroughTheSample(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	dev, home, account := startSample(t, "--access-ttl", "6s") // so that it refreshes too
	b.do(chromedp.Navigate(strings.Replace(home, "localhost", "127.0.0.1", 1)))
	b.addAuthenticator(true)
	b.look("sample-start", "Your pretend portfolio")
	b.follow("Sign in")
	phone := NewPhone()
	b.signInByCode(phone)
	b.answer("What is your name?", "<b>Anna</b>", "Save")
	b.follow("Not now")
	b.reads("Hello, <b>Anna</b>")

	b.follow("Withdraw")
	b.look("approve-no-factor", "250 USD")
	b.follow("Decline")
	b.reads("That withdrawal was not approved, so it was not made")
	b.follow("Withdraw")
	b.follow("Add a passkey")
	b.reads("Sign in with your fingerprint")
	b.follow("Add a passkey")
	b.follow("Approve with a passkey")
	b.look("sample", "$12,230")

	// The answers to the first two are lost, as after a 504, and the person sends the form once more.
	evaluate[bool](b, `Promise.all([1, 2].map(() => fetch("/withdrawals",
		{method: "POST", redirect: "manual", body: new URLSearchParams(new FormData(document.forms.withdraw))}))).then(() => true)`)
	b.follow("Withdraw")
	b.follow("Approve with a passkey")
	b.reads("You have withdrawn $250")
	Equal(t, "the cash", b.texts("#cash"), []string{"$11,980"})
	b.answer("Amount", "99999", "Withdraw")
	b.reads("no more than you have")

	b.follow("Revoke my sessions")
	b.reads("Your session has ended")
	Equal(t, "active sessions", len(dev.Sessions(dev.SignIn(phone).UserID, "status=Active")), 1)

	b.follow("Sign in") // the virtual authenticator takes the passkey that the field offers
	b.follow("Not now")
	b.reads("Hello, <b>Anna</b>")
	b.before(noAutofill)
	b.follow("Sign out")
	b.reads("Your pretend portfolio")
	b.do(chromedp.Navigate(account))
	b.reads("Phone number")
}

func TestServeHasNoSample(t *testing.T) {
	t.Parallel()
	r := newCluster(t).serve()
	for _, path := range []string{"/", "/assets/app.css", "/dev/sms"} {
		status, _ := fetch(t, "GET", r.URL+path)
		Equal(t, path, status, 404)
	}
}

// plainVisitor is a browser without scripts, which can lose the answer to one request.
type plainVisitor struct {
	t    *testing.T
	jar  http.CookieJar
	at   *url.URL
	page string
	// losesAt is the path of the next request whose answer it loses.
	losesAt string
	// stopsAt is a path that it does not ask for.
	stopsAt string
}

func newPlainVisitor(t *testing.T) *plainVisitor {
	jar, err := cookiejar.New(nil)
	NoError(t, err)
	return &plainVisitor{t: t, jar: jar}
}

func (v *plainVisitor) RoundTrip(r *http.Request) (*http.Response, error) {
	if v.at = r.URL; v.stopsAt != "" && r.URL.Path == v.stopsAt {
		return nil, io.ErrUnexpectedEOF
	}
	answer, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && v.losesAt != "" && r.URL.Path == v.losesAt {
		v.losesAt = ""
		return nil, errors.Join(answer.Body.Close(), io.ErrUnexpectedEOF)
	}
	return answer, err
}

// send posts a form, or else opens the address.
func (v *plainVisitor) send(address string, form url.Values) *plainVisitor {
	v.t.Helper()
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[form == nil]
	r, err := http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(form.Encode()))
	NoError(v.t, err)
	r.Header = http.Header{"Content-Type": {FormType.Value}, "Accept-Language": {"en"}}
	answer, err := (&http.Client{Jar: v.jar, Transport: v}).Do(r)
	if v.page = ""; !errors.Is(err, io.ErrUnexpectedEOF) {
		NoError(v.t, err)
		defer answer.Body.Close()
		page, err := io.ReadAll(answer.Body)
		v.page = string(page)
		NoError(v.t, err)
	}
	return v
}

// press sends the form that has a button.
func (v *plainVisitor) press(label string, fields ...string) *plainVisitor {
	v.t.Helper()
	for _, form := range (&Browser{At: v.at, Last: &Response{Body: []byte(v.page)}}).Forms() {
		if strings.Contains(form.Text, label) {
			maps.Copy(form.Fields, Form(fields...))
			return v.send(form.Action.String(), form.Fields)
		}
	}
	v.t.Fatal("no form says", label, v.page)
	return nil
}

func (v *plainVisitor) says(text string) *plainVisitor {
	v.t.Helper()
	Equal(v.t, text+" in "+v.page, strings.Contains(v.page, text), true)
	return v
}

func TestTheSampleSurvivesLostAnswersARestartAndASecondPerson(t *testing.T) {
	t.Parallel()
	machine.OnlyIfLong(t)
	dir := t.TempDir()
	dev, home, account := startSampleIn(t, dir)
	v := newPlainVisitor(t)
	v.losesAt = "/callback"
	v.send(home+"/sign-in", nil).signIn(dev, NewPhone()).send(v.at.String(), nil).says("$12,480")
	withdrawal := *v
	withdrawal.stopsAt = "/oauth/authorize"
	asked := withdrawal.press("Withdraw").at.String()
	withdrawal.stopsAt = ""
	v.send(account+"/authenticator", nil).press("Set one up")
	app := App{Secret: regexp.MustCompile(`<code>(\w+)`).FindStringSubmatch(v.page)[1]}
	v.press("Turn it on", "value", app.Code(time.Now()))
	secondTab := *v
	Eventually(t, "the sample hears that the set-up has ended its session", func() bool {
		return !strings.Contains(secondTab.send(home, nil).page, "$12,480")
	})
	withdrawal.stopsAt = "/callback"
	withdrawal.send(asked, nil).press("Approve", "value", app.Code(time.Now().Add(30*time.Second)))
	scopeSample(t, dev, "sessions:read") // so that its bank cannot spend
	withdrawal.stopsAt, withdrawal.losesAt = "", "/callback"
	withdrawal.send(withdrawal.at.String(), nil).send(withdrawal.at.String(), nil).says("Reload this page")
	scopeSample(t, dev, "sessions:read", "--scope", "approvals")
	withdrawal.send(withdrawal.at.String(), nil).says("You have withdrawn $250").says("$12,230")

	dev.stop(syscall.SIGTERM)
	dev, home, _ = startSampleIn(t, dir)
	hersLeftOpen := *v.send(home, nil).says("$12,230")
	v.losesAt = "/sign-out"
	v.press("Sign out").send(home+"/sign-in", nil).says("Your sign-out is not finished")
	v.press("Finish signing out").says("Your pretend portfolio")
	v.send(home+"/sign-in", nil).signIn(dev, NewPhone()).says("$12,480")
	hersLeftOpen.press("Withdraw").says("opened for someone else")
	v.send(home+"/language/ru", nil).says("Свободные деньги")
}

func TestTheSampleBindsItsTokensTakesOldOnesAndOutlivesItsKey(t *testing.T) {
	t.Parallel()
	machine.OnlyIfLong(t)
	dir := t.TempDir()
	dev, home, _ := startSampleIn(t, dir)
	v := newPlainVisitor(t)
	v.send(home+"/sign-in", nil).signIn(dev, NewPhone()).says("$12,480")
	onlyFileOf := func(table string) string {
		files, err := filepath.Glob(filepath.Join(dir, "sample", table, "*"))
		NoError(t, err)
		Equal(t, "files of "+table, len(files), 1)
		return files[0]
	}
	var copied Device
	stored, err := os.ReadFile(onlyFileOf("sessions"))
	NoError(t, errors.Join(err, json.Unmarshal(stored, &copied)))
	Equal(t, "the token is bound", Claims(copied.Access).Binding.Key != "", true)
	keyFile, err := os.Stat(onlyFileOf("keys"))
	NoError(t, err)
	Equal(t, "the key's mode", keyFile.Mode(), 0o600)

	dev.stop(syscall.SIGTERM)
	NoError(t, os.Remove(onlyFileOf("keys")))
	dev, home, _ = startSampleIn(t, dir)
	v.send(home, nil).says("Your session has ended").send(home+"/sign-in", nil).says("$12,480")

	unbound := dev.NewUser()
	asEarlierReleasesStored := Object("UserID", unbound.UserID, "Access", unbound.Access, "Name", "Boris")
	NoError(t, os.WriteFile(onlyFileOf("sessions"), []byte(asEarlierReleasesStored), 0o600))
	v.send(home, nil).says("Boris")
}

func TestTheSampleSaysWhatBecameOfATabThatWasLeftOpen(t *testing.T) {
	t.Parallel()
	machine.OnlyIfLong(t)
	dev, home, _ := startSampleIn(t, t.TempDir())
	jar, err := cookiejar.New(nil)
	NoError(t, err)
	v, phone := &plainVisitor{t: t, jar: jar}, NewPhone()
	oldSignIn := *v.send(home+"/sign-in", nil)
	v.losesAt = "/oauth/authorize"
	late := *v.send(home+"/sign-in", nil)
	jar.SetCookies(late.at, []*http.Cookie{{Name: "sample_try_" + late.at.Query().Get("state"), Path: "/", MaxAge: -1}})
	late.send(late.at.String(), nil).signIn(dev, phone).says("too old or was already used")

	oldWithdrawal := *v.send(home+"/sign-in", nil).says("$12,480").press("Withdraw")
	v.send(home, nil).press("Sign out").says("Your pretend portfolio")
	oldSignIn.signIn(dev, phone).says("$12,480")
	oldWithdrawal.send(oldWithdrawal.at.String(), nil).says("You signed out in between")
}

func scopeSample(t *testing.T, dev *devStack, args ...string) {
	NoError(t, command(t, dev.env, "identity", append([]string{"clients", "update", "sample-app", "--scope"}, args...)...).Run())
}

const samplePIN = "739154"

// withPIN signs a new person in, who sets a PIN on the way to a withdrawal, and declines that.
func withPIN(t *testing.T, dev *devStack, home string) *plainVisitor {
	v := newPlainVisitor(t).send(home+"/sign-in", nil).signIn(dev, NewPhone()).press("Withdraw")
	v.send(v.linkTo("Set a PIN"), nil).press("Save", "value", samplePIN, "again", samplePIN)
	return v.press("Decline").says("was not approved").says("$12,480")
}

// approve returns the address that the service sends her back to, without going there.
func (v plainVisitor) approve(amount string) *url.URL {
	v.t.Helper()
	v.press("Withdraw", "amount", amount).says(amount + " USD").says("Pretend Savings Bank")
	v.stopsAt = "/approved"
	return v.press("Approve", "value", samplePIN).at
}

func TestTheSamplePaysOnceForAnApprovalAndNeverWithoutOne(t *testing.T) {
	t.Parallel()
	machine.OnlyIfLong(t)
	dir := t.TempDir()
	dev, _, _ := startSampleIn(t, dir)
	scopeSample(t, dev, "sessions:read") // as earlier releases left it
	dev.stop(syscall.SIGTERM)
	dev, home, _ := startSampleIn(t, dir)
	v, other := withPIN(t, dev, home), withPIN(t, dev, home)

	form := *v
	back, twin := form.approve("250").String(), form.approve("250").String()
	AtOnce(4, func(int) *plainVisitor { return new(*v).send(back, nil) })
	v.send(back, nil).says("$12,230").send(twin, nil).says("$12,230")
	new(form).press("Withdraw", "amount", "250").says("You have withdrawn $250").says("$12,230")
	new(form).press("Withdraw", "amount", "300").says("already withdrawn another amount")

	// She brings the code of another approval, with its verifier, to a withdrawal of $900.
	bring := func(from *plainVisitor, answer *url.URL) *plainVisitor {
		own, query := v.approve("900"), answer.Query()
		for _, c := range from.jar.Cookies(answer) {
			if c.Name == "sample_try_"+query.Get("state") {
				v.jar.SetCookies(own, []*http.Cookie{{Name: "sample_try_" + own.Query().Get("state"), Value: c.Value, Path: "/"}})
			}
		}
		query.Set("state", own.Query().Get("state"))
		return v.send(home+"/approved?"+query.Encode(), nil)
	}
	bring(v, v.approve("1")).says("is for something else").says("$12,230")
	bring(other, other.approve("900")).says("is for something else").says("$12,230")
	v.send(other.approve("5").String(), nil).says("opened for someone else").says("$12,230")
	other.send(home, nil).says("$12,480")

	cancelled := other.approve("7").String()
	other.press("Revoke my sessions").send(cancelled, nil).says("Your pretend portfolio")
	paid, err := filepath.Glob(filepath.Join(dir, "sample", "withdrawals", "*"))
	NoError(t, err)
	Equal(t, "accounts that have paid", len(paid), 1)
}

func (v *plainVisitor) signIn(dev *devStack, phone string) *plainVisitor {
	v.t.Helper()
	v.press("Send me a code", "phone", phone).press("Continue", "value", dev.LastSMS(phone))
	return v.send(v.linkTo("Not now"), nil)
}

func (v *plainVisitor) linkTo(label string) string {
	link, err := v.at.Parse(html.UnescapeString(regexp.MustCompile(`href="([^"]*)">` + label).FindStringSubmatch(v.page)[1]))
	NoError(v.t, err)
	return link.String()
}
