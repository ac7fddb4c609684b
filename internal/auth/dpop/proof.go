package dpop

import (
	"encoding/json"
	"net/http"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/accesstoken"
)

// maxProofSize fits a proof by the largest RSA key, for a long URL.
const maxProofSize = 8 << 10

// proof is one whose signature holds.
type proof struct {
	ID        string   `json:"jti"`
	Method    string   `json:"htm"`
	URL       string   `json:"htu"`
	IssuedAt  *float64 `json:"iat"`
	TokenHash string   `json:"ath"`
	Nonce     string   `json:"nonce"`

	key accesstoken.Thumbprint
}

func readProof(h http.Header) (p proof, _ error) {
	texts := h.Values(Scheme)
	if len(texts) != 1 || len(texts[0]) > maxProofSize {
		return p, invalid("send one DPoP header, of at most 8 kB")
	}
	signed, err := jose.ParseSignedCompact(texts[0], Algorithms)
	if err != nil {
		return p, invalid("it must be a JWT that is signed with ES256, PS256 or EdDSA, and has only the public key as its jwk")
	}
	header := signed.Signatures[0].Protected
	if header.ExtraHeaders[jose.HeaderType] != "dpop+jwt" || header.JSONWebKey == nil {
		return p, invalid("its header must have the typ dpop+jwt, and a jwk")
	}
	if p.key, err = ThumbprintOf(*header.JSONWebKey); err != nil {
		return p, invalid(err.Error())
	}
	payload, err := Verify(signed, *header.JSONWebKey)
	if err != nil {
		return p, invalid("its signature is wrong")
	}
	if json.Unmarshal(payload, &p) != nil || p.ID == "" || p.IssuedAt == nil {
		return p, invalid("it must have jti, htm and htu as text, and iat as a number")
	}
	return p, nil
}
