package portable

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

const (
	hash      = "$2b$04$BsGJxwbTx5ttGwZWlsgt5eS8rqdjO9ONj/NGhwo4gDeiKJhAoyAb."
	appSecret = "GEZDGNBVGY3TQOJQ"
	coseKey   = "pQECAyYgASFYIGsX0fLhLEJH-Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWIlggT-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"

	wholeLine = `{"id":"0a000000-0000-4000-8000-000000000001","phone":"+79123456701","phoneConfirmedAt":"2021-02-03T04:06:00Z",` +
		`"firstName":"Вера","referrerUrl":"friend","email":"vera@example.com","emailConfirmed":true,"status":"Blocked",` +
		`"createdAt":"2021-02-03T04:05:06Z","lastSignInAt":"2022-02-03T04:05:06Z","legalHold":true,` +
		`"claims":{"kyc":2},"twoFactor":true,"strongSignIn":true,` +
		`"pinHash":"` + hash + `","passwordHash":"` + hash + `",` +
		`"totp":{"secret":"` + appSecret + `","algorithm":"SHA256","digits":8,"period":60},` +
		`"recoveryCodes":["0b000000-0000-0000-0000-000000000002"],"passkeys":[{"id":"AQID","publicKey":"` + coseKey + `",` +
		`"synced":true,"name":"Laptop","counter":7,"addedAt":"2022-01-01T00:00:00Z"}]}`
)

func whole(t *testing.T) (u User) {
	if err := json.Unmarshal([]byte(wholeLine), &u); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestEveryFieldSurvivesARoundTrip(t *testing.T) {
	u := whole(t)
	if notes, err := u.Check(""); err != nil || notes != nil {
		t.Fatal(notes, err)
	}
	if line, err := json.Marshal(u); err != nil || string(line) != wholeLine {
		t.Errorf("got %s, %v", line, err)
	}
	for field, value := range reflect.ValueOf(u).Fields() {
		if value.IsZero() && field.Name != "LastName" { // which is only read
			t.Errorf("this test does not set %s", field.Name)
		}
	}
}

func TestAUserPrintsAndLogsAsTheirID(t *testing.T) {
	var out strings.Builder
	u := whole(t)
	fmt.Fprintf(&out, "%v %+v %#v %v %v %v", u, &u, u, []User{u}, u.TOTP, u.PinHash)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "user", u, "app", u.TOTP)
	if text := out.String(); strings.Count(text, u.ID.String()) != 5 || strings.Contains(text, hash) || strings.Contains(text, appSecret) {
		t.Error(text)
	}
}

func TestAUserIsPutIntoTheStoredForm(t *testing.T) {
	created := time.Date(2021, 2, 3, 4, 5, 6, 0, time.FixedZone("", 3*3600))
	u := User{
		ID: id.User{1}, Phone: "8 (912) 345-67-01", FirstName: " Вера\r\nАнна ", Email: " vera@localhost ", CreatedAt: created,
		TOTP: events.Authenticator{Secret: strings.ToLower(appSecret)}, RecoveryCodes: []id.RecoveryCode{{}, {1}, {}},
	}
	want := User{
		ID: id.User{1}, Phone: "+79123456701", FirstName: "Вера Анна", Email: "vera@localhost", CreatedAt: created, Status: events.Active,
		TOTP: events.Authenticator{Secret: appSecret}, Strong: true, RecoveryCodes: []id.RecoveryCode{{1}},
	}
	if notes, err := u.Check("RU"); err != nil || notes != nil || !cmp.Equal(want, u) || u.CreatedAt.Location() != time.UTC {
		t.Error(notes, err, cmp.Diff(want, u))
	}
}

func TestAnOddNameOrEmailCostsNobodyTheirAccount(t *testing.T) {
	u := whole(t)
	u.FirstName, u.ReferrerURL, u.Email = strings.Repeat("я", 129), "M\xfcller", "none"
	notes, err := u.Check("")
	want := []string{
		"firstName: cut to 128 characters", "referrerUrl: dropped, since it is not UTF-8", "email: dropped, since it is not an address",
	}
	if err != nil || !slices.Equal(notes, want) || u.FirstName != strings.Repeat("я", 128) || u.ReferrerURL+u.Email != "" {
		t.Error(notes, err)
	}
}

func TestARefusalNamesTheFieldAndTheCause(t *testing.T) {
	for want, spoil := range map[string]func(*User){
		"id: missing":                        func(u *User) { u.ID = id.User{} },
		"phone: missing":                     func(u *User) { u.Phone = " " },
		"phone: not a phone number":          func(u *User) { u.Phone = "7.91235E+10" },
		"status: not one of":                 func(u *User) { u.Status = "disabled" },
		"createdAt: not between":             func(u *User) { u.CreatedAt = time.Unix(1612325106000, 0) },
		"pinHash: not a PHC string":          func(u *User) { u.PinHash = "1234" },
		"passwordHash: bcrypt's cost is 31":  func(u *User) { u.PasswordHash = "$2b$31" + u.PasswordHash[6:] },
		"totp: the secret has 0 bytes":       func(u *User) { u.TOTP.Secret = "" },
		"strongSignIn: needs totp":           func(u *User) { u.TOTP, u.Passkeys = events.Authenticator{}, nil },
		"recoveryCodes: need strongSignIn":   func(u *User) { u.TOTP, u.Strong = events.Authenticator{}, false },
		"recoveryCodes: more than 10":        func(u *User) { u.RecoveryCodes = slices.Repeat(u.RecoveryCodes, 11) },
		"recoveryCodes: one is listed twice": func(u *User) { u.RecoveryCodes = slices.Repeat(u.RecoveryCodes, 2) },
		"passkeys: more than 20":             func(u *User) { u.Passkeys = slices.Repeat(u.Passkeys, 21) },
		"passkeys: one is listed twice":      func(u *User) { u.Passkeys = slices.Repeat(u.Passkeys, 2) },
		"passkeys: number 1: id":             func(u *User) { u.Passkeys[0].ID = "AQ==" },
		"passkeys: number 1: publicKey":      func(u *User) { u.Passkeys[0].PublicKey = "AQID" },
	} {
		u := whole(t)
		spoil(&u)
		if _, err := u.Check("RU"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
