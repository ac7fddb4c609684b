package clients

import (
	"crypto/hmac"
	"errors"
	"fmt"
	"slices"
)

var errOldSecret = errors.New("that secret has been replaced, perhaps because it leaked, so it cannot come back: give a new one")

const remembered = 50

// PastSecrets keeps a file from undoing the rotation of a client's or a webhook's secret.
type PastSecrets struct {
	// Older are those before the previous one, the latest first.
	Older [][]byte `json:"older,omitempty"`
	// MayGoBack says that an operator has chosen the present one, and so may change their mind while the previous one works.
	MayGoBack bool `json:"mayGoBack,omitzero"`
}

// Admit notes that a secret is about to replace the present one, or refuses it.
func (p *PastSecrets) Admit(next []byte, isChosen bool, previous []byte, previousWorks bool) error {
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

// noteKeys does for keys what Admit does for secrets. It is called once the present keys have taken the place of those before.
func (v *stored) noteKeys(before Keys) error {
	present := v.Keys.Thumbprints()
	if back := v.Keys.Only(v.PastKeys).Thumbprints(); back != nil {
		return fmt.Errorf("jwks-file: the key %s was removed, perhaps after a leak, so it cannot come back: give a new one", back[0])
	}
	past := append(slices.DeleteFunc(before.Thumbprints(), func(key string) bool { return slices.Contains(present, key) }), v.PastKeys...)
	v.PastKeys = past[:min(len(past), remembered)]
	return nil
}
