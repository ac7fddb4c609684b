package clients

import (
	"strings"
	"testing"
)

func TestADisplayNameIsOneVisibleLine(t *testing.T) {
	for name, isGood := range map[string]bool{
		"Trader": true, "دیجی\u200cکالا": true, strings.Repeat("я", 64): true,
		"\u200c": false, "one\ntwo": false, "\u202eredarT": false, strings.Repeat("я", 65): false,
	} {
		app := Powers{DisplayName: name, RedirectURIs: []string{"https://app.example.com/done"}}
		if err := app.Check("trader"); (err == nil) != isGood {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestARedirectURIMatchesAsURLLibrariesRewriteItAndNoFurther(t *testing.T) {
	app := Powers{
		Public: true, RedirectURIs: []string{"http://127.0.0.1", "http://[::1]/done", "HTTPS://Shop.test:443", "https://a.test/In"},
	}
	for uri, matches := range map[string]bool{
		"http://127.0.0.1:53211": true, "http://127.0.0.1:53211/": true, "http://[::1]:9/done": true,
		"https://shop.test": true, "https://shop.test/": true, "https://a.test:443/In": true,
		"http://127.0.0.1:1@evil.test": false, "http://127.0.0.1:1.evil.test": false, "http://127.0.0.1:1/other": false,
		"http://127.0.0.1:1:80/": false, "http://127.0.0.1:99999/": false,
		"http://127.0.0.1:1?more": false, "https://shop.test//": false, "https://shop.test:8443": false, "https://shop.test#": false,
		"http://shop.test:443": false, "https://a.test/in": false, "https://a.test/In/": false, "https://shop.test/\n": false,
	} {
		if app.Redirects(uri) != matches {
			t.Errorf("%q: want %v", uri, matches)
		}
	}
	if app.Public = false; app.Redirects("http://127.0.0.1:53211") {
		t.Error("an app with a secret may pick its port")
	}
}
