// Package onetime makes and reads the second factors that people type: an authenticator app's codes, and recovery codes.
package onetime

import (
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/user"
)

// NewAuthenticator returns a secret, and the otpauth URI that an app scans.
func NewAuthenticator(issuer, account string) (_ events.Authenticator, uri secret.Text, _ error) {
	key, err := totp.Generate(totp.GenerateOpts{Issuer: issuer, AccountName: account})
	if err != nil {
		return events.Authenticator{}, "", err
	}
	// The library leaves a & in the issuer as it is, which would end the parameter.
	escaped := strings.ReplaceAll(url.QueryEscape(issuer), "+", "%20")
	link := strings.Replace(key.URL(), "&issuer="+url.PathEscape(issuer), "&issuer="+escaped, 1)
	return events.Authenticator{Secret: key.Secret()}, secret.Text(link), nil
}

// Guess allows the app's clock to be one step ahead or behind.
// Steps are counted in the app's own period. They are never compared across apps, since setting one resets the last step used.
func Guess(code secret.Text) user.TOTPGuess {
	return func(app events.Authenticator, now time.Time) int64 {
		app = withDefaults(app)
		options := hotp.ValidateOpts{Digits: otp.Digits(app.Digits), Algorithm: algorithms[app.Algorithm]}
		for step := now.Unix()/app.Period + 1; step >= now.Unix()/app.Period-1 && app.Secret != ""; step-- {
			if valid, _ := hotp.ValidateCustom(code.Reveal(), uint64(step), app.Secret, options); valid {
				return step
			}
		}
		return 0
	}
}

// RecoveryCodes returns the codes of 80 bits that a random seed gives, and their digests.
func RecoveryCodes(seed secret.Text) (codes []secret.Text, digests events.RecoveryCodes) {
	for i := range digests {
		bits, _ := hkdf.Key(sha256.New, []byte(seed), nil, fmt.Sprint("recovery code ", i), 10) // only a far longer one fails
		text := strings.ToLower(base32.StdEncoding.EncodeToString(bits))
		code := secret.Text(strings.Join([]string{text[:4], text[4:8], text[8:12], text[12:16]}, "-"))
		codes, digests[i] = append(codes, code), id.RecoveryCode(RecoveryGuess(code))
	}
	return codes, digests
}

// lookAlikes maps the digits that base32 lacks to the letters that they were read for.
var lookAlikes = strings.NewReplacer("0", "o", "1", "l", "8", "b")

// RecoveryGuess ignores letter case and separators.
func RecoveryGuess(code secret.Text) user.RecoveryGuess {
	bare := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, typed.Plain(code.Reveal()))
	return id.Digest([]byte(lookAlikes.Replace(bare)))
}
