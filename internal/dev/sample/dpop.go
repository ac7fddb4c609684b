package sample

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// dpopKey is what the app's tokens are bound to (RFC 9449). A copy of its sessions is worth nothing without it.
type dpopKey struct {
	id     string
	signer jose.Signer
}

// loadKey makes a key if there is none. Keep yours with your other secrets, away from the sessions.
func loadKey(keys table[*jose.JSONWebKey]) (dpopKey, error) {
	key, err := keys.get("dpop")
	if err != nil || key == nil { // one that cannot be read is lost too
		key = &jose.JSONWebKey{KeyID: rand.Text()}
		if key.Key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err == nil {
			err = keys.put("dpop", key)
		}
	}
	if err != nil {
		return dpopKey{}, err
	}
	options := &jose.SignerOptions{EmbedJWK: true}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key.Key}, options.WithType("dpop+jwt"))
	return dpopKey{key.KeyID, signer}, err
}

type dpopClaims struct {
	ID        string `json:"jti"`
	Method    string `json:"htm"`
	URL       string `json:"htu"`
	IssuedAt  int64  `json:"iat"`
	TokenHash string `json:"ath,omitempty"`
	Nonce     string `json:"nonce,omitempty"`
}

// sign gives a request a DPoP proof, which works once.
func (k dpopKey) sign(r *http.Request, nonce string) error {
	url, _, _ := strings.Cut(r.URL.String(), "?")
	claims := dpopClaims{ID: rand.Text(), Method: r.Method, URL: url, IssuedAt: time.Now().Unix(), Nonce: nonce}
	if token, found := strings.CutPrefix(r.Header.Get("Authorization"), "DPoP "); found {
		hash := sha256.Sum256([]byte(token))
		claims.TokenHash = base64.RawURLEncoding.EncodeToString(hash[:])
	}
	signed, err := jwt.Signed(k.signer).Claims(claims).Serialize()
	r.Header.Set("DPoP", signed)
	return err
}

// RoundTrip signs a request, and once more if the server wants its nonce, as it does when our clock is wrong.
func (k dpopKey) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := k.send(r.Clone(r.Context()), "")
	if err != nil || answer.StatusCode < http.StatusBadRequest || answer.Header.Get("DPoP-Nonce") == "" {
		return answer, err
	}
	answer.Body.Close()
	again := r.Clone(r.Context())
	if r.GetBody != nil {
		if again.Body, err = r.GetBody(); err != nil {
			return nil, err
		}
	}
	return k.send(again, answer.Header.Get("DPoP-Nonce"))
}

func (k dpopKey) send(r *http.Request, nonce string) (*http.Response, error) {
	if err := k.sign(r, nonce); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(r)
}
