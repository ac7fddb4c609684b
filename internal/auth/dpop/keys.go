package dpop

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"encoding/base64"
	"errors"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/accesstoken"
)

// Algorithms are those that FAPI 2.0 allows.
var Algorithms = []jose.SignatureAlgorithm{jose.ES256, jose.PS256, jose.EdDSA, newEdDSA}

// newEdDSA is the name that RFC 9864 gives to EdDSA, and that libraries have begun to send. go-jose does not know it.
const newEdDSA = "Ed25519"

type edwardsKey ed25519.PublicKey

func (k edwardsKey) VerifyPayload(payload, signature []byte, alg jose.SignatureAlgorithm) error {
	if alg != jose.EdDSA && alg != newEdDSA || !ed25519.Verify(ed25519.PublicKey(k), payload, signature) {
		return jose.ErrCryptoFailure
	}
	return nil
}

// Verify returns the payload, if a key that has passed ThumbprintOf has signed it.
func Verify(signed *jose.JSONWebSignature, key jose.JSONWebKey) ([]byte, error) {
	if public, is := key.Key.(ed25519.PublicKey); is {
		return signed.Verify(edwardsKey(public))
	}
	return signed.Verify(key.Key)
}

var errKeyKind = errors.New("the key must be a public one: P-256, Ed25519, or RSA of 2048 to 4096 bits")

// ThumbprintOf refuses a key that is weak, or so large that checking its signatures would be a way to load the service.
func ThumbprintOf(key jose.JSONWebKey) (accesstoken.Thumbprint, error) {
	var fits bool
	switch public := key.Key.(type) {
	case *ecdsa.PublicKey:
		fits = public.Curve == elliptic.P256()
	case *rsa.PublicKey:
		fits = 2048 <= public.N.BitLen() && public.N.BitLen() <= 4096
	case ed25519.PublicKey:
		fits = true
	}
	if !fits {
		return "", errKeyKind
	}
	sum, err := key.Thumbprint(crypto.SHA256)
	return accesstoken.Thumbprint(base64.RawURLEncoding.EncodeToString(sum)), err
}
