package secret

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"

	"pin.internal/identity/internal/platform/fault"
)

func TestASecretNeverPrints(t *testing.T) {
	var out bytes.Buffer
	form := struct{ Pin Text }{"739184"}
	fmt.Fprintf(&out, "%v %+v %#v %s %q", form, form, form, form.Pin, form.Pin)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "pin", form.Pin, "form", form)
	if err := json.NewEncoder(&out).Encode(form); err != nil || strings.Contains(out.String(), `739184"`) ||
		strings.Count(out.String(), redacted) != 8 {
		t.Errorf("%v: %s", err, &out)
	}
}

func TestAHashIsAStrongPHCStringThatMatchesOnlyItsSecret(t *testing.T) {
	hasher := NewHasher(1, 0)
	hash, err := hasher.Hash(t.Context(), "right", NewSalt())
	if err != nil || !strings.HasPrefix(string(hash), "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatalf("got %s, %v", string(hash), err)
	}
	// A test vector of the Argon2 reference implementation, with other costs than ours.
	const reference = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"
	for _, c := range []struct {
		hash  Hash
		guess Text
		want  bool
	}{{hash, "right", true}, {hash, "wrong", false}, {"", "", false}, {reference, "password", true}} {
		if got, err := hasher.Matches(t.Context(), c.hash, c.guess); err != nil || got != c.want {
			t.Errorf("%s against %q: %t, %v", c.guess.Reveal(), string(c.hash), got, err)
		}
	}
}

func TestAMissingHashWaitsItsTurnAndTheExcessIsRefused(t *testing.T) {
	hasher := NewHasher(1, 1)
	if _, err := hasher.gate.Enter(t.Context()); err != nil { // the one worker is busy
		t.Fatal(err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	queued := make(chan error)
	go func() {
		_, err := hasher.Matches(ctx, "", "guess")
		queued <- err
	}()
	for hasher.Pending() < 2 {
		runtime.Gosched()
	}
	_, excess := hasher.Hash(ctx, "one too many", NewSalt())
	giveUp()
	for _, err := range []error{excess, <-queued} {
		if !errors.Is(err, fault.Unavailable) {
			t.Errorf("got %v", err)
		}
	}
}

const owner = "+79123456708"

func TestThePinsThatAThiefTriesFirstAreGuessable(t *testing.T) {
	for want, pins := range map[bool]string{
		true: "0000 1212 123123 1234 7890 654321 1234567890123456 2580 0852 1470 3690 147258 1357 8642 1379 " +
			"1122 112233 1221 123321 1990 2000 2026 5000 0007 6708 456708 89123456708 7410 123654",
		false: "1235 1121 739184 12121 4829 1890 2111 7391846502857130",
	} {
		for pin := range strings.FieldsSeq(pins) {
			if IsGuessablePin(Text(pin), owner) != want {
				t.Errorf("%s: want %t", pin, want)
			}
		}
	}
}

func TestCommonPasswordsAndTheOwnersNumberAreGuessable(t *testing.T) {
	for password, want := range map[Text]bool{
		"password": true, "12345678": true, "Password1": true, "P@ssw0rd": true, "qwertyuiop": true, "aaaaaaaaaaaa": true, "1q2w3e4r": true,
		"Пароль123": true, "йцукенгш": true, "gfhjkm123": true, "яяяяяяяя": true, "фывафыва": true, "1й2ц3у4к": true, "наташа123": true,
		"١٢٣٤٥٦٧٨": true, "ｐａｓｓｗｏｒｄ": true,
		"+79123456708": true, "89123456708": true, "9123456708": true, "8 (912) 345-67-08": true, "9123456708!": true,

		"correct horse battery": false, "съешь ещё этих булок": false, "kT9#vq2Lx": false, "9123456708 lemon tractor fjord": false,
		Text(strings.Repeat("a", 32) + " correct horse battery"): false,
		"密码很长也很难猜到吧":                                             false, Text(strings.Repeat("4@8({[<369&1!|07$5+%2", 6)): false,
	} {
		if IsGuessablePassword(password, owner) != want {
			t.Errorf("%s: want %t", password.Reveal(), want)
		}
	}
}

func FuzzAnyPasswordIsRated(f *testing.F) {
	f.Add("İİİ p4ssw0rd 01.02.1990 йцукен")
	f.Fuzz(func(t *testing.T, text string) {
		if !IsGuessablePassword(Text(text), owner) && len(text) < 2 {
			t.Errorf("%q is strong", text)
		}
	})
}
