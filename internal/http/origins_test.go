package http

import "testing"

func TestAListedOriginIsSpeltAsABrowserSendsIt(t *testing.T) {
	for text, want := range map[string]Origin{
		"https://App.Example.com/": "https://app.example.com", "https://app.example.com:443": "https://app.example.com",
		"http://app.example.com:80": "http://app.example.com", "http://app.example.com:443": "http://app.example.com:443",
		"https://app.example.com:8443": "https://app.example.com:8443", "https://Пример.РФ:443": "https://xn--e1afmkfd.xn--p1ai",
		"capacitor://localhost": "capacitor://localhost", "http://[::1]:80": "http://[::1]", "http://my_app:3000": "http://my_app:3000",

		"*": "", "null": "", "localhost:3000": "", "file://": "", "https://*.example.com": "", "https://example.com/app": "",
		"https://user@example.com": "", "https://example.com?x": "", "https://example.com:x": "", "://example.com": "",
	} {
		if got, err := ParseOrigin(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
}
