// Package dpop checks that a request comes from the holder of a key, as RFC 9449 says.
// The service and the public gateway package both check with it, so it stays free of heavy imports.
package dpop

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
)

// Scheme names a bound token in the Authorization header and in the answer that gives one. It also names the header of a proof.
const Scheme = "DPoP"

// Life is how far the time of a proof may be from the checker's clock, either way.
const Life = time.Minute

// Checker takes each proof once. It is safe for concurrent use.
type Checker struct {
	nonces nonces
	now    func() time.Time
	spent  spent
	early  early
}

// NewChecker returns a Checker. Those with the same secret take each other's nonces.
func NewChecker(secret []byte, now func() time.Time) *Checker {
	return &Checker{nonces: secret, now: now, early: early{spans: map[accesstoken.Thumbprint]span{}}}
}

// TokenOf returns the token of the Authorization header, if its scheme is Bearer or DPoP.
func TokenOf(h http.Header) string {
	scheme, token, _ := strings.Cut(h.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") && !strings.EqualFold(scheme, Scheme) {
		return ""
	}
	return strings.TrimSpace(token)
}

// SchemeOf returns the one in which a refusal of this request should speak.
func SchemeOf(h http.Header) string {
	if scheme, _, _ := strings.Cut(h.Get("Authorization"), " "); strings.EqualFold(scheme, Scheme) {
		return Scheme
	}
	return "Bearer"
}

// KeyOf returns the key that a request for tokens has proved, or none if it has no proof. Its error is a Refusal.
func (c *Checker) KeyOf(h http.Header, to Target) (accesstoken.Thumbprint, error) {
	if h.Values(Scheme) == nil {
		return "", nil
	}
	p, err := readProof(h)
	if err == nil {
		err = c.spend(p, to, false)
	}
	if err != nil {
		return "", err
	}
	return p.key, nil
}

// CheckHolder refuses a request unless it has proved the key that its access token is bound to, if any. Its error is a Refusal.
func (c *Checker) CheckHolder(h http.Header, to Target, boundTo accesstoken.Thumbprint) error {
	switch saysBound := SchemeOf(h) == Scheme; {
	case boundTo == "" && saysBound:
		return Refusal{Kind: WrongScheme, Why: "the token is not bound to a key, so send it as Bearer"}
	case boundTo == "":
		return nil
	case h.Values(Scheme) == nil:
		return Refusal{Kind: WithoutKey, Why: "the token is bound to a key, so it needs a DPoP header"}
	}
	p, err := readProof(h)
	switch hash := sha256.Sum256([]byte(TokenOf(h))); {
	case err != nil:
		return err
	case p.key != boundTo:
		return Refusal{Kind: WithoutKey, Why: "the token is bound to another key"}
	case SchemeOf(h) != Scheme:
		return Refusal{Kind: WrongScheme, Why: "the token is bound to a key, so send it as DPoP"}
	case p.TokenHash != base64.RawURLEncoding.EncodeToString(hash[:]):
		return invalid("ath must be the hash of the access token")
	}
	return c.spend(p, to, true)
}

// spend gives a proof exactly one time. If a nonce and iat could both count, a fast clock's proof would work again an hour later.
func (c *Checker) spend(p proof, to Target, withToken bool) error {
	if err := to.check(p); err != nil {
		return err
	}
	now := c.now()
	madeAt, others := c.nonces.read(p.Nonce)
	if p.Nonce == "" {
		madeAt = time.Unix(int64(*p.IssuedAt), 0)
	}
	// Only a proof that comes with an access token opens anything. What any other can get is bound to its key.
	cameEarly := p.Nonce == "" && withToken && c.early.covers(p.key, madeAt, now)
	if cameEarly || now.Sub(madeAt).Abs() >= Life {
		nonce := strings.Join(append([]string{c.nonces.at(now)}, others...), "~")
		return Refusal{Kind: NeedsNonce, Why: "sign again, with the nonce in the DPoP-Nonce header", nonce: nonce}
	}
	if !c.spent.add(string(p.key)+p.ID, now) {
		return Refusal{Kind: Replayed, Why: "it has been used before"}
	}
	return nil
}
