package token

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
)

const guidSize = 16

var refreshEncoding = base64.RawURLEncoding.Strict()

// Refresh returns a session's refresh token: its user, session and shortcut key under a MAC.
// It is the same every time, so a retry gets the same successor, and a replay
// of any age is recognised though no token is stored.
func Refresh(key seal.MAC, b Bearer) secret.Text {
	named := slices.Concat(b.Session[:], []byte(b.Shortcut.Text))
	return secret.Text(refreshEncoding.EncodeToString(slices.Concat(b.User[:], named, key.Sum(b.User[:], named))))
}

// ParseRefresh reads a token that Refresh wrote.
func ParseRefresh(key seal.MAC, token secret.Text) (Bearer, bool) {
	raw, err := refreshEncoding.DecodeString(token.Reveal())
	shortcutSize := len(raw) - 2*guidSize - sha256.Size
	if err != nil || shortcutSize != 0 && shortcutSize != secret.ShortcutKeySize {
		return Bearer{}, false
	}
	b := Bearer{User: id.User(raw), Session: id.Session(raw[guidSize:])}
	b.Shortcut.Text = secret.Text(raw[2*guidSize:][:shortcutSize])
	if !hmac.Equal([]byte(token), []byte(Refresh(key, b))) {
		return Bearer{}, false
	}
	return b, true
}
