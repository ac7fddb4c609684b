package token

import (
	"context"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/platform/id"
)

// Hint is what an ID token says, when an app sends it back.
type Hint struct {
	App  string
	User id.User
	// Device is the family of the browser that signed in to the app. An ID token of format 3 names only the app's own.
	Device id.Family
	// MayBeForged says that its key has been deleted, perhaps after a leak. It then proves no more than that its sender knows Device.
	MayBeForged bool
}

// ReadHint takes an ID token of any age, even if its key has retired.
func (a *Authority) ReadHint(ctx context.Context, text string) (hint Hint, genuine bool, unchecked error) {
	var claims appClaims
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256", "ES256"}), jwt.WithoutClaimsValidation())
	parsed, err := parser.ParseWithClaims(text, &claims, func(t *jwt.Token) (key any, _ error) {
		kid, _ := t.Header["kid"].(string)
		key, hint.MayBeForged, unchecked = a.keys.PublicKeyOfAnyAge(ctx, kid)
		return key, unchecked
	})
	if err != nil || parsed.Header["typ"] != idTokenType || claims.Issuer != a.Issuer || len(claims.Audience) != 1 ||
		hint.User.UnmarshalText([]byte(claims.Subject)) != nil {
		return Hint{}, false, unchecked
	}
	if device, _, _ := strings.Cut(claims.ID, "."); hint.Device.UnmarshalText([]byte(device)) != nil {
		hint.Device = claims.Family
	}
	hint.App = claims.Audience[0]
	return hint, true, nil
}
