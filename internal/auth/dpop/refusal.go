package dpop

import (
	"fmt"
	"net/http"
)

// Kind sorts refusals.
type Kind string

// The kinds. WithoutKey is what a copied token gets: it came with no proof, or with another key's.
const (
	Invalid     Kind = "invalid"
	Replayed    Kind = "replayed"
	NeedsNonce  Kind = "needs_nonce"
	WrongScheme Kind = "wrong_scheme"
	WithoutKey  Kind = "without_key"
)

// Refusal says why a request has not proved its key. Why holds nothing of the caller's.
type Refusal struct {
	Kind  Kind
	Why   string
	nonce string
}

func invalid(why string) error { return Refusal{Kind: Invalid, Why: why} }

func (r Refusal) Error() string { return "DPoP: " + r.Why }

// Code is OAuth's for the refusal.
func (r Refusal) Code() string {
	switch r.Kind {
	case NeedsNonce:
		return "use_dpop_nonce"
	case WrongScheme, WithoutKey:
		return "invalid_token"
	case Invalid, Replayed:
	}
	return "invalid_dpop_proof"
}

// Challenge sets the headers that tell the caller what to send instead.
func (r Refusal) Challenge(answer http.Header) {
	answer.Set("WWW-Authenticate", fmt.Sprintf(`DPoP error=%q, error_description=%q, algs="ES256 PS256 EdDSA"`, r.Code(), r.Why))
	if r.nonce != "" {
		answer.Set("DPoP-Nonce", r.nonce)
	}
}
