package apitest

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// Signer signs DPoP proofs and client assertions.
type Signer struct {
	Private   crypto.Signer
	Algorithm jose.SignatureAlgorithm
	Now       func() time.Time
	// Base is the URL that a Client's proofs name, if that is not the one which it calls.
	Base string
}

// Edit changes the claims of a JWT before it is signed.
type Edit = func(claims map[string]any)

// Claim sets one claim, or removes it if the value is nil.
func Claim(name string, value any) Edit {
	return func(claims map[string]any) {
		if claims[name] = value; value == nil {
			delete(claims, name)
		}
	}
}

// NewKey returns a P-256 key that goes by the wall clock.
func NewKey() *Signer {
	return &Signer{Private: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), Algorithm: jose.ES256, Now: time.Now}
}

// Public returns the public half.
func (k *Signer) Public() jose.JSONWebKey { return jose.JSONWebKey{Key: k.Private.Public()} }

// Thumbprint returns what a token that is bound to the key has as its jkt.
func (k *Signer) Thumbprint() string {
	return base64.RawURLEncoding.EncodeToString(must(new(k.Public()).Thumbprint(crypto.SHA256)))
}

// Proof returns a DPoP header's value. The access token may be empty.
func (k *Signer) Proof(method, url, accessToken string, edits ...Edit) string {
	claims := map[string]any{"htm": method, "htu": url}
	if hash := sha256.Sum256([]byte(accessToken)); accessToken != "" {
		claims["ath"] = base64.RawURLEncoding.EncodeToString(hash[:])
	}
	return k.Sign((&jose.SignerOptions{EmbedJWK: true}).WithType("dpop+jwt"), claims, edits...)
}

// Assertion returns a client_assertion.
func (k *Signer) Assertion(client, audience string, edits ...Edit) string {
	return k.Sign(nil, map[string]any{"iss": client, "sub": client, "aud": audience, "exp": k.Now().Add(time.Minute).Unix()}, edits...)
}

// Sign adds jti and iat.
func (k *Signer) Sign(options *jose.SignerOptions, claims map[string]any, edits ...Edit) string {
	claims["jti"], claims["iat"] = rand.Text(), k.Now().Unix()
	for _, edit := range edits {
		edit(claims)
	}
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: k.Algorithm, Key: k.Private}, options))
	return must(must(signer.Sign(must(json.Marshal(claims)))).CompactSerialize())
}

// Holding returns the same client with a key, which it proves in each request that is given no DPoP header.
func (c *Client) Holding(key *Signer) *Client {
	holder := *c
	holder.key = key
	return &holder
}

func (c *Client) prove(request *http.Request) {
	token, isBearer := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	if !isBearer || Claims(token).Binding.Key == "" {
		token = ""
	} else {
		request.Header.Set("Authorization", "DPoP "+token)
	}
	if request.Header.Get("DPoP") == "" {
		request.Header.Set("DPoP", c.key.Proof(request.Method, cmp.Or(c.key.Base, c.URL)+request.URL.EscapedPath(), token))
	}
}
