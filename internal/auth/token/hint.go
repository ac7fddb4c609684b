package token

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/id"
)

// Hint is what an ID token says, when an app sends it back.
type Hint struct {
	App  string
	User id.User
	// Device is the family of the browser that signed in to the app. An ID token of format 3 names only the app's own.
	Device id.Family
}

// An app may keep an ID token long after its signing key is gone. So the token's jti vouches for it too: it holds some random text,
// the browser's family, and a keyed hash of those and of whose token it is.
const saltSize, vouchedSize, sumSize = 14, saltSize + len(id.Family{}), 16

func (a *Authority) newHintID(claims appClaims, device id.Family) string {
	vouched := append([]byte(rand.Text()[:saltSize]), device[:]...)
	return base64.RawURLEncoding.EncodeToString(slices.Concat(vouched, hintSum(a.keys.Current(), vouched, claims)))
}

func hintSum(keys *keyring.Generation, vouched []byte, c appClaims) []byte {
	return keys.Fingerprints.Sum([]byte("id-token"), vouched, []byte(c.Subject), []byte(c.Audience[0]), c.Family[:])[:sumSize]
}

func (a *Authority) vouchedDevice(claims appClaims) (_ id.Family, vouched bool) {
	jti, _ := base64.RawURLEncoding.DecodeString(claims.ID) // damaged text has no right hash
	for _, keys := range a.keys.Accepted() {
		if len(jti) > vouchedSize && hmac.Equal(jti[vouchedSize:], hintSum(keys, jti[:vouchedSize], claims)) {
			return id.Family(jti[saltSize:vouchedSize]), true
		}
	}
	return claims.Family, false
}

var errRetired = errors.New("the key is no longer published")

// ReadHint takes an ID token of any age. Its signature must be right, unless its key has retired and its jti vouches for it.
func (a *Authority) ReadHint(ctx context.Context, text string) (hint Hint, genuine bool) {
	var claims appClaims
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256", "ES256"}), jwt.WithoutClaimsValidation())
	parsed, err := parser.ParseWithClaims(text, &claims, func(t *jwt.Token) (any, error) {
		keys, err := a.keys.PublicKeys(ctx)
		for _, key := range keys {
			if key.KeyID == t.Header["kid"] {
				return key.Key, nil
			}
		}
		return nil, cmp.Or(err, errRetired)
	})
	if len(claims.Audience) != 1 {
		return Hint{}, false
	}
	device, vouched := a.vouchedDevice(claims)
	if err != nil && (!vouched || !errors.Is(err, errRetired)) || parsed.Header["typ"] != idTokenType || claims.Issuer != a.Issuer ||
		hint.User.UnmarshalText([]byte(claims.Subject)) != nil {
		return Hint{}, false
	}
	return Hint{claims.Audience[0], hint.User, device}, true
}
