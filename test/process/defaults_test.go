package process

import (
	"os"
	"strings"
	"testing"

	"pin.internal/identity/internal/events/subscription"
	. "pin.internal/identity/test/apitest"
)

func TestServesDefaultsAreTheSafeOnes(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	const british, stranger = "+447400123456", "+447400123457"
	open := c.serve("IDENTITY_SMS_COUNTRIES=all")
	open.SignIn(british)
	open.RequestCode(stranger)
	r := c.serve()
	r.SignIn(british)
	r.AskForCode(stranger).WantInvalid("phoneNumber")
	c.serve("IDENTITY_SMS_COUNTRIES=GB").SignIn(NewPhone())
	Eventually(t, "unused numbers are being forgotten", func() bool { return c.holder(subscription.Forgetter) != "" })
	r.run("serve", "--trusted-proxies", "", "--sms-provider", "print").wantExit(1).
		wantOutput("IDENTITY_TRUSTED_PROXIES (--trusted-proxies): missing", "needs an IDENTITY_ISSUER on loopback")

	r.run("clients", "add", "pin-admin-system", "--scope", "admin").wantExit(1)
	Eventually(t, "the audit is in the log", func() bool { return c.count(`select count(*) from audit_queue`) == 0 })
	for _, kind := range []string{"change", "refusal"} {
		Equal(t, kind, strings.Count(r.run("ledger", "admin-actions", "--kind", kind).wantExit(0).stdout.String(), "add-client"), 1)
	}
}

func TestANumberThatLostItsPlusIsFoundUnlessItHasTwoReadings(t *testing.T) {
	t.Parallel()
	r := newCluster(t).serve("IDENTITY_SMS_COUNTRIES=all")
	british, maldivian, russian := r.SignIn("+447400123456"), r.SignIn("+9607712345"), r.SignIn("+79607712345")
	r.run("sessions", "revoke", "--users-file", writeFile(t, "wave.csv", "phone\n447400123456\n9607712345\n"), "--reason", "Wave", "--yes",
		"--results-dir", t.TempDir()).wantExit(1).wantOutput("line 3: the number is ambiguous", "Revoked 1 session of 1 user")
	r.WantSignedOut(british)
	r.Refresh(maldivian)
	r.Refresh(russian)
	huge := writeFile(t, "key.pem", "")
	NoError(t, os.Truncate(huge, 3<<30))
	r.run("ledger", "check", huge, "--public-key", huge).wantExit(1).wantOutput("larger than 1 MiB")
}

func TestAnAndroidAppUsesPasskeysWithTheHashAsKeytoolPrintsIt(t *testing.T) {
	t.Parallel()
	r := newCluster(t).serve("IDENTITY_BRAND_NAME=Bank & Co: 1")
	d := r.NewUser()
	key := r.AddPasskey(d, Passkey{Domain: "identity.test", Origin: "android:apk-key-hash:" + strings.Repeat("-_v7", 10) + "-_8"})
	r.TryPasskey(key).Want(200)
	key.Origin = "android:apk-key-hash:another"
	r.TryPasskey(key).Want(400)
	r.awaitOutput(`"msg":"passkey-refused","cause":"Error validating origin (origin \"android:apk-key-hash:another`)
	for got, want := range map[*Response]string{
		r.Do("GET", "/.well-known/assetlinks.json", ""):            `test.identity","sha256_cert_fingerprints":["` + fingerprint,
		r.Do("GET", "/.well-known/apple-app-site-association", ""): `{"webcredentials":{"apps":["ABCDE12345.test.identity"]}}`,
		r.Post(d, "totp", ""):                                      "issuer=Bank%20%26%20Co%201",
	} {
		Equal(t, got.String(), strings.Contains(string(got.Body), want), true)
	}
}
