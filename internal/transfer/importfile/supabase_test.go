package importfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/transfer/usersfile"
)

type cells map[string]string

var columns = strings.Fields("id email encrypted_password raw_user_meta_data created_at phone phone_confirmed_at banned_until " +
	"is_sso_user deleted_at is_anonymous has_mfa totp_secret confirmation_sent_at")

// supabaseFile has a row for each set of changes to a usual user.
func supabaseFile(changes ...cells) string {
	var file strings.Builder
	rows := [][]string{columns}
	for _, changed := range changes {
		user := cells{
			"id": userID, "email": "v@example.com", "encrypted_password": bcryptHash, "created_at": "2021-02-03 09:35:06.789+05:30",
			"phone": "79123456701", "phone_confirmed_at": "2021-02-03 04:06:00+00", "is_sso_user": "f", "is_anonymous": "f",
		}
		maps.Copy(user, changed)
		var row []string
		for _, column := range columns {
			row = append(row, user[column])
		}
		rows = append(rows, row)
	}
	_ = csv.NewWriter(&file).WriteAll(rows) // a Builder does not fail
	return file.String()
}

func supabaseRow(t *testing.T, changed cells) Row {
	t.Helper()
	return onlyRow(t, supabaseFile(changed), Options{From: events.Supabase})
}

func TestASupabaseUserKeepsTheirProfilePasswordAndApp(t *testing.T) {
	row := supabaseRow(t, cells{
		"raw_user_meta_data": `{"name": {"odd": 1}, "full_name": "Вера Ли", "given_name": "Вера", "lastName": "Ли"}`,
		"has_mfa":            "t", "totp_secret": "GEZDGNBVGY3TQOJQ",
	})
	u := row.User
	got := fmt.Sprintln(row.Name, u.FirstName, u.Email, u.CreatedAt, u.PhoneConfirmedAt.Unix(), u.TOTP.Secret, u.Strong)
	if got != userID+" Вера v@example.com 2021-02-03 04:05:06.789 +0000 UTC 1612325160 GEZDGNBVGY3TQOJQ true\n" {
		t.Error(got)
	}
	assertPasswordWorks(t, row)
}

func TestASupabaseUserIsNeverImportedWeakerOrByAGuess(t *testing.T) {
	const usual = "+79123456701 Active []"
	for _, c := range []struct{ column, cell, want string }{
		{"phone", "4915123456789", "+4915123456789"},
		{"phone", `="79123456701"`, usual},
		{"phone", "79123456701.0", usual},
		{"phone", "+79123400000", "+79123400000"},
		{"phone", "9123456701", "left out: phone: not a phone number"},
		{"phone", "7.91235E+10", `left out: phone: "7.91235E+10" is a number that Excel turned`},
		{"phone", "79123500000", "left out: phone: 791******00 looks rounded"},
		{"phone", "null", "left out: phone: missing"},
		{"phone", bcryptHash, "left out: phone: not a phone number"},
		{"phone_confirmed_at", "", "left out: phone: never confirmed"},
		{"id", bcryptHash, "left out: id: not a GUID"},
		{"banned_until", "2026-03-02T23:59:59Z", usual},
		{"banned_until", "2026-03-03 00:00:01+00", "+79123456701 Blocked [banned_until: the block does not end by itself]"},
		{"banned_until", "infinity", "+79123456701 Blocked []"},
		{"banned_until", "01/02/2030 0:00", "left out: banned_until: not a time"},
		{"created_at", "44230.17", "left out: created_at: not a time"},
		{"deleted_at", "2022-01-01 00:00:00+00", "passed over: deleted"},
		{"deleted_at", "NULL", usual},
		{"deleted_at", "n/a", "left out: deleted_at: not a time"},
		{"is_sso_user", "TRUE", "left out: is_sso_user"},
		{"has_mfa", "t", "left out: has_mfa"},
		{"encrypted_password", "", usual},
		{"encrypted_password", `{"key_id": "1", "data": "AAAA"}`, "left out: the password's hash or the app's secret is encrypted"},
		{"encrypted_password", "$fbscrypt$v=1,n=14,r=8,p=1$AAAA$AAAA", "left out: passwordHash: not a PHC string"},
		{"raw_user_meta_data", "[object Object]", "+79123456701 Active [raw_user_meta_data: not a JSON object"},
	} {
		assertOutcome(t, supabaseRow(t, cells{c.column: c.cell}), c.want)
	}
	assertOutcome(t, supabaseRow(t, cells{"phone": "", "is_anonymous": "t"}), "passed over: an anonymous visitor")
}

func TestWhatWouldWeakenAnAccountIsMarked(t *testing.T) {
	supabase := func(file string) Row { return onlyRow(t, file, Options{From: events.Supabase}) }
	sent := supabaseFile(cells{"confirmation_sent_at": "2021-02-03 04:05:00+00"})
	beforeDeletedAt := strings.NewReplacer("deleted_at", "a", "is_anonymous", "b").Replace(sent)
	for i, c := range []struct {
		row  Row
		want []Weakening
	}{
		{supabase(sent), nil}, {supabase(beforeDeletedAt), nil},
		{supabase(strings.Replace(sent, "has_mfa", "other", 1)), []Weakening{UnknownFactors}},
		{supabase(supabaseFile(nil)), []Weakening{UnprovenNumber}},
		{keycloakRow(t), []Weakening{UnprovenNumber}},
		{keycloakRow(t, attributes("phoneNumber", "+79123456701", "phoneNumberVerified", "true")), nil},
	} {
		if diff := cmp.Diff(c.want, c.row.Weakenings); diff != "" || c.row.LeftOut != nil {
			t.Errorf("case %d: %v %s", i, c.row.LeftOut, diff)
		}
	}
}

func TestADumpIsNamedAndANumberMayBeQuoted(t *testing.T) {
	for _, from := range []events.Source{events.Keycloak, events.Supabase, events.JSONL} {
		if _, err := rowsOf(t, "--\n-- PostgreSQL database dump\n--\n", Options{From: from}); !errors.Is(err, usersfile.ErrSQLDump) {
			t.Errorf("%s: %v", from, err)
		}
	}
	row := onlyRow(t, `{"id": "`+userID+`", "phone": "+79123456701", "totp": {"secret": "JBSWY3DPEHPK3PXPJBSWY3DP", "digits": "8"}}`,
		Options{From: events.JSONL})
	if row.User.TOTP.Digits != 8 {
		t.Errorf("got %d digits: %v", row.User.TOTP.Digits, row.LeftOut)
	}
}

func TestASupabaseTableMayHaveBeenThroughASpreadsheet(t *testing.T) {
	clean := supabaseFile(nil)
	header, row, _ := strings.Cut(clean, "\n")
	want := supabaseRow(t, nil).User
	for content, line := range map[string]int{
		strings.ReplaceAll(clean, ",", ";"): 2, strings.ReplaceAll(clean, ",", "\t"): 2, strings.ReplaceAll(clean, ",", " | "): 2,
		strings.ReplaceAll(clean, "\n", ",,\n"):                            2,
		strings.ToUpper(strings.ReplaceAll(header, "_", " ")) + "\n" + row: 2,
		"sep=,\nUsers by \"id\", phone\n\n" + clean:                        5,
		header + "\n,,,\n\n" + clean:                                       5,
	} {
		if got := onlyRow(t, content, Options{From: events.Supabase}); !cmp.Equal(got.User, want) || got.Line != line {
			t.Errorf("line %d of %s: %v", got.Line, content, got.LeftOut)
		}
	}
}

func TestABadSupabaseRowCostsOnlyItself(t *testing.T) {
	_, good, _ := strings.Cut(supabaseFile(nil), "\n")
	content := supabaseFile(cells{"raw_user_meta_data": "{\n}"}) + "a,b\n" + "a\"b\n" + "a," + strings.TrimSpace(good) + "x\n" + good
	rows, err := rowsOf(t, content, Options{From: events.Supabase})
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprint(row.Line, " ", row.LeftOut))
	}
	want := []string{
		"2 <nil>", "4 the row has 2 cells, and the header 14", "5 a quote is out of place",
		"6 the row has 15 cells, and the header 14", "7 <nil>",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
