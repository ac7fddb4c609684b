package notices

import (
	"cmp"
	"errors"
	"net"
	netmail "net/mail"
	"net/textproto"
	"testing"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/words"
)

func TestADeviceCannotPutItsOwnWordsIntoAMessage(t *testing.T) {
	for agent, want := range map[string]string{
		"Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0": "Firefox on Linux",
		"Call 555-0100 now/1.0 (Windows NT 10.0)":                                "A device on Windows",
		"evil.example/1.0": "Unknown device",
	} {
		if got := DeviceName(events.Web, events.Device{UserAgent: agent}, words.English()); got != want {
			t.Errorf("%q is called %q, want %q", agent, got, want)
		}
	}
}

func TestABriefMessageNamesNoDeviceAndHasNoLink(t *testing.T) {
	catalogue, _ := words.New(words.Operator{Brand: "Acme", Support: "mailto:help@example.com?subject=Help"}, language.English)
	got := Postman{Words: catalogue}.write(events.Stored{}, &events.MessageDue{
		Topic: events.AboutNewDevice, Method: events.PinCode, Platform: events.IOS, Brief: true,
		Device: events.Private(events.Device{IPAddress: "203.0.113.9"}),
	}, "Shop").short
	want := "Acme: A new device signed in with the PIN. 1 Jan 1 00:00 UTC. If this was not you, contact support at once. help@example.com"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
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

// refusing is a stand-in that gives one answer to RCPT, since a real server cannot be made to give each.
func refusing(t *testing.T, answer string) SMTP {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		talk := textproto.NewConn(conn)
		answers := map[string]string{"EHLO": "250-here\r\n250 ENHANCEDSTATUSCODES", "RCPT": answer, "QUIT": "221 bye"}
		_ = talk.PrintfLine("220 here")
		for line, err := talk.ReadLine(); err == nil; line, err = talk.ReadLine() {
			_ = talk.PrintfLine("%s", cmp.Or(answers[line[:4]], "250 ok"))
		}
	}()
	server, _ := ParseSMTP("smtp://" + listener.Addr().String())
	server.From = netmail.Address{Address: "security@example.com"}
	return server
}

func TestMailIsGivenUpOnlyIfItsAddressIsToBlame(t *testing.T) {
	for answer, want := range map[string]struct{ confirmed, unconfirmed bool }{
		"550 5.1.1 no such user":     {true, true},
		"450 4.1.2 domain not found": {false, true},
		"550 relay not permitted":    {false, true},
		"553 5.1.8 bad sender":       {false, true},
		"451 4.7.1 greylisted":       {false, false},
	} {
		for unconfirmed, final := range map[bool]bool{false: want.confirmed, true: want.unconfirmed} {
			err := refusing(t, answer).Send(t.Context(), Mail{To: "anna@example.org", Unconfirmed: unconfirmed})
			if err == nil || errors.Is(err, ErrUndeliverable) != final {
				t.Errorf("%s, unconfirmed %t: %v", answer, unconfirmed, err)
			}
		}
	}
}
