package process

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

func mailTo(smtpURL string) []string {
	return []string{"IDENTITY_SMTP_URL=" + smtpURL, "IDENTITY_EMAIL_FROM=security@identity.test"}
}

// mailpit is a real SMTP server, with an API that shows what it has taken.
type mailpit struct {
	t   *testing.T
	api string
}

func startMailpit(t *testing.T, address string, args ...string) mailpit {
	m := mailpit{t, freeAddress(t)}
	args = append(args, "--smtp", address, "--listen", m.api, "--disable-version-check", "--smtp-disable-rdns", "--smtp-strict-rfc-headers")
	start(t, command(t, nil, machine.Program(t, "mailpit"), args...)).awaitOutput("accessible via")
	return m
}

type mail struct {
	From          struct{ Name, Address string }
	Subject, Text string
}

func (m mailpit) await(text string) (latest mail) {
	m.t.Helper()
	Eventually(m.t, "a mail says "+text, func() bool {
		_, body := fetch(m.t, "GET", "http://"+m.api+"/api/v1/message/latest")
		return json.Unmarshal([]byte(body), &latest) == nil && strings.Contains(latest.Text, text)
	})
	return latest
}

func TestMailReachesARealServerOverTLSAfterAnOutageAndAKill(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	for scheme, tls := range map[string]string{"smtp": "--smtp-require-starttls", "smtps": "--smtp-require-tls"} {
		dir, address := t.TempDir(), freeAddress(t)
		selfSigned(t, dir)
		NoError(t, os.WriteFile(filepath.Join(dir, "users"), []byte("mailer:p@ss/word"), 0o600))
		c := newCluster(t, "IDENTITY_BRAND_NAME=Ёлка", "SSL_CERT_FILE="+filepath.Join(dir, "cert.pem"))
		r := c.serve(mailTo(scheme + "://mailer:p%40ss%2Fword@" + address)...)
		setEmail := func(d Device, email string) {
			r.Do("PATCH", MePath, Object("email", email), Bearer(d.Access)).Want(200)
		}
		her := r.NewUser()
		setEmail(her, "anna@example.org")
		Eventually(t, "it has failed", func() bool { return c.count(`select count(*) from deliveries where failures > 0`) > 0 })
		r.run("status").wantExit(1).wantOutput("owners/email is")
		r.stop(syscall.SIGKILL)
		server := startMailpit(t, address, tls, "--smtp-tls-cert", filepath.Join(dir, "cert.pem"), "--smtp-tls-key",
			filepath.Join(dir, "key.pem"), "--smtp-auth-file", filepath.Join(dir, "users"), "--smtp-allowed-recipients", "^anna@")
		r.restart()

		got := server.await("/confirm-email/")
		Equal(t, "the header", []string{got.From.Name, got.From.Address, got.Subject},
			[]string{"Ёлка", "security@identity.test", "Ёлка: подтвердите почту"})
		link := regexp.MustCompile(`/confirm-email/\S+`).FindString(got.Text)
		r.NewBrowser().Open(link).Submit(link).Says("Your email is confirmed")
		r.SignIn(her.Phone)
		server.await("https://identity.test/not-me/")

		setEmail(r.NewUser(), "nobody@example.org")
		r.awaitOutput("a message will not be delivered")
		c.awaitDeliveries(t)
		Equal(t, "the log has an address", strings.Contains(r.output(), "@example.org"), false)
	}
}
