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
	archive, ours := t.TempDir(), old.Active.Phone
	c := &Client{T: t, URL: fmt.Sprint("http://127.0.0.1:", port), AdminSecret: old.AdminSecret, AdminID: old.AdminID, OtherRelease: true}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(*release, args...)
		cmd.Env = []string{
			"IDENTITY_DATABASE_URL=" + url, "IDENTITY_MASTER_KEY=" + old.MasterKey, "IDENTITY_EVENTSTORE_URL=postgres",
			"IDENTITY_ARCHIVE_URL=file://" + archive, "IDENTITY_ISSUER=" + c.URL, "IDENTITY_PROBATION=0", "USER=operator",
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

	old.Issuer, old.Active = c.URL, c.TryPin(ours, pin, place("192.0.2.10", "iphone")...).Device(ours)
	c.AddPasskey(old.Active, authenticator)
	old.App = As[App](c.Post(old.Active, "totp", "").Want(200))
	confirmed := c.Post(old.Active, "totp/confirm", Object("code", old.App.Code(time.Now()))).Want(200)
	NoError(t, json.Unmarshal(confirmed.Body, &old.App))
	run("keys", "rotate", "--all", "--wait", "0s")
	run("archive", "run", "--older-than", "2d")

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
		{"POST", "/ledger/search", Object("ipAddress", "127.0.0.1")},
	} {
		old.Answers = append(old.Answers, oldAnswer{question, c.Admin(question[0], question[1], question[2]).Want(200).Body})
	}
	old.At = time.Now()

	// Without comments and psql's own commands, any client can load it.
	dump := regexp.MustCompile(`(?m)^(--|\\|SET transaction_timeout).*\n+`).
		ReplaceAllString(pgtest.Dump(t, url, "--rows-per-insert=1000", "--exclude-table-data=snapshots"), "")
	notes, err := json.Marshal(old)
	NoError(t, errors.Join(err, os.CopyFS(base+".archive", os.DirFS(archive))))
	NoError(t, errors.Join(os.WriteFile(base+".sql", []byte(dump), 0o644), os.WriteFile(base+".json", append(notes, '\n'), 0o644)))
}
