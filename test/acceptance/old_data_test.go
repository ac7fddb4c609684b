package acceptance

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/ledger/casefile"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

var addOldData = flag.String("add-old-data", "", "write testdata/NAME.{sql,json} with this version; existing ones never change")

// oldData is what someone who had used that database would hold. Its secrets were made for it alone.
type oldData struct {
	At                              time.Time
	MasterKey, AdminSecret, AdminID string
	Active, Revoked, Erased         Device
	CaseFile                        string
}

func TestDataOfEveryReleasedVersionOpensWhole(t *testing.T) {
	if *addOldData != "" {
		writeOldData(t, filepath.Join("testdata", *addOldData))
	}
	dumps, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(dumps) == 0 {
		t.Fatal("no old data", err)
	}
	for _, path := range dumps {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var old oldData
			dump, dumpErr := os.ReadFile(path)
			notes, notesErr := os.ReadFile(strings.TrimSuffix(path, "sql") + "json")
			NoError(t, errors.Join(dumpErr, notesErr, json.Unmarshal(notes, &old)))
			w := newWorld(t, func(w *world) {
				w.databaseURL = pgtest.EmptyDatabase(t)
				_, err := pgtest.Connect(t, w.databaseURL).Exec(t.Context(), string(dump))
				NoError(t, err)
				w.masterKey = secret.Text(old.MasterKey)
				w.replica = &replica{Client: &Client{T: t, AdminSecret: old.AdminSecret, AdminID: old.AdminID}}
				w.clock.Store(new(old.At.Add(time.Minute)))
			})
			useOldData(t, w, old)
		})
	}
}

func useOldData(t *testing.T, w *world, old oldData) {
	Equal(t, "name", w.Me(old.Active).FirstName, "Анна")
	Equal(t, "a search", w.touched("email", "anna@example.com")[0].UserID, old.Active.UserID)
	Equal(t, "sign-ins and failures from its address", w.touched("ipAddress", "127.0.0.1"),
		[]match{{old.Active.UserID, old.At, old.At, 2, 1, 0, 1}})
	Equal(t, "an origin that was not recorded", w.origins(old.Active.UserID)["New PIN set"], origin{})
	w.Refresh(old.Active)
	w.WantSignedOut(old.Revoked, old.Erased)
	for _, answer := range []*Response{w.TryPin(old.Active.Phone, pin), w.TryPassword(old.Active.Phone, password),
		w.Confirm(w.RequestCode(old.Active.Phone).Form())} {
		Equal(t, "user", answer.Device("").UserID, old.Active.UserID)
	}
	Equal(t, "comment", List[ledgerLine](w.Client, "/ledger/revocations?sessionId="+old.Revoked.SessionID)[0].Comment, "Lost phone")
	Equal(t, "findings", len(w.verify("").Findings), 0)

	key, err := casefile.ParsePublicKeys(w.Do("GET", "/.well-known/ledger-key.pem", "").Want(200).Body)
	NoError(t, err)
	_, err = casefile.Read(strings.NewReader(old.CaseFile), key, func(casefile.Line) error { return nil })
	NoError(t, err)

	migrated := w.readModels()
	NoError(t, w.rebuild(t.Context(), func(float64) {}))
	Equal(t, "read models", w.readModels(), migrated)
}

func writeOldData(t *testing.T, base string) {
	w := newWorld(t)
	old := oldData{At: w.now(), MasterKey: w.masterKey.Reveal(), AdminSecret: w.AdminSecret, AdminID: w.AdminID,
		Active: w.userWithSecrets(), Erased: w.NewUser()}
	w.patch(old.Active, Object("firstName", "Анна", "email", "anna@example.com")).Want(200)
	w.failPin(old.Active.Phone, 1)
	old.Revoked = w.SignIn(old.Active.Phone)
	w.Revoke(old.Revoked.UserID, Object("sessionId", old.Revoked.SessionID, "reason", "Lost phone")).Want(200)
	for range 22 { // enough for a snapshot
		old.Active = w.Refresh(old.Active)
	}
	w.erase(old.Erased.UserID)
	old.CaseFile = string(w.Admin("GET", "/ledger/export?userId="+old.Erased.UserID, "").Want(200).Body)
	w.awaitReader(subscription.Projector)
	w.awaitReader(subscription.Relay)
	w.stop()

	// Without comments and psql's own commands, any client can load it.
	dump := regexp.MustCompile(`(?m)^(--|\\|SET transaction_timeout).*\n|^\n`).
		ReplaceAllString(pgtest.Dump(t, w.databaseURL, "--inserts"), "")
	notes, err := json.MarshalIndent(old, "", "  ")
	NoError(t, errors.Join(err, os.MkdirAll("testdata", 0o755)))
	for path, content := range map[string]string{base + ".sql": dump, base + ".json": string(notes) + "\n"} {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		NoError(t, err)
		_, err = file.WriteString(content)
		NoError(t, errors.Join(err, file.Close()))
	}
}
