// Package accesstoken says what a valid access token is. The service and the
// public gateway package both verify with it, so it stays free of heavy imports.
package accesstoken

import (
	"crypto/ecdsa"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// Type is the typ header (RFC 9068).
	Type = "at+jwt"
	// MaxLifetime is the longest that any token lives.
	MaxLifetime = 15 * time.Minute
	// MaxRemembered is how long a revocation or a retired key matters: a
	// token's life, and a minute for a verifier whose clock is behind.
	MaxRemembered = MaxLifetime + time.Minute

	// issuerClockLead is how far the signing replica's clock may be ahead of ours.
	issuerClockLead = 5 * time.Second
)

var (
	errType    = errors.New("the token's typ is not " + Type)
	errSubject = errors.New("the token has no subject")
	// ErrUnknownKey means that no published key has the token's kid.
	ErrUnknownKey = errors.New("the token's key is not published")
)

// Claims are those of a user's token or of a machine's. None is personal data.
type Claims struct {
	jwt.RegisteredClaims
	ClientID  string `json:"client_id"`
	SessionID string `json:"sid,omitempty"`
	FamilyID  string `json:"fid,omitempty"`
	AuthTime  int64  `json:"auth_time,omitempty"`
	Scope     string `json:"scope,omitempty"`
	SecretID  string `json:"secret_id,omitempty"`
}

// Verifier checks tokens for one audience.
type Verifier struct {
	parser *jwt.Parser
	now    func() time.Time
}

// NewVerifier returns a Verifier that takes ES256 only.
func NewVerifier(issuer, audience string, now func() time.Time) Verifier {
	return Verifier{now: now, parser: jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodES256.Alg()}), jwt.WithStrictDecoding(),
		jwt.WithIssuer(issuer), jwt.WithAudience(audience),
		jwt.WithExpirationRequired(), jwt.WithTimeFunc(now), jwt.WithLeeway(issuerClockLead),
	)}
}

// Verify returns the claims of a valid token. key returns nil for a kid that it does not know.
func (v Verifier) Verify(token string, key func(kid string) *ecdsa.PublicKey) (*Claims, error) {
	var claims Claims
	_, err := v.parser.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) {
		if t.Header["typ"] != Type {
			return nil, errType
		}
		kid, _ := t.Header["kid"].(string)
		if public := key(kid); public != nil {
			return public, nil
		}
		return nil, ErrUnknownKey
	})
	switch {
	case err != nil:
		return nil, err
	case !v.now().Before(claims.ExpiresAt.Time): // the leeway is for nbf alone
		return nil, jwt.ErrTokenExpired
	case claims.Subject == "":
		return nil, errSubject
	}
	return &claims, nil
}
