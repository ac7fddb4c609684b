package clients

import (
	"crypto/hmac"
	"errors"
	"slices"
)

var errOldSecret = errors.New("that secret has been replaced, perhaps because it leaked, so it cannot come back: give a new one")

// PastSecrets keeps a file from undoing the rotation of a client's or a webhook's secret.
type PastSecrets struct {
	// Older are those before the previous one, the latest first.
	Older [][]byte `json:"older,omitempty"`
	// MayGoBack says that an operator has chosen the present one, and so may change their mind while the previous one works.
	MayGoBack bool `json:"mayGoBack,omitzero"`
}

// Admit notes that a secret is about to replace the present one, or refuses it.
func (p *PastSecrets) Admit(next []byte, isChosen bool, previous []byte, previousWorks bool) error {
	const remembered = 50
	past, isNext := p.Older, func(one []byte) bool { return hmac.Equal(one, next) }
	if previous != nil {
		past = slices.Concat([][]byte{previous}, past[:min(len(past), remembered-1)])
	}
	if goesBack := p.MayGoBack && previousWorks && isNext(previous); !goesBack && slices.ContainsFunc(past, isNext) {
		return errOldSecret
	}
	*p = PastSecrets{past, isChosen}
	return nil
}
