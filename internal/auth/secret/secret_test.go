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

	"pin.internal/identity/internal/fault"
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
	hash, err := hasher.Hash(t.Context(), "right")
	if err != nil || !strings.HasPrefix(string(hash), "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatalf("got %s, %v", hash, err)
	}
	// A test vector of the Argon2 reference implementation, with other costs than ours.
	const reference = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"
	for _, c := range []struct {
		hash  Hash
		guess Text
		want  bool
	}{{hash, "right", true}, {hash, "wrong", false}, {"", "", false}, {reference, "password", true}} {
		if got, err := hasher.Matches(t.Context(), c.hash, c.guess); err != nil || got != c.want {
			t.Errorf("%s against %q: %t, %v", c.guess.Reveal(), c.hash, got, err)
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
	_, excess := hasher.Hash(ctx, "one too many")
	giveUp()
	for _, err := range []error{excess, <-queued} {
		if !errors.Is(err, fault.Unavailable) {
			t.Errorf("got %v", err)
		}
	}
}

func TestRepeatsAndRunsAreCommonPins(t *testing.T) {
	for pin, want := range map[Text]bool{
		"0000": true, "1212": true, "123123": true, "1234": true, "7890": true, "654321": true, "1234567890123456": true,
		"1235": false, "1121": false, "739184": false, "12121": false, "": false,
	} {
		if IsCommonPin(pin) != want {
			t.Errorf("%s: want %t", pin.Reveal(), want)
		}
	}
}
