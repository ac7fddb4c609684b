package operator

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pin.internal/identity/internal/auth/clients"
)

const (
	goodSecret = "Zk3vQ9pX7mW2+T8yB5nCq4Lh6Jd1Fs0GaE/uVbNo"
	cleanFile  = `clients:
  shop: &app
    redirect-uri: https://shop.test/in
    scope: [profile, email]
    display-name: Магазин
    session-idle-ttl: 30m
    secret-file: shop.secret
  pocket:
    public: true
    redirect-uri:
      - com.example.app:/done
webhooks:
  crm:
    url: https://crm.test/hooks
    topic: users
`
)

// readSaved saves a file and the secret that it names, as some editor would.
func readSaved(t *testing.T, text string, save func(string) string) (said string, _ error) {
	dir := t.TempDir()
	for name, content := range map[string]string{"a.yaml": text, "shop.secret": goodSecret + "\n", "weak": "password"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(save(content)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := readConfiguration(filepath.Join(dir, "a.yaml"))
	if err != nil {
		return "", err
	}
	for _, client := range c.clients {
		said += fmt.Sprintln(client.key, client.powers, client.chosen.Reveal())
	}
	for _, w := range c.webhooks {
		said += fmt.Sprintln(w.key, w.webhook.URL, w.webhook.Topics)
	}
	return said, nil
}

func TestAFileMeansTheSameHoweverItWasSaved(t *testing.T) {
	want, err := readSaved(t, cleanFile, strings.Clone)
	if err != nil || !strings.Contains(want, goodSecret) || !strings.Contains(want, "Магазин") {
		t.Fatal(want, err)
	}
	windows := strings.NewReplacer("\n", "\r\n").Replace
	for how, save := range map[string]func(string) string{
		"CRLF": windows, "CR": strings.NewReplacer("\n", "\r").Replace, "BOM": func(s string) string { return "\ufeff" + s },
		"UTF-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows(s))
			return encoded
		},
		"spaces and empty lines": strings.NewReplacer("\n", "  \n\n").Replace, "no last line end": strings.TrimSpace,
		"other spellings": strings.NewReplacer("clients:", "# Production\n---\nClients:", "redirect-uri", "Redirect_URI").Replace,
		"a merge": strings.NewReplacer("clients:", "x-usual: &usual {public: true, redirect-uri: overridden}\nclients:",
			"    public: true", "    <<: *usual").Replace,
	} {
		if got, err := readSaved(t, cleanFile, save); got != want {
			t.Errorf("%s: %s%v", how, got, err)
		}
	}
}

func TestAWrongFileGetsTheLineAndTheCause(t *testing.T) {
	t.Setenv("SAME", goodSecret)
	for _, c := range [][3]string{
		{"    scope:", "    scopes:", ":4: scopes: unknown key: the keys are acr, audience"},
		{"    scope:", "\tscope:", ":4: this is not YAML: indent with spaces"},
		{"Магазин", "\xcc\xe0", ":5: this is not YAML: save the file as UTF-8"},
		{"Магазин", "!env NAME", `:5: display-name: the tag "!env"`},
		{"test/in", "test/in,https://shop.test/other", ":3: redirect-uri: write several URIs as a list"},
		{"[profile, email]", "profile, email", `:4: shop: scope: unknown scope " email"`},
		{"https://crm.test/hooks", "crm.test", ":14: crm: url: "},
		{"topic: users", "topic: []", ":15: topic: an empty list"},
		{"email]", "email", "from line 4"},
		{"email]", "emial]", `:4: shop: scope: unknown scope "emial"`},
		{"30m", "30 days", ":6: session-idle-ttl: "},
		{"30m", "[1h, 2h]", ":6: session-idle-ttl: want one value"},
		{"session-idle-ttl: 30m", "acr:", ":6: acr: want a value"},
		{"session-idle-ttl: 30m", "Scope: phone", ":6: scope: it is given on line 4 already"},
		{"shop.secret", "weak", ":7: shop: secret-file: the secret is weak"},
		{"shop.secret", "missing", ":7: shop: secret-file: no such file"},
		{"secret-file: shop.secret", "secret-env: NOT_SET", `:7: shop: secret-env: the variable "NOT_SET" is not set`},
		{"secret-file: shop.secret", "secret-env: " + goodSecret, ":7: shop: secret-env: no variable has that name"},
		{"secret-file: shop.secret", "secret: " + goodSecret, ":7: secret: unknown key"},
		{"  pocket:", "  other: {scope: signals, secret-env: SAME}\n  pocket:", ":8: other: the secret is also that of shop"},
		{"secret-file: shop.secret", "jwks-file: shop.secret", ":7: shop: jwks-file: want JSON"},
		{"secret-file: shop.secret", "jwks-file: " + goodSecret, ":7: shop: jwks-file: no such file"},
		{"secret-file: shop.secret", "fapi: true", ":7: shop: fapi: it needs the client's public keys"},
		{"  pocket:", "  shop:", ":8: shop: it is given on line 2 already"},
		{"public: true", "<<: *app\n    public: true", ":8: pocket: a public app has no secret"},
		{"public: true", "public: false", `:11: pocket: redirect-uri: "com.example.app:/done": want`},
		{"webhooks:", "hooks:", ":12: hooks: unknown section"},
		{"webhooks:", "---\nwebhooks:", ":12: a second document"},
		{"    url: https://crm.test/hooks\n", "", ":13: crm: the key url is missing"},
		{"topic: users", "topic: people", `:15: crm: topic: unknown topic "people"`},
		{"topic: users", "secret-file: weak", ":15: crm: secret-file: a webhook's secret is whsec_"},
		{cleanFile, "# nothing\n", "is empty"},
		{cleanFile, "x-a: 1", "is empty"},
		{cleanFile, "x-a: &a\nclients:\n  <<: *a", ":3: <<: what it merges is blank"},
		{cleanFile, "clients:\n  <<: []", ":2: <<: what it merges is blank"},
		{cleanFile, "\xff\xfe#\x00\n\x00\x01\x00", ":2: this is not YAML"},
		{"Магазин", "\x01", ":5: this is not YAML"},
		{cleanFile, "clients: &a {<<: *a}", ":1:"},
		{cleanFile, "clients:\n  - shop", ":1: clients: want lines of the form key: value"},
	} {
		_, err := readSaved(t, strings.Replace(cleanFile, c[0], c[1], 1), strings.Clone)
		if said := fmt.Sprint(err); !strings.Contains(said, c[2]) || strings.Contains(said, goodSecret) {
			t.Errorf("%q: got %v, want %q", c[1], err, c[2])
		}
	}
}

// A setting that flagsOf left out would never be updated by a file.
func TestAFileIsComparedInEverySettingOfAClient(t *testing.T) {
	compared, flags := flagsOf(clients.Powers{}), parserOf(&clientFlags{}).Model.Flags
	for _, flag := range flags {
		if _, found := compared[flag.Name]; !found {
			t.Errorf("%s is not compared", flag.Name)
		}
	}
	if settings := reflect.TypeFor[clients.Powers]().NumField(); len(flags) != settings {
		t.Errorf("%d flags for %d settings", len(flags), settings)
	}
}
