// Package accesstoken says what a valid access token is. The service and the
// public gateway package both verify with it, so it stays free of heavy imports.
package accesstoken

import (
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// Type is the typ header (RFC 9068).
	Type = "at+jwt"
	// ApprovalType is that of an approval's token, whose aud is the usual one with ForApprovals after it.
	ApprovalType = "approval+jwt"
	// ForApprovals keeps a verifier that ignores the typ from taking an approval for a session.
	ForApprovals = ":approvals"
	// AAL1 is the acr of one factor.
	AAL1 = "aal1"
	// AAL2 is that of two.
	AAL2 = "aal2"
	// MaxLifetime is the longest that any token lives.
	MaxLifetime = 15 * time.Minute
	// MaxRemembered is how long a revocation or a retired key matters: a
	// token's life, and a minute for a verifier whose clock is behind.
	MaxRemembered = MaxLifetime + time.Minute

	// issuerClockLead is how far the signing replica's clock may be ahead of ours.
	issuerClockLead = 5 * time.Second
)

var (
	errType     = errors.New("the token's typ is not")
	errIssuer   = errors.New("the token is from another issuer")
	errAudience = errors.New("the token is for another audience")
	errSubject  = errors.New("the token has no subject")
	// ErrUnknownKey means that no published key has the token's kid.
	ErrUnknownKey = errors.New("the token's key is not published")
)

// Claims are those of a user's token or of a machine's. None is personal data, unless the operator puts some into Ext.
type Claims struct {
	jwt.RegisteredClaims
	ClientID  string          `json:"client_id"`
	SessionID string          `json:"sid,omitempty"`
	FamilyID  string          `json:"fid,omitempty"`
	AuthTime  int64           `json:"auth_time,omitempty"`
	Methods   []string        `json:"amr,omitempty"`
	Level     string          `json:"acr,omitempty"`
	Probation bool            `json:"probation,omitempty"`
	Scope     string          `json:"scope,omitempty"`
	SecretID  string          `json:"secret_id,omitempty"`
	Ext       json.RawMessage `json:"ext,omitempty"`
	Binding   Binding         `json:"cnf,omitzero"`
	// Shortcut is the key with which the issuer checks a PIN that comes with this token, sealed under a key that is soon deleted.
	Shortcut []byte `json:"shortcut,omitempty"`
}

// Binding names the key without which a token opens nothing (RFC 9449).
type Binding struct {
	Key Thumbprint `json:"jkt"`
}

// Thumbprint is the hash of a public key (RFC 7638).
type Thumbprint string

// Verifier checks tokens for one audience.
type Verifier struct {
	issuer, audience string
	now              func() time.Time
	parser           *jwt.Parser
	// IsOwn, if set, is true only of a token that the verifier's owner has signed. All else about such a token is still checked.
	IsOwn func(token string) bool
}

// NewVerifier returns a Verifier that takes ES256 only.
func NewVerifier(issuer, audience string, now func() time.Time) Verifier {
	return Verifier{issuer: issuer, audience: audience, now: now, parser: jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodES256.Alg()}), jwt.WithStrictDecoding(),
		jwt.WithoutClaimsValidation(), // see checkClaims
	)}
}

// Keys returns nil for a kid that it does not know.
type Keys func(kid string) *ecdsa.PublicKey

// Verify returns the claims of a valid token.
func (v Verifier) Verify(token string, key Keys) (*Claims, error) {
	claims, err := v.VerifyForAnyAudience(token, key)
	if err == nil && !slices.Contains(claims.Audience, v.audience) {
		return nil, errAudience
	}
	return claims, err
}

// VerifyForAnyAudience is for the issuer, who must know its own tokens whoever they are for.
func (v Verifier) VerifyForAnyAudience(token string, key Keys) (*Claims, error) {
	var claims Claims
	if err := v.read(token, Type, key, &claims, &claims); err != nil {
		return nil, err
	}
	return &claims, nil
}

// VerifyApproval fills in the claims of an approval's token, of which common is the part that every token has.
func (v Verifier) VerifyApproval(token string, key Keys, whole jwt.Claims, common *Claims) error {
	err := v.read(token, ApprovalType, key, whole, common)
	if err == nil && !slices.Contains(common.Audience, v.audience+ForApprovals) {
		return errAudience
	}
	return err
}

func (v Verifier) read(token, kind string, key Keys, whole jwt.Claims, common *Claims) error {
	err := v.parse(token, whole, func(t *jwt.Token) (any, error) {
		if t.Header["typ"] != kind {
			return nil, fmt.Errorf("%w %s", errType, kind)
		}
		kid, _ := t.Header["kid"].(string)
		if public := key(kid); public != nil {
			return public, nil
		}
		return nil, ErrUnknownKey
	})
	if err != nil {
		return err
	}
	return v.checkClaims(common)
}

func (v Verifier) parse(token string, claims jwt.Claims, key jwt.Keyfunc) error {
	if v.IsOwn == nil || !v.IsOwn(token) {
		_, err := v.parser.ParseWithClaims(token, claims, key)
		return err
	}
	parsed, _, err := v.parser.ParseUnverified(token, claims)
	if err == nil {
		_, err = key(parsed) // it may have been withdrawn since
	}
	return err
}

// checkClaims gives leeway to nbf alone, which the library's validator cannot.
func (v Verifier) checkClaims(claims *Claims) error {
	switch now := v.now(); {
	case claims.Issuer != v.issuer:
		return errIssuer
	case claims.Subject == "":
		return errSubject
	case claims.ExpiresAt == nil || !now.Before(claims.ExpiresAt.Time):
		return jwt.ErrTokenExpired
	case claims.NotBefore != nil && now.Add(issuerClockLead).Before(claims.NotBefore.Time):
		return jwt.ErrTokenNotValidYet
	}
	return nil
}
