package importfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
)

const (
	totpSettings   = `"subType": "totp", "digits": 6, "period": 30, "algorithm": "HmacSHA1"`
	argon2Settings = `"algorithm": "argon2", "hashIterations": 3, "additionalParameters": ` +
		`{"hashLength": ["24"], "memory": ["64"], "type": ["id"], "version": ["1.3"], "parallelism": ["2"]}`
	securityKey = `{"type": "webauthn"}`
)

var (
	argon2Password = passwordWith("NDX9W6hLpBCE1Ye196d+jszHD6UGBDNR", argon2Settings)
	usualApp       = appWith("12345678901234567890", totpSettings)
)

func realmOf(name, users string) string {
	return fmt.Sprintf("{\n\"realm\": %q,\n\"users\": [\n%s\n]}\n", name, users)
}

// keycloakUserWith gives an enabled user a number, unless members say otherwise.
func keycloakUserWith(members ...string) string {
	given := strings.Join(members, ",")
	number := attributes("phoneNumber", "+79123456701")
	for _, usual := range []string{`"id": "` + userID + `"`, `"username": "vera"`, `"enabled": true`, number} {
		if name, _, _ := strings.Cut(usual, ":"); !strings.Contains(given, name+":") {
			members = append(members, usual)
		}
	}
	return "{" + strings.Join(members, ",\n") + "}"
}

func attributes(namesAndValues ...string) string {
	var members []string
	for pair := range slices.Chunk(namesAndValues, 2) {
		members = append(members, fmt.Sprintf("%q: [%q]", pair[0], pair[1]))
	}
	return `"attributes": {` + strings.Join(members, ",") + "}"
}

func credentials(each ...string) string { return `"credentials": [` + strings.Join(each, ",") + "]" }

func passwordWith(digest, settings string) string {
	return fmt.Sprintf(`{"type": "password", "secretData": %q, "credentialData": %q}`,
		`{"value": "`+digest+`", "salt": "++9zaXh0ZWVuIGJ5dGVzIQ=="}`, "{"+settings+"}")
}

func appWith(key, settings string) string {
	return fmt.Sprintf(`{"type": "otp", "secretData": %q, "credentialData": %q}`, `{"value": "`+key+`"}`, "{"+settings+"}")
}

func keycloakRow(t *testing.T, members ...string) Row {
	t.Helper()
	return onlyRow(t, realmOf("shop", keycloakUserWith(members...)), Options{From: events.Keycloak})
}

func TestAKeycloakUserKeepsTheirProfile(t *testing.T) {
	row := keycloakRow(t, `"firstName": "Вера", "lastName": "Ли", "email": "v@example.com", "createdTimestamp": 1612325106789`)
	u := row.User
	got := fmt.Sprintln(row.Name, u.ID, u.FirstName, u.Email, u.CreatedAt)
	if got != "vera "+userID+" Вера v@example.com 2021-02-03 04:05:06.789 +0000 UTC\n" {
		t.Error(got, row.LeftOut)
	}
}

func TestAKeycloakPasswordKeepsWorking(t *testing.T) {
	for _, credential := range []string{
		argon2Password,
		passwordWith("0Xi+n7h2dHbkFmwzOMPw3D0sD0FVhKdpNi0NjOll+cfI8nzJlBOrgqjK5X5kff5ltxn/zlL9kJomGCfpJPEtWw==",
			`"algorithm": "pbkdf2", "hashIterations": 100`),
		passwordWith("5wMQjEHUmn5t/DCv5YI6Z8SToglTfstBv8jLoCQv0k0=", `"algorithm": "pbkdf2-sha256", "hashIterations": 100`),
		passwordWith("Szv66cuKcF/mhFouJjVsgnQWvR8IDMGFcXqhVo7rlX2bdFHI4Ol8YLvLlzOl05h3FVQo/rPltt6nUqii0J5hAg==",
			`"algorithm": "pbkdf2-sha512", "hashIterations": 100`),
		passwordWith(bcryptHash, `"algorithm": "bcrypt"`),
	} {
		assertPasswordWorks(t, keycloakRow(t, credentials(`{"type": "password-history"}`, credential)))
	}
}

// The keys and the codes are from RFC 6238.
func TestAKeycloakAuthenticatorAppKeepsWorking(t *testing.T) {
	const step = 37037036
	older, newer := appWith("an app on a lost phone", totpSettings), `{"createdDate": 1, `+usualApp[1:]
	for _, c := range []struct {
		apps, code string
		period     int64
	}{
		{usualApp, "081804", 30},
		{older + "," + newer, "081804", 30},
		{appWith("GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ", totpSettings+`, "secretEncoding": "BASE32"`), "081804", 30},
		{appWith("12345678901234567890123456789012", `"subType": "totp", "digits": 8, "period": 60, "algorithm": "HmacSHA256"`),
			"68084774", 60},
	} {
		row := keycloakRow(t, credentials(c.apps))
		if onetime.Guess(secret.Text(c.code))(row.User.TOTP, time.Unix(step*c.period, 0)) != step || !row.User.Strong {
			t.Errorf("%s: %v", c.apps, row.LeftOut)
		}
	}
}

func TestAKeycloakUserIsNeverImportedWeaker(t *testing.T) {
	const temporary = `"requiredActions": ["UPDATE_PASSWORD"]`
	for members, want := range map[string]string{
		`"enabled": false`:                       "+79123456701 Blocked []",
		`"serviceAccountClientId": "backend"`:    "passed over: a service account",
		`"id": "f:ldap:vera"`:                    "left out: id: not a GUID",
		`"enabled": "yes"`:                       "left out: enabled: the wrong kind of value",
		`"federationLink": "ldap"`:               "left out: password: it is kept in LDAP",
		`"totp": true`:                           "left out: otp: the user has an authenticator app",
		credentials(argon2Password, securityKey): "left out: webauthn: this kind of credential",
		credentials(usualApp, securityKey):       "+79123456701 Active [webauthn: this kind of credential",
		credentials(usualApp, usualApp):          "+79123456701 Active [otp: only the newest",

		temporary: "+79123456701 Active []",
		temporary + "," + credentials(argon2Password):           "left out: password: it is temporary",
		credentials(`{"type": "password", "value": "plain"}`):   "left out: password: its secretData",
		credentials(passwordWith("AAAA", `"algorithm": "md5"`)): "left out: password: the algorithm md5",

		credentials(strings.Replace(argon2Password, "1.3", "1.0", 1)):    "left out: passwordHash: only version 1.3",
		credentials(strings.Replace(usualApp, "totp", "hotp", 1)):        "left out: otp: codes that go by a counter (HOTP)",
		credentials(appWith("short", totpSettings)):                      "left out: totp: the secret has 5 bytes",
		credentials(appWith("00", totpSettings+`,"secretEncoding":"X"`)): "left out: otp: its secretEncoding",
	} {
		assertOutcome(t, keycloakRow(t, members), want)
	}
}

func TestAKeycloakPhoneIsAnAttributeOrTheUsername(t *testing.T) {
	const number, other = "+79123456701", "+79123456702"
	for _, c := range []struct{ username, attributes, named, want string }{
		{"vera", attributes("Phone_Number", "8 (912) 345-67-01"), "", number},
		{other, attributes("phoneNumber", " ", "mobile", number), "", number},
		{"vera", attributes("phoneNumber", other, "contact", number), "contact", number},
		{"vera", attributes("phoneNumber", number, "phone_number", "89123456701"), "", number},
		{"vera", attributes("phoneNumber", number, "phoneNumberVerified", "true"), "", number},
		{number, attributes(), "", number},
		{"79123456701", attributes(), "", number},
		{"9123456701", attributes("phoneNumber", other), "username", number},
		{"9123456701", attributes(), "", "left out: phone: the username has no country code"},
		{"vera", attributes("contact", number), "", "left out: phone: none"},
		{number, attributes("phoneNumber", "ask me"), "", "left out: phone: not a phone number"},
		{"vera", `"attributes": {"phone": ["` + number + `", "` + other + `"]}`, "", "left out: phone: the attribute holds several"},
		{"vera", attributes("mobile", number, "mobile_verified", "false"), "", "left out: phone: never confirmed"},
		{number, attributes("phoneNumberVerified", "false"), "", "left out: phone: never confirmed"},
	} {
		realm := realmOf("shop", keycloakUserWith(`"username": "`+c.username+`"`, c.attributes))
		assertOutcome(t, onlyRow(t, realm, Options{From: events.Keycloak, PhoneAttribute: c.named}), c.want)
	}
}

func TestAKeycloakFolderIsReadFileByFile(t *testing.T) {
	folder, user := t.TempDir(), keycloakUserWith()
	groups := strings.Repeat(`{"name": "`+strings.Repeat("g", 1000)+`", "users": [{}]},`, 2*maxRowSize/1000)
	write(t, folder, "shop-realm.json", `{"id": "1", "realm": "shop", "groups": [`+groups+`{}], "users": [`+user+`]}`)
	write(t, folder, "shop-users-0.json", realmOf("shop", user+",\n\n"+user))
	write(t, folder, "shop-users-1.json", `{"realm": "shop", "federatedUsers": [{"id": "f:ldap:1"}]}`)
	write(t, folder, "._shop-users-0.json", "\x00")
	write(t, folder, "notes.txt", "")
	rows, err := collect(folder, Options{From: events.Keycloak})
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprint(filepath.Base(row.File), ":", row.Line, " ", row.LeftOut == nil))
	}
	want := []string{"shop-realm.json:1 true", "shop-users-0.json:4 true", "shop-users-0.json:9 true", "shop-users-1.json:1 false"}
	if err != nil || !slices.Equal(got, want) || rows[0].Progress >= rows[1].Progress || rows[3].Progress != 1 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnOlderCredentialWorksAndAFederatedUserIsLeftOut(t *testing.T) {
	const older = `{"type": "password", "algorithm": "pbkdf2-sha256", "hashIterations": 100, "salt": "++9zaXh0ZWVuIGJ5dGVzIQ==",
		"hashedSaltedValue": "5wMQjEHUmn5t/DCv5YI6Z8SToglTfstBv8jLoCQv0k0="}`
	const app = `{"type": "totp", "hashedSaltedValue": "twenty bytes of a key", "algorithm": "HmacSHA1", "digits": 8, "period": 30}`
	const federated = `"federatedIdentities": [{"identityProvider": "google", "userId": "1"}]`
	row := keycloakRow(t, credentials(older, app), federated)
	if assertPasswordWorks(t, row); row.User.TOTP.Digits != 8 {
		t.Error("the app is lost")
	}
	assertOutcome(t, keycloakRow(t, federated), "left out: federatedIdentities")
}
