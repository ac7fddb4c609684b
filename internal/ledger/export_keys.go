package ledger

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/x509"
	"encoding/pem"
	"errors"

	"pin.internal/identity/internal/keys/keyring"
)

// withdrawnLine stands before its key, since OpenSSL takes no unknown header inside one.
const withdrawnLine = "The next key was withdrawn in an emergency."

// PublicKey checks case files.
type PublicKey struct {
	*ecdsa.PublicKey
	// Withdrawn says that the key may have leaked.
	Withdrawn bool
}

// PublicKeysPEM returns every key that has signed case files, the current one first.
func (l *Ledger) PublicKeysPEM() (text []byte, _ error) {
	current := l.Keys.Current()
	for i, keys := range append(keyring.Generations{current}, l.Keys.All()...) {
		if i > 0 && keys == current {
			continue
		}
		der, err := x509.MarshalPKIXPublicKey(&keys.Exports.PublicKey)
		if err != nil {
			return nil, err
		}
		if l.Keys.Accepted().Numbered(keys.Number) == nil {
			text = append(text, withdrawnLine+"\n"...)
		}
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})...)
	}
	return text, nil
}

// ParsePublicKeys reads what PublicKeysPEM wrote.
func ParsePublicKeys(text []byte) (keys []PublicKey, _ error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if key, ok := parsed.(*ecdsa.PublicKey); ok {
			keys = append(keys, PublicKey{key, bytes.Contains(text[:len(text)-len(rest)], []byte(withdrawnLine))})
		}
		text = rest
	}
	if keys == nil {
		return nil, errors.New("not a public key in PEM, as `identity ledger key` prints it")
	}
	return keys, nil
}
