package token

import (
	"crypto"
	"crypto/sha256"
	"encoding/asn1"
	"math/big"

	"github.com/golang-jwt/jwt/v5"
)

// deterministicES256 signs as RFC 6979 says, which is quicker than with a random nonce. Each token has a random id anyway.
type deterministicES256 struct{ *jwt.SigningMethodECDSA }

func (deterministicES256) Sign(text string, key any) ([]byte, error) {
	digest := sha256.Sum256([]byte(text))
	encoded, err := key.(crypto.Signer).Sign(nil, digest[:], crypto.SHA256)
	if err != nil {
		return nil, err
	}
	var parts struct{ R, S *big.Int }
	if _, err := asn1.Unmarshal(encoded, &parts); err != nil {
		return nil, err
	}
	return append(parts.R.FillBytes(make([]byte, 32, 64)), parts.S.FillBytes(make([]byte, 32))...), nil
}
