package ledger

import (
	"crypto/x509"
	"encoding/pem"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger/casefile"
)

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
			text = append(text, casefile.WithdrawnLine+"\n"...)
		}
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})...)
	}
	return text, nil
}
