// Package token issues and reads the service's access and refresh tokens.
package token

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Config says who issues tokens, for whom and for how long.
type Config struct {
	Issuer    string
	Audience  string
	AccessTTL time.Duration
}

// machineAudience keeps machine tokens from passing for users', and the reverse.
func (c Config) machineAudience() string { return c.Audience + ":machines" }

// Authority signs and verifies with the keyring.
type Authority struct {
	Config
	keys     *keyring.Keyring
	now      func() time.Time
	users    accesstoken.Verifier
	machines accesstoken.Verifier
	renewed  cache.Cache[id.Family, renewedID]
	signed   *signedTokens
}

// NewAuthority returns an Authority.
func NewAuthority(config Config, keys *keyring.Keyring, now func() time.Time) *Authority {
	a := &Authority{
		Config: config, keys: keys, now: now, signed: newSignedTokens(),
		users:    accesstoken.NewVerifier(config.Issuer, config.Audience, now),
		machines: accesstoken.NewVerifier(config.Issuer, config.machineAudience(), now),
		renewed:  cache.New[id.Family, renewedID](renewedKept, config.AccessTTL/renewedShare),
	}
	a.users.IsOwn, a.machines.IsOwn = a.signed.has, a.signed.has
	return a
}

// Access is a signed access token.
type Access struct {
	Token     secret.Text
	Scope     string
	Bound     bool
	NotBefore time.Time
	ExpiresAt time.Time
}

// Bearer names a user and one of their sessions. An access token may lack the session.
type Bearer struct {
	User    id.User
	Session id.Session
	// ProvedAt and Strong are an access token's auth_time and acr.
	ProvedAt time.Time
	Strong   bool
	// Network is where the request comes from.
	Network events.Network
	// App is empty for a token of the API's own.
	App events.App
	// Key is the one that an access token is bound to, if any. The token is Unproved until the request has shown that key.
	Key      accesstoken.Thumbprint
	Unproved bool
	// Shortcut is the key of the session's device. An access token has it sealed. An app's tokens have none, nor do those of format 3.
	Shortcut       secret.ShortcutKey
	SealedShortcut string
}

// Caller returns what the rules need to know.
func (b Bearer) Caller() user.Caller {
	return user.Caller{Session: b.Session, ProvedAt: b.ProvedAt, Strong: b.Strong, Network: b.Network}
}

// references are the methods' names in RFC 8176. Without attestation, a passkey cannot be said to be in hardware.
var references = map[events.Method][]string{
	events.SMS: {"sms"}, events.PinCode: {"pin"}, events.Password: {"pwd"},
	events.Passkey: {"swk", "user"}, events.TOTP: {"otp"}, events.RecoveryCode: {"otp"},
}

// Machine is what a machine token says of its client.
type Machine struct {
	ClientID string
	SecretID string
	Scope    string
	// Audiences are the operator's own services, if the token is for those.
	Audiences []string
	Key       accesstoken.Thumbprint
}

// IssueUser signs a token that does not outlive its session. now is the time
// of the decision, which is what bounds how long a revocation must be remembered.
// An app's token has a reach, and no sealed shortcut key.
func (a *Authority) IssueUser(u *user.User, session user.Session, shortcut []byte, reach clients.Reach, now time.Time) (Access, error) {
	claims := claimsOf(u, session, now)
	claims.Shortcut = shortcut
	if claims.Scope, claims.Binding.Key = reach.Scope, session.Key; session.App == "" {
		reach.Audiences = []string{a.Audience}
	}
	life := min(a.AccessTTL, cmp.Or(reach.Life, a.AccessTTL), session.ExpiresAt.Sub(now))
	return a.sign(claims, u.Profile().ID.String(), a.AudiencesOf(reach), now, life)
}

// AudiencesOf returns the aud of a token. One whose reach names none is for the issuer alone.
func (a *Authority) AudiencesOf(reach clients.Reach) []string {
	if len(reach.Audiences) == 0 {
		return []string{a.Issuer}
	}
	return reach.Audiences
}

func claimsOf(u *user.User, session user.Session, now time.Time) accesstoken.Claims {
	claims := claimsOfEvidence(session.Latest())
	claims.ClientID, claims.Ext = string(cmp.Or(session.App, events.OwnApp)), json.RawMessage(u.Profile().Claims)
	claims.SessionID, claims.FamilyID = session.ID.String(), id.FamilyOf(session.ID).String()
	claims.Probation = u.ProbationOf(session, now) != nil
	return claims
}

func claimsOfEvidence(evidence user.Evidence) accesstoken.Claims {
	claims := accesstoken.Claims{AuthTime: evidence.Assurance.At.Unix(), Level: accesstoken.AAL1}
	for _, method := range evidence.Proved {
		claims.Methods = append(claims.Methods, references[method]...)
	}
	if evidence.Assurance.Strong != "" {
		claims.Level, claims.Methods = accesstoken.AAL2, append(claims.Methods, "mfa")
	}
	claims.Methods = slices.Compact(slices.Sorted(slices.Values(claims.Methods)))
	return claims
}

// ErrOwnAudience means that a client asks for a token that would pass for a user's, or open this service.
var ErrOwnAudience = errors.New("the audience is this service's own")

// IssueMachine signs a client's token.
func (a *Authority) IssueMachine(m Machine) (Access, error) {
	claims := accesstoken.Claims{ClientID: m.ClientID, SecretID: m.SecretID, Scope: m.Scope, Binding: accesstoken.Binding{Key: m.Key}}
	if slices.Contains(m.Audiences, a.Audience) || slices.Contains(m.Audiences, a.machineAudience()) {
		return Access{}, ErrOwnAudience
	}
	if m.Audiences == nil {
		m.Audiences = []string{a.machineAudience()}
	}
	return a.sign(claims, m.ClientID, m.Audiences, a.now(), accesstoken.MaxLifetime)
}

func (a *Authority) sign(claims accesstoken.Claims, subject string, audiences []string, now time.Time, ttl time.Duration) (Access, error) {
	claims.RegisteredClaims = a.registered(subject, audiences, now, ttl)
	return a.signWhole(accesstoken.Type, &claims, &claims)
}

func (a *Authority) registered(subject string, audiences []string, now time.Time, ttl time.Duration) jwt.RegisteredClaims {
	from := jwt.NewNumericDate(now)
	return jwt.RegisteredClaims{
		Issuer: a.Issuer, Subject: subject, Audience: audiences, ID: rand.Text(),
		IssuedAt: from, NotBefore: from, ExpiresAt: jwt.NewNumericDate(now.Add(ttl)),
	}
}

// signWhole takes all of a token's claims, and those of them that every token has.
func (a *Authority) signWhole(kind string, whole jwt.Claims, claims *accesstoken.Claims) (Access, error) {
	key, unsigned := a.keys.Signer(), jwt.NewWithClaims(deterministicES256{jwt.SigningMethodES256}, whole)
	if key.Private == nil {
		return Access{}, fmt.Errorf("%w: no signing key: %w", fault.Unavailable, keyring.ErrWrongMasterKey)
	}
	unsigned.Header["typ"], unsigned.Header["kid"] = kind, key.ID
	signed, err := unsigned.SignedString(key.Private)
	if err != nil {
		return Access{}, err
	}
	a.signed.add(signed)
	return Access{
		Token: secret.Text(signed), Scope: claims.Scope, Bound: claims.Binding.Key != "",
		NotBefore: claims.NotBefore.UTC(), ExpiresAt: claims.ExpiresAt.UTC(),
	}, nil
}

// VerifyUser reads a user's token, or fails with fault.Unauthorized. It checks no revocation, no key, and not what the token is for.
func (a *Authority) VerifyUser(ctx context.Context, token secret.Text) (Bearer, *accesstoken.Claims, error) {
	var bearer Bearer
	claims, err := a.verify(ctx, a.users.VerifyForAnyAudience, token)
	if err != nil {
		return bearer, nil, err
	}
	// Only an app's may have another audience. A machine's has no session, though its client may be named like a user.
	isApps := claims.ClientID != string(events.OwnApp) && claims.SessionID != ""
	if !isApps && !slices.Contains(claims.Audience, a.Audience) || bearer.User.UnmarshalText([]byte(claims.Subject)) != nil ||
		claims.SessionID != "" && bearer.Session.UnmarshalText([]byte(claims.SessionID)) != nil {
		return Bearer{}, nil, fault.Unauthorized
	}
	bearer.ProvedAt, bearer.Strong = time.Unix(claims.AuthTime, 0), claims.Level == accesstoken.AAL2
	bearer.Key, bearer.Unproved = claims.Binding.Key, claims.Binding.Key != ""
	bearer.SealedShortcut, claims.Shortcut = string(claims.Shortcut), nil // so that introspection does not repeat it
	if isApps {
		bearer.App = events.App(claims.ClientID)
	}
	return bearer, claims, nil
}

// VerifyMachine reads a client's token, or fails with fault.Unauthorized.
func (a *Authority) VerifyMachine(ctx context.Context, token secret.Text) (Machine, error) {
	claims, err := a.verify(ctx, a.machines.Verify, token)
	if err != nil {
		return Machine{}, err
	}
	return Machine{ClientID: claims.ClientID, SecretID: claims.SecretID, Scope: claims.Scope, Key: claims.Binding.Key}, nil
}

func (a *Authority) verify(
	ctx context.Context, check func(string, accesstoken.Keys) (*accesstoken.Claims, error), token secret.Text,
) (*accesstoken.Claims, error) {
	claims, err := check(token.Reveal(), a.publicKey)
	if errors.Is(err, accesstoken.ErrUnknownKey) && a.keys.ReloadSoon(ctx) {
		claims, err = check(token.Reveal(), a.publicKey)
	}
	if err != nil {
		return nil, fault.Unauthorized
	}
	return claims, nil
}

func (a *Authority) publicKey(kid string) *ecdsa.PublicKey {
	for _, key := range a.keys.Published() {
		if key.ID == kid {
			return &key.Private.PublicKey
		}
	}
	return nil
}
