package passkey

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

const androidOrigin = "android:apk-key-hash:"

// Apps are the native apps that may use a site's passkeys. A phone asks the domain for them before it offers one.
type Apps struct {
	// Apple holds ids such as ABCDE12345.com.example.app, and Android the names of packages.
	Apple, Android []string
}

// ParseAndroidOrigin takes the hash of an app's certificate in any base64, or in hex as keytool prints it.
func ParseAndroidOrigin(text string) (string, error) {
	spelt, found := strings.CutPrefix(text, androidOrigin)
	hash, err := hex.DecodeString(strings.ReplaceAll(spelt, ":", ""))
	if err != nil {
		hash, err = encoding.DecodeString(toBase64URL.Replace(spelt))
	}
	if !found || err != nil || len(hash) != sha256.Size {
		return "", fmt.Errorf("got %q, want %s and the SHA-256 of the app's certificate", text, androidOrigin)
	}
	return androidOrigin + encoding.EncodeToString(hash), nil
}

// AndroidFingerprints returns the hashes of the Android origins, as keytool prints them.
func (s *Site) AndroidFingerprints() (all []string) {
	for _, origin := range s.web.Config.RPOrigins {
		if spelt, found := strings.CutPrefix(origin, androidOrigin); found {
			hash, _ := encoding.DecodeString(spelt) // it was parsed
			all = append(all, strings.ReplaceAll(fmt.Sprintf("% X", hash), " ", ":"))
		}
	}
	return all
}
