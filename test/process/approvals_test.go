package process

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"

	. "pin.internal/identity/test/apitest"
)

func TestOpenIDClientHasPaymentsApprovedAtBothDoorsAndTheCaseFileSaysWhoSigned(t *testing.T) {
	t.Parallel()
	b, c, s, address := openBrowser(t), newCluster(t), newSite(t, "broker"), freeAddress(t)
	issuer := "http://" + strings.Replace(address, "127.0.0.1", "localhost", 1) // a passkey needs a name
	r := c.serve("IDENTITY_LISTEN="+address, "IDENTITY_URL=http://"+address, "IDENTITY_ISSUER="+issuer,
		"IDENTITY_PASSKEY_RP_ID=localhost", "IDENTITY_PASSKEY_ORIGINS="+issuer, "IDENTITY_PASSKEY_ANDROID_APPS=")
	r.URL = "http://" + address
	secret := secretOf(r.run("clients", "add", "broker", "--scope", "approvals", "--display-name", "Acme Broker",
		"--redirect-uri", s.url+"/callback"))
	app := start(t, exec.Command("node", bundleInterop(t, "broker.ts", "--platform=node", "--format=esm"), issuer, s.url, secret))
	Eventually(t, "the app listens", func() bool { return listens(s.address) })

	owner := r.NewUser()
	r.Set(owner, "pin-code", Object("pinCode", "4917")).Want(204)
	b.before(noAutofill)
	b.do(chromedp.Navigate(issuer + "/account"))
	b.answer("Phone number", owner.Phone, "Send me a code")
	b.reads("Enter the code")
	b.answer("Enter the code", r.LastSMS(owner.Phone), "Continue")
	b.follow("Not now")
	b.follow("Use my PIN")
	b.answer("Enter your PIN", "4917", "Continue")
	b.reads("This device is now trusted")
	addPasskey := func() {
		b.do(chromedp.Navigate(issuer + "/account/passkeys"))
		b.follow("Add a passkey")
		b.reads("The passkey is added")
	}
	firstDevice := b.addAuthenticator(true)
	addPasskey()
	c.awaitReaders()
	w := r.newWitness()
	w.look("--init").wantExit(0)

	b.do(chromedp.Navigate(s.url + "/pay?amount=1250.50"))
	b.look("approve", "1\u00a0250.50 EUR")
	b.reads("Acme Broker asks for your approval")
	b.follow("Русский")
	b.look("approve-ru", "1\u00a0250,50 EUR")
	b.follow("English")
	b.follow("Approve with a passkey")
	b.reads("Paid 1250.50 by Passkey: 200, then 409")

	ask := func(amount string) {
		_, said := fetch(t, "GET", "http://"+s.address+"/ask?user="+owner.UserID+"&amount="+amount)
		Equal(t, "the app", said, "Asked")
		b.do(chromedp.Navigate(issuer + "/account"))
	}
	ask("75.00")
	b.look("account-approval", "Waiting for your approval")
	b.follow("75.00 EUR")
	b.follow("Use my PIN")
	b.look("approve-pin", "W4SCT")
	b.answer("Enter your PIN", "4917", "Approve")
	b.look("approved", "You have approved this")
	app.awaitOutput("Paid 75.00 by PinCode: 200, then 409")

	ask("9000.00")
	b.follow("9\u00a0000.00 EUR")
	b.follow("Decline")
	b.reads("You have declined this")
	app.awaitOutput("Did not pay 9000.00: access_denied")

	_, err := chromedp.Call(b.ctx, webauthn.RemoveVirtualAuthenticator,
		webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: firstDevice})
	NoError(t, err)
	b.addAuthenticator(true)
	addPasskey()
	b.do(chromedp.Navigate(s.url + "/pay?amount=300.00"))
	b.follow("Approve with a passkey")
	b.reads("Paid 300.00 by Passkey: 200, then 409")

	c.awaitReaders()
	caseFile, key := filepath.Join(t.TempDir(), "case.jsonl"), writeFile(t, "key.pem", r.run("ledger", "key").wantExit(0).stdout.String())
	r.run("ledger", "export", owner.UserID, "-o", caseFile).wantExit(0)
	check := func(flags ...string) *process {
		return identity(t, nil, append([]string{"ledger", "check", caseFile, "--public-key", key, "--checkpoint-key", w.key}, flags...)...)
	}
	alone := check().wantExit(0)
	wantSorted(alone, []string{"1250.50 EUR", "300.00 EUR"}, []string{"75.00 EUR"})
	alone.wantOutput(`Signed on "`+issuer, "The service says that she gave her PIN", "give --witnessed", "No signature proves")

	proofPath := regexp.MustCompile(`/\.well-known/\S+`).FindString(check("--witnessed", w.state).wantExit(1).output())
	_, proof := fetch(t, "GET", r.URL+proofPath)
	witnessed := check("--witnessed", w.state, "--consistency", writeFile(t, "proof.json", proof)).wantExit(0)
	wantSorted(witnessed, []string{"1250.50 EUR"}, []string{"75.00 EUR", "300.00 EUR"})
	witnessed.wantOutput("The witness saw that key before this approval", "The witness has not seen that key")
}

// wantSorted takes the amounts that `ledger check` must list as signed by the customer, and as the service's word.
func wantSorted(check *process, hers, itsWord []string) {
	check.t.Helper()
	above, below, _ := strings.Cut(check.output(), "Approvals that rest only on the service's word")
	amounts := func(text string) []string { return regexp.MustCompile(`\d+\.\d\d EUR`).FindAllString(text, -1) }
	Equal(check.t, "signed by her own passkey", amounts(above), hers)
	Equal(check.t, "on the service's word", amounts(below), itsWord)
}
