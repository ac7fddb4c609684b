package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"log/slog"
)

// ShortcutKeySize is the length of a ShortcutKey that is not empty.
const ShortcutKeySize = 16

// ShortcutKey follows from a device's token, and travels in the tokens of that device's sessions. The service never stores it.
type ShortcutKey struct{ Text }

// ShortcutKeyOf returns a device's key. The token cannot be worked out from it.
func ShortcutKeyOf(deviceToken Text) ShortcutKey {
	return ShortcutKey{Text(keyedHash(deviceToken, "shortcut key")[:ShortcutKeySize])}
}

// Shortcut checks a PIN without the slow hash. Without its key it tells nothing, so a stolen database cannot be searched with it.
type Shortcut struct {
	// For tells that the key and the hash are those that it was made with. So a PIN's shortcut ends with the PIN.
	For [8]byte  `json:"for"`
	Pin [16]byte `json:"pin"`
}

// Shortcut returns the one that stands in for a hash, given the PIN that has matched the hash.
func (k ShortcutKey) Shortcut(hash Hash, pin Text) Shortcut {
	return Shortcut{[8]byte(keyedHash(k.Text, "for", string(hash))), [16]byte(keyedHash(k.Text, "pin", string(hash), pin.Reveal()))}
}

// Judge compares a guess, if s was made with the same key and hash. Its "no" is final. If a wrong guess went on to the queue for
// hashing, a full queue would refuse it uncounted, and would still let the right one through.
func (s Shortcut) Judge(guess Shortcut) (matched, judged bool) {
	judged = s.For == guess.For
	return judged && hmac.Equal(s.Pin[:], guess.Pin[:]), judged
}

func (Shortcut) String() string { return redacted }

// GoString covers %#v.
func (Shortcut) GoString() string { return redacted }

// LogValue covers slog.
func (Shortcut) LogValue() slog.Value { return slog.StringValue(redacted) }

// keyedHash ends each part with a zero byte, which only the last can hold.
func keyedHash(key Text, parts ...string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	for _, part := range parts {
		mac.Write(append([]byte(part), 0))
	}
	return mac.Sum(nil)
}
