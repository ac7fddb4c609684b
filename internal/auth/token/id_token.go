package token

import (
	"context"
	"crypto"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const (
	idTokenType, logoutTokenType = "JWT", "logout+jwt"
	logoutEvent                  = "http://schemas.openid.net/event/backchannel-logout"
	logoutTokenLife              = 2 * time.Minute
)

// appClaims are those of an ID token or a logout token.
type appClaims struct {
	jwt.RegisteredClaims
	// Profile is empty unless the app is registered for it, since an ID token travels in URLs.
	Profile
	// Family is the sid, which must stay the same over refreshes.
	Family    id.Family           `json:"sid,omitzero"`
	Nonce     string              `json:"nonce,omitempty"`
	AuthTime  int64               `json:"auth_time,omitempty"`
	Methods   []string            `json:"amr,omitempty"`
	Level     string              `json:"acr,omitempty"`
	Probation bool                `json:"probation,omitempty"`
	Ext       json.RawMessage     `json:"ext,omitempty"`
	Events    map[string]struct{} `json:"events,omitempty"`
}

// IssueID signs the ID token that goes with an app's first access token.
func (a *Authority) IssueID(
	ctx context.Context, app clients.Client, u *user.User, session user.Session, with Access, nonce string,
) (secret.Text, error) {
	claims := idClaimsOf(app, u, session, with)
	claims.Nonce = nonce
	return a.signFor(ctx, app, idTokenType, with.ExpiresAt, claims)
}

// An RSA signature costs several times the rest of a refresh. So a renewed ID token outlives its access token by this share of
// a token's life, and serves again for the refreshes within that time.
const renewedShare, renewedKept = 15, 10_000

type renewedID struct {
	claims    appClaims
	alg, kid  string
	expiresAt time.Time
	token     secret.Text
}

// RenewID returns the ID token that goes with a refresh. It says what is true now, and does not expire before the access token.
func (a *Authority) RenewID(
	ctx context.Context, app clients.Client, u *user.User, session user.Session, with Access,
) (_ secret.Text, err error) {
	claims, kid := idClaimsOf(app, u, session, with), a.keys.Signer().ID
	last, _ := a.renewed.Get(claims.Family)
	if !last.expiresAt.Before(with.ExpiresAt) && last.kid == kid && last.alg == app.Algorithm() && reflect.DeepEqual(last.claims, claims) {
		return last.token, nil
	}
	spare := min(with.ExpiresAt.Sub(with.NotBefore)/renewedShare, session.ExpiresAt.Sub(with.ExpiresAt))
	next := renewedID{claims: claims, alg: app.Algorithm(), kid: kid, expiresAt: with.ExpiresAt.Add(spare)}
	if next.token, err = a.signFor(ctx, app, idTokenType, next.expiresAt, claims); err == nil {
		a.renewed.Set(claims.Family, next)
	}
	return next.token, err
}

func idClaimsOf(app clients.Client, u *user.User, session user.Session, with Access) appClaims {
	c := claimsOf(u, session, with.NotBefore)
	claims := appClaims{
		Family:   id.FamilyOf(session.ID),
		AuthTime: c.AuthTime, Methods: c.Methods, Level: c.Level, Probation: c.Probation, Ext: c.Ext,
	}
	claims.Subject, claims.Audience = u.Profile().ID.String(), jwt.ClaimStrings{app.ID}
	claims.ID = session.DeviceFamily().String() + "." // so that a hint finds the browser even after the app's own family has ended
	ungranted := func(s clients.Scope) bool { return !clients.HasScope(with.Scope, s) }
	if shown := slices.DeleteFunc(slices.Clone(app.IDTokenClaims), ungranted); len(shown) > 0 {
		claims.Profile = ProfileOf(u.ProfileFor(session.ID, with.NotBefore), clients.FormatScopes(shown))
	}
	return claims
}

// IssueLogout signs what tells an app that one of its sessions has ended.
func (a *Authority) IssueLogout(ctx context.Context, app clients.Client, userID id.User, family id.Family) (secret.Text, error) {
	claims := appClaims{Family: family, Events: map[string]struct{}{logoutEvent: {}}}
	claims.Subject, claims.Audience = userID.String(), jwt.ClaimStrings{app.ID}
	return a.signFor(ctx, app, logoutTokenType, a.now().Add(logoutTokenLife), claims)
}

func (a *Authority) signFor(ctx context.Context, app clients.Client, kind string, until time.Time, claims appClaims) (secret.Text, error) {
	claims.Issuer, claims.ID = a.Issuer, claims.ID+rand.Text()
	claims.IssuedAt, claims.ExpiresAt = jwt.NewNumericDate(a.now()), jwt.NewNumericDate(until)
	signed, err := a.signAs(ctx, app.Algorithm(), kind, claims)
	return secret.Text(signed), err
}

// signAs uses RS256 unless the algorithm is ES256.
func (a *Authority) signAs(ctx context.Context, algorithm, kind string, claims jwt.Claims) (string, error) {
	key := a.keys.Signer()
	if key.Private == nil {
		return "", fmt.Errorf("%w: no signing key: %w", fault.Unavailable, keyring.ErrWrongMasterKey)
	}
	method, kid, private := jwt.SigningMethod(jwt.SigningMethodES256), key.ID, crypto.Signer(key.Private)
	if algorithm != method.Alg() {
		twin, err := a.keys.RSATwin(ctx, key)
		if err != nil {
			return "", err
		}
		method, kid, private = jwt.SigningMethodRS256, twin.ID, twin.Private
	}
	unsigned := jwt.NewWithClaims(method, claims)
	unsigned.Header["typ"], unsigned.Header["kid"] = kind, kid
	return unsigned.SignedString(private)
}
