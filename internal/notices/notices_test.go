package notices

import (
	"testing"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/events"
)

func TestADeviceCannotPutItsOwnWordsIntoAMessage(t *testing.T) {
	for agent, want := range map[string]string{
		"Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0": "Firefox on Linux",
		"Call 555-0100 now/1.0 (Windows NT 10.0)":                                "A device on Windows",
		"evil.example/1.0": "Unknown device",
	} {
		if got := DeviceName(events.Web, events.Device{UserAgent: agent}, language.English); got != want {
			t.Errorf("%q is called %q, want %q", agent, got, want)
		}
	}
}

func TestAMailServersURLIsCheckedAtTheStart(t *testing.T) {
	for url, valid := range map[string]bool{
		"smtp://mail.example.com": true, "smtps://me:p%40ss@mail.example.com:465/": true, "smtp://[::1]:25": true,
		"mail.example.com:25": false, "https://mail.example.com": false, "smtp://mail.example.com:99999": false,
		"smtp://me:p/ss@mail.example.com": false, "smtp://mail.example.com?tls=off": false,
	} {
		if _, err := ParseSMTP(url); (err == nil) != valid {
			t.Errorf("%s: %v", url, err)
		}
	}
}
