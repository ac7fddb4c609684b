package onetime

import (
	"cmp"
	"encoding/base32"
	"errors"
	"fmt"
	"strings"

	"github.com/pquerna/otp"

	"pin.internal/identity/internal/events"
)

const (
	minKeySize, maxKeySize = 10, 128
	minDigits, maxDigits   = 6, 8
	maxPeriod              = 300 // seconds
)

var (
	algorithms = map[events.TOTPAlgorithm]otp.Algorithm{
		events.SHA1: otp.AlgorithmSHA1, events.SHA256: otp.AlgorithmSHA256, events.SHA512: otp.AlgorithmSHA512,
	}
	keyEncoding  = base32.StdEncoding.WithPadding(base32.NoPadding)
	noSeparators = strings.NewReplacer(" ", "", "-", "", "=", "")
)

func withDefaults(app events.Authenticator) events.Authenticator {
	app.Algorithm, app.Digits, app.Period = cmp.Or(app.Algorithm, events.SHA1), cmp.Or(app.Digits, 6), cmp.Or(app.Period, 30)
	return app
}

// SecretOf writes a key as events.Authenticator holds it.
func SecretOf(key []byte) string { return keyEncoding.EncodeToString(key) }

// Adopt returns an app that was set up elsewhere in the form that is stored, or why it cannot work here. The error never holds the secret.
func Adopt(app events.Authenticator) (events.Authenticator, error) {
	app.Secret = strings.ToUpper(noSeparators.Replace(app.Secret))
	app.Algorithm = events.TOTPAlgorithm(strings.ToUpper(noSeparators.Replace(string(app.Algorithm))))
	settings := withDefaults(app)
	_, known := algorithms[settings.Algorithm]
	switch key, err := keyEncoding.DecodeString(app.Secret); {
	// The decoder drops a last group of an impossible length, which means that the secret was cut.
	case err != nil || keyEncoding.EncodedLen(len(key)) != len(app.Secret):
		return app, errors.New("the secret is not base32")
	case len(key) < minKeySize || len(key) > maxKeySize:
		return app, fmt.Errorf("the secret has %d bytes, outside the limits of %d to %d", len(key), minKeySize, maxKeySize)
	case !known:
		return app, errors.New("the algorithm is not SHA1, SHA256 or SHA512")
	case settings.Digits < minDigits || settings.Digits > maxDigits:
		return app, fmt.Errorf("a code has %d digits, outside the limits of %d to %d", app.Digits, minDigits, maxDigits)
	case settings.Period < 1 || settings.Period > maxPeriod:
		return app, fmt.Errorf("the period is %d seconds, outside the limits of 1 to %d", app.Period, maxPeriod)
	}
	return app, nil
}
