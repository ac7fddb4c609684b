package accesstoken

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestOnlyTheSignatureOfAnOwnTokenGoesUnchecked(t *testing.T) {
	now := time.Now()
	signer, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	another, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	unsigned := jwt.NewWithClaims(jwt.SigningMethodES256, Claims{RegisteredClaims: jwt.RegisteredClaims{
		Issuer: "us", Subject: "her", Audience: []string{"pin"},
		NotBefore: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(time.Minute)),
	}})
	unsigned.Header["typ"] = Type
	token, _ := unsigned.SignedString(signer)
	passes := func(isOwn bool, key *ecdsa.PublicKey, later time.Duration) bool {
		v := NewVerifier("us", "pin", func() time.Time { return now.Add(later) })
		v.IsOwn = func(string) bool { return isOwn }
		_, err := v.Verify(token, func(string) *ecdsa.PublicKey { return key })
		return err == nil
	}
	got := []bool{
		passes(true, &another.PublicKey, 0), passes(false, &another.PublicKey, 0),
		passes(true, nil, 0), passes(true, &signer.PublicKey, time.Hour),
	}
	if !slices.Equal(got, []bool{true, false, false, false}) {
		t.Error("own, not own, its key withdrawn, expired:", got)
	}
}
