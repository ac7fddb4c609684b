package token

import (
	"testing"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
)

func FuzzParseRefresh(f *testing.F) {
	key, issued := seal.MAC("key"), Bearer{User: id.User{1}, Session: id.Session{2}, Shortcut: secret.ShortcutKeyOf("a device")}
	genuine := Refresh(key, issued).Reveal()
	otherShortcut := genuine[:50] + "AA" + genuine[52:]
	for _, seed := range []string{genuine, genuine + "\n", genuine[1:], otherShortcut, Refresh(seal.MAC("other"), issued).Reveal(), ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, valid := ParseRefresh(key, secret.Text(text)); valid != (text == genuine) || valid && got != issued {
			t.Errorf("got %v, %t", got, valid)
		}
	})
}
