package accesstoken

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/base64"
	"errors"
	"slices"
)

const (
	uncompressedPoint = 4
	coordinateSize    = 32
)

// KeySet is a JWKS document (RFC 7517).
type KeySet struct {
	Keys []JWK `json:"keys"`
}

// JWK is a public ES256 key.
type JWK struct {
	ID        string `json:"kid"`
	Type      string `json:"kty"`
	Curve     string `json:"crv"`
	Algorithm string `json:"alg"`
	Use       string `json:"use"`
	X         string `json:"x"`
	Y         string `json:"y"`
}

// NewJWK describes a key.
func NewJWK(kid string, key *ecdsa.PublicKey) (JWK, error) {
	point, err := key.Bytes()
	if err != nil {
		return JWK{}, err
	}
	encode := base64.RawURLEncoding.EncodeToString
	return JWK{kid, "EC", "P-256", "ES256", "sig", encode(point[1 : 1+coordinateSize]), encode(point[1+coordinateSize:])}, nil
}

// PublicKey reads the key back.
func (k JWK) PublicKey() (*ecdsa.PublicKey, error) {
	x, xErr := base64.RawURLEncoding.DecodeString(k.X)
	y, yErr := base64.RawURLEncoding.DecodeString(k.Y)
	if err := errors.Join(xErr, yErr); err != nil {
		return nil, err
	}
	return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{uncompressedPoint}, x, y))
}
