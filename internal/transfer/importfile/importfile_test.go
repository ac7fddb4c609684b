package importfile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
)

// Python's hashlib, bcrypt and argon2-cffi made the hashes in these tests, all of one password.
const (
	password   = "пароль one"
	bcryptHash = "$2b$04$BsGJxwbTx5ttGwZWlsgt5eS8rqdjO9ONj/NGhwo4gDeiKJhAoyAb."
	userID     = "0a000000-0000-4000-8000-000000000001"
	jsonLine   = `{"id":"` + userID + `","phone":"+79123456701","firstName":"Вера","passwordHash":"` + bcryptHash + `"}` + "\n"
)

var (
	now        = time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)
	cleanFiles = map[events.Source]string{
		events.Keycloak: realmOf("shop", keycloakUserWith(`"firstName": "Вера"`)),
		events.Supabase: supabaseFile(cells{"raw_user_meta_data": `{"first_name": "Вера"}`}),
		events.JSONL:    jsonLine,
	}
)

func write(t testing.TB, folder, name, content string) string {
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func collect(path string, options Options) (rows []Row, _ error) {
	options.Country, options.Now = "RU", now
	for row, err := range Read(path, options) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func rowsOf(t *testing.T, content string, options Options) ([]Row, error) {
	return collect(write(t, t.TempDir(), "users", content), options)
}

func onlyRow(t *testing.T, content string, options Options) Row {
	t.Helper()
	rows, err := rowsOf(t, content, options)
	if err != nil || len(rows) != 1 {
		t.Fatalf("got %d rows and %v from %s", len(rows), err, content)
	}
	return rows[0]
}

// assertOutcome looks for want in a row's reason, or else in its phone, status and notes.
func assertOutcome(t *testing.T, row Row, want string) {
	t.Helper()
	got := fmt.Sprint(row.User.Phone.E164(), " ", row.User.Status, " ", row.Notes)
	if row.LeftOut != nil || row.PassedOver != "" {
		got = fmt.Sprint("left out: ", row.LeftOut)
		if !row.User.ID.IsZero() {
			t.Errorf("%s: the row still has its user", want)
		}
	}
	if row.PassedOver != "" {
		got = "passed over: " + row.PassedOver
	}
	if !strings.HasPrefix(got, want) || strings.Contains(got+row.Name, bcryptHash[7:20]) {
		t.Errorf("got %q of %q, want %q", got, row.Name, want)
	}
}

func assertPasswordWorks(t *testing.T, row Row) {
	t.Helper()
	if matched, err := secret.NewHasher(1, 0).Matches(t.Context(), row.User.PasswordHash, password); !matched {
		t.Errorf("the password does not work: %v", cmp.Or(row.LeftOut, err))
	}
}

func TestAFileGivesTheSameUserHoweverItWasSaved(t *testing.T) {
	for from, clean := range cleanFiles {
		want := onlyRow(t, clean, Options{From: from})
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		windows, _ := charmap.Windows1251.NewEncoder().String(clean)
		for content, encoding := range map[string]string{
			"\ufeff" + clean: "", strings.ReplaceAll(clean, "\n", "\r\n"): "", strings.ReplaceAll(clean, "\n", "\r"): "",
			clean + "\n \n": "", strings.TrimSpace(clean): "", utf16: "", windows: "windows-1251",
		} {
			got := onlyRow(t, content, Options{From: from, Encoding: encoding})
			if diff := gocmp.Diff(want.User, got.User); diff != "" || got.Line != want.Line || got.User.FirstName != "Вера" {
				t.Errorf("%q, line %d: %v %s", content, got.Line, got.LeftOut, diff)
			}
		}
		assertOutcome(t, onlyRow(t, windows, Options{From: from}), "+79123456701 Active [firstName: dropped, since it is not UTF-8]")
	}
}

func TestTheWrongSourceIsToldTheRightOne(t *testing.T) {
	for right, content := range cleanFiles {
		for from := range cleanFiles {
			_, err := rowsOf(t, content, Options{From: from})
			if from != right && !strings.HasSuffix(fmt.Sprint(err), "--from "+string(right)) {
				t.Errorf("%s as %s: %v", right, from, err)
			}
		}
	}
}

func TestAFileThatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	long, realm := strings.Repeat("x", 2*maxRowSize), cleanFiles[events.Keycloak]
	for _, c := range []struct {
		from          events.Source
		content, want string
	}{
		{"auth0", jsonLine, `--from "auth0" is not`},
		{events.JSONL, "", "holds no users"},
		{events.JSONL, "[" + jsonLine + "]", "one whole JSON object on each line"},
		{events.JSONL, "{\n" + jsonLine[1:], "one whole JSON object on each line"},
		{events.JSONL, "{\x00\"\x00", "--encoding utf-16"},
		{events.JSONL, jsonLine + long, "line 2: a row is longer than 1 MiB"},
		{events.Keycloak, `{"realm": "shop", "clients": []}`, "holds no users: name the folder"},
		{events.Keycloak, "[" + keycloakUserWith() + "]", "the Admin API gives no passwords"},
		{events.Keycloak, realm[:len(realm)/2], "the file is cut short"},
		{events.Keycloak, strings.TrimSuffix(realm, "}\n"), "the file is cut short"},
		{events.Keycloak, "realm: shop", "line 1: not valid JSON"},
		{events.Keycloak, realmOf("shop", keycloakUserWith(`"note": "`+long+`"`)), "a row is longer than 1 MiB"},
		{events.Keycloak, "[" + realm + "," + realmOf("master", keycloakUserWith()) + "]", `two realms, "shop" and "master"`},
		{events.Supabase, "PK\x03\x04", "archive or a workbook"},
		{events.Supabase, `[{"encrypted_password": ""}]`, "export them as CSV"},
		{events.Supabase, "name,age\n", "no header names"},
		{events.Supabase, supabaseFile(), "holds no users"},
		{events.Supabase, strings.Replace(supabaseFile(), "banned_until", "other", 1), "the column banned_until is missing"},
		{events.Supabase, strings.Replace(supabaseFile(), "email", "id", 1), "two columns are named id"},
		{events.Supabase, supabaseFile(nil) + "\"open\nrow\nrow\n", "line 3: a quote is not closed"},
		{events.Supabase, supabaseFile(nil) + `"` + long, "after line 2: a row is longer than 1 MiB"},
	} {
		if _, err := rowsOf(t, c.content, Options{From: c.from}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := collect(filepath.Join(t.TempDir(), "absent"), Options{From: events.JSONL}); !errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
}

func TestTheFirstRowComesBeforeTheRestIsReadAndALoopMayStopThere(t *testing.T) {
	const users = 2000
	for from, content := range map[events.Source]string{
		events.Keycloak: realmOf("shop", strings.Repeat(keycloakUserWith()+",", users)+keycloakUserWith()),
		events.Supabase: supabaseFile(make([]cells, users)...),
		events.JSONL:    strings.Repeat(jsonLine, users),
	} {
		for row, err := range Read(write(t, t.TempDir(), "users", content), Options{From: from}) {
			if err != nil || row.Progress <= 0 || row.Progress > 0.2 {
				t.Errorf("%s: %v at %f", from, err, row.Progress)
			}
			break
		}
	}
}

func TestABadLineOfJSONLCostsOnlyItself(t *testing.T) {
	for members, want := range map[string]string{
		`"phone": "8 912 345-67-01", "STATUS": "blocked", "email": null`:  "+79123456701 Blocked []",
		`"phone": "+79123456701", "created_at": "2021-02-03 04:05:06+03"`: "+79123456701 Active []",
		`"phone": 79123456701`:                                             "left out: phone: the wrong kind of value",
		`"phone": "+79123456701", "Phone": "+79123456702"`:                 "left out: a field is given twice",
		`"phone": "+79123456701", "createdAt": "01/02/2021"`:               "left out: createdAt: not a time",
		`"phone": "+79123456701", "password": "` + bcryptHash + `"`:        "left out: password: unknown",
		`"phone": "+79123456701", "` + bcryptHash + `": 1`:                 "left out: (unreadable): unknown",
		`"phone": "+79123456701", "totp": {"counter": 3}`:                  "left out: totp/counter: unknown",
		`"phone": "+79123456701", "recoveryCodes": ["` + bcryptHash + `"]`: "left out: recoveryCodes/0: not a GUID",
		`"phone": "+79123456701", "pinHash": "` + bcryptHash:               "left out: not valid JSON",
	} {
		rows, err := rowsOf(t, jsonLine+"\n"+`{"id": "`+userID+`", `+members+"}\n"+jsonLine, Options{From: events.JSONL})
		if err != nil || len(rows) != 3 || rows[1].Line != 3 || rows[2].LeftOut != nil || rows[2].Name != userID {
			t.Fatalf("%s: %v, %v", members, rows, err)
		}
		assertOutcome(t, rows[1], want)
	}
}

func FuzzAnyFileIsReadOrRefused(f *testing.F) {
	for _, content := range cleanFiles {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path := write(t, t.TempDir(), "users", content)
		for from := range cleanFiles {
			rows, _ := collect(path, Options{From: from})
			for _, row := range rows {
				if _, err := row.User.Check(""); row.Line < 1 || (err == nil) != (row.LeftOut == nil && row.PassedOver == "") {
					t.Errorf("%s, line %d: %v, but checked again: %v", from, row.Line, row.LeftOut, err)
				}
			}
		}
	})
}
