package casefile

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
)

// WithdrawnLine stands before its key, since OpenSSL takes no unknown header inside one.
const WithdrawnLine = "The next key was withdrawn in an emergency."

// PublicKey checks case files.
type PublicKey struct {
	*ecdsa.PublicKey
	// Withdrawn says that the key may have leaked.
	Withdrawn bool
}

// ParsePublicKeys reads what PublicKeysPEM wrote.
func ParsePublicKeys(text []byte) (keys []PublicKey, _ error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if key, ok := parsed.(*ecdsa.PublicKey); ok {
			keys = append(keys, PublicKey{key, bytes.Contains(text[:len(text)-len(rest)], []byte(WithdrawnLine))})
		}
		text = rest
	}
	if keys == nil {
		return nil, errors.New("not a public key in PEM, as `identity ledger key` prints it")
	}
	return keys, nil
}
