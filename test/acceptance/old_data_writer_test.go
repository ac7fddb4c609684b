package acceptance

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

var (
	addOldData = flag.String("add-old-data", "", "write testdata/NAME.*; existing ones never change")
	release    = flag.String("release", "", "the released binary that writes it")
)

// writeOldData has a release upgrade the data of format 1, replace its keys and archive, so that the result holds every stored form.
func writeOldData(t *testing.T, base string) {
	old, url := loadOldData(t, "testdata/v1.sql")
	port, err := machine.FreePort()
	NoError(t, err)
	archived, ours := t.TempDir(), old.Active.Phone
	c := &Client{T: t, URL: fmt.Sprint("http://127.0.0.1:", port), AdminSecret: old.AdminSecret, AdminID: old.AdminID, OtherRelease: true}
	old.Issuer = c.URL
	regular := old.fillALeafFile(t, url)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(*release, args...)
		cmd.Env = []string{
			"IDENTITY_DATABASE_URL=" + url, "IDENTITY_MASTER_KEY=" + old.MasterKey, "IDENTITY_EVENTSTORE_URL=postgres",
			"IDENTITY_ARCHIVE_URL=file://" + archived, "IDENTITY_ISSUER=" + c.URL, "IDENTITY_PROBATION=0", "USER=operator",
			"IDENTITY_ADMIN_USER_ID=" + old.AdminID,
		}
		return cmd
	}
	run := func(args ...string) []byte {
		output, err := command(args...).Output()
		NoError(t, err)
		return output
	}
	serve := command("serve", "--listen", c.URL[len("http://"):], "--ops-listen", "127.0.0.1:0", "--sms-provider", "print",
		"--kafka-brokers", kafkatest.Fake(t).Kafka.Brokers[0], "--trusted-proxies", "127.0.0.1", "--rate-limits", "off",
		"--passkey-rp-id", authenticator.Domain, "--passkey-origins", authenticator.Origin)
	NoError(t, serve.Start())
	defer func() { NoError(t, errors.Join(serve.Process.Signal(os.Interrupt), serve.Wait())) }()
	Eventually(t, "it serves", func() bool { return c.Do("GET", "/.well-known/ledger/checkpoint", "").Status == 200 })

	old.Active = c.TryPin(ours, pin, place("192.0.2.10", "iphone")...).Device(ours)
	c.AddPasskey(old.Active, authenticator)
	old.App = As[App](c.Post(old.Active, "totp", "").Want(200))
	confirmed := c.Post(old.Active, "totp/confirm", Object("code", old.App.Code(time.Now()))).Want(200)
	NoError(t, json.Unmarshal(confirmed.Body, &old.App))
	run("keys", "rotate", "--all", "--wait", "0s")
	run("archive", "run", "--older-than", "2d")
	old.addAppsAndStaff(c, regular, func(args ...string) string {
		var client struct{ ClientSecret string }
		NoError(t, json.Unmarshal(run(append([]string{"clients", "add"}, args...)...), &client))
		return client.ClientSecret
	})

	old.Revoked = old.finish(c, c.TryPin(ours, pin, place("203.0.113.66", "emulator")...))
	c.Revoke(old.Revoked.UserID, Object("sessionId", old.Revoked.SessionID, "reason", "Lost phone")).Want(200)
	for _, address := range []string{"192.0.2.10", "192.0.2.10", "198.51.100.7", "198.51.100.7", "192.0.2.10"} {
		old.Active = c.Refresh(old.Active, place(address, "iphone")...)
	}
	old.CaseFile = string(c.Admin("GET", "/ledger/export?userId="+old.Active.UserID, "").Want(200).Body)
	old.Checkpoint = string(c.Do("GET", "/.well-known/ledger/checkpoint", "").Want(200).Body)

	var mover struct{ ClientSecret string }
	NoError(t, json.Unmarshal(run("clients", "add", "mover", "--scope", "users:secrets"), &mover))
	old.Export = c.Admin("GET", "/users/export/secrets", "", Bearer(c.MachineToken("mover", mover.ClientSecret))).Want(200).Body
	for _, question := range [][3]string{
		{"GET", "/users/" + old.Active.UserID + "/sessions"}, {"GET", "/ledger/revocations"}, {"GET", "/ledger/failed-sign-ins"},
		{"POST", "/ledger/search", Object("ipAddress", "198.51.100.7")}, {"POST", "/ledger/search", Object("deviceId", "iphone")},
		{"POST", "/ledger/search", Object("ipAddress", "127.0.0.1")}, {"GET", "/findings"}, {"GET", "/denials"},
	} {
		old.Answers = append(old.Answers, oldAnswer{question, c.Admin(question[0], question[1], question[2]).Want(200).Body})
	}
	old.At = time.Now()

	// Without comments and psql's own commands, any client can load it.
	dump := regexp.MustCompile(`(?m)^(--|\\|SET transaction_timeout).*\n+`).
		ReplaceAllString(pgtest.Dump(t, url, "--rows-per-insert=1000", "--exclude-table-data=snapshots"), "")
	notes, err := json.Marshal(old)
	NoError(t, errors.Join(err, os.CopyFS(base+".archive", os.DirFS(archived))))
	NoError(t, errors.Join(os.WriteFile(base+".sql", []byte(dump), 0o644), os.WriteFile(base+".json", append(notes, '\n'), 0o644)))
}

// fillALeafFile returns a user with that many refreshes. A binary cannot write events that are old enough to be archived.
// So they are written in process, and the writer must run in the release's own checkout.
func (old *oldData) fillALeafFile(t *testing.T, databaseURL string) Device {
	w := old.open(t, databaseURL)
	defer w.stop()
	d, journal := w.SignIn("+79160000100"), w.stores.NewJournal(telemetry.NewMetrics(), 1)
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	const atOnce = 256
	for range archive.FileSize / atOnce {
		_, err := journal.Update(t.Context(), commands.Anonymously(id.User(uuid.MustParse(d.UserID))),
			func(u *user.User, now time.Time) (refreshes []events.Event, _ error) {
				for session := u.ActiveSessions(now)[0]; len(refreshes) < atOnce; {
					session.ID = id.Successor(session.ID)
					refreshes = append(refreshes, &events.SessionRotated{SessionID: session.ID, ExpiresAt: session.ExpiresAt})
				}
				return refreshes, nil
			})
		NoError(t, err)
	}
	w.verify("") // the tree has them
	return d
}

func (old *oldData) addAppsAndStaff(c *Client, regular Device, addClient func(args ...string) (secret string)) {
	old.Shop.ID, old.Receiver.ID = "shop", "siem"
	old.Shop.Secret = addClient(old.Shop.ID, "--redirect-uri", old.Shop.RedirectURI())
	old.Receiver.Secret = addClient(old.Receiver.ID, "--scope", "signals")
	old.Stream = As[streamConfiguration](c.Do("POST", "/ssf/stream", "{}",
		Bearer(c.MachineToken(old.Receiver.ID, old.Receiver.Secret))).Want(201)).ID

	b := c.NewBrowser().Open(old.Shop.Authorize("scope", "openid phone")).Submit("/sign-in", "phone", regular.Phone, "way", "/pin")
	old.InShop = b.Type(pin).SkipQuestions().Redeem(old.Shop).Device
	old.Cookies = b.Open("/confirm/pin").Type(pin).Cookies

	const guesser = "203.0.113.9"
	for i := range 10 {
		number := fmt.Sprint("+7916000020", i)
		c.AskForCode(number).Want(200)
		c.TryPin(number, pin, forwardedFor(guesser)).Want(400)
	}
	Eventually(c.T, "the guesses are found", func() bool { return List[struct{}](c, "/findings") != nil })
	c.Admin("POST", "/denials", denialOf("ipAddress", guesser)).Want(200)
	old.Request = staffOf(c).Ask(Wish{Action: "reset", Accounts: []Target{{UserID: regular.UserID}}, Reason: "She forgot her PIN"})
}
