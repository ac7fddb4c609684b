package onetime

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
)

func secretOfSize(size int) string { return SecretOf([]byte(strings.Repeat("1234567890", 13)[:size])) }

// The codes are those of RFC 6238 for step 37037036, with its keys.
func TestACodeWorksAtItsOwnStepAndTheTwoBesideIt(t *testing.T) {
	const step = 37037036
	for _, c := range []struct {
		app    events.Authenticator
		period int64
		code   secret.Text
	}{
		{events.Authenticator{Secret: secretOfSize(20)}, 30, "081804"},
		{events.Authenticator{Secret: secretOfSize(20), Period: 60}, 60, "081804"},
		{events.Authenticator{Secret: secretOfSize(20), Algorithm: events.SHA1, Digits: 8, Period: 15}, 15, "07081804"},
		{events.Authenticator{Secret: secretOfSize(32), Algorithm: events.SHA256, Digits: 8}, 30, "68084774"},
		{events.Authenticator{Secret: secretOfSize(64), Algorithm: events.SHA512, Digits: 8}, 30, "25091201"},
	} {
		for drift, want := range map[int64]int64{-2: 0, -1: step, 0: step, 1: step, 2: 0} {
			now := time.Unix((step+drift)*c.period, 0)
			if got := Guess(c.code)(c.app, now); got != want || Guess(c.code[2:])(c.app, now) != 0 {
				t.Errorf("%s, %d steps off: got %d", c.code.Reveal(), drift, got)
			}
		}
	}
}

func TestAnAppIsAdoptedHoweverItsSecretIsSpelt(t *testing.T) {
	got, err := Adopt(events.Authenticator{Secret: "gezd gnbv gy3t qojq ge======", Algorithm: "sha-256"})
	if want := (events.Authenticator{Secret: secretOfSize(11), Algorithm: events.SHA256}); err != nil || got != want {
		t.Errorf("got %s by %s, %v", got.Secret, got.Algorithm, err)
	}
	if printed := fmt.Sprintf("%v %+v %#v", got, got, got); strings.Contains(printed, got.Secret) {
		t.Error(printed)
	}
}

func TestAnAppThatCannotWorkIsRefusedWithItsCause(t *testing.T) {
	usual := secretOfSize(20)
	for cause, app := range map[string]events.Authenticator{
		"not base32":    {Secret: "0189" + usual},
		"is not base32": {Secret: usual + "A"},
		"9 bytes":       {Secret: secretOfSize(9)},
		"129 bytes":     {Secret: secretOfSize(129)},
		"algorithm":     {Secret: usual, Algorithm: "MD5"},
		"4 digits":      {Secret: usual, Digits: 4},
		"-30 seconds":   {Secret: usual, Period: -30},
		"301 seconds":   {Secret: usual, Period: 301},
	} {
		if _, err := Adopt(app); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
