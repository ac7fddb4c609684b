package clients_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func TestAFileOfKeysGivesThoseForSigningOrItsFault(t *testing.T) {
	key := NewKey()
	text := func(jwk jose.JSONWebKey) string {
		encoded, err := json.Marshal(jwk)
		NoError(t, err)
		return string(encoded)
	}
	public, private := text(key.Public()), text(jose.JSONWebKey{Key: key.Private})
	forEncryption := text(jose.JSONWebKey{Key: NewKey().Private.Public(), Use: "enc"})
	set := func(keys ...string) string { return `{"keys": [` + strings.Join(keys, ",") + `]}` }
	for file, want := range map[string]string{
		set(public): key.Thumbprint(), public: key.Thumbprint(), set(forEncryption, public): "[" + key.Thumbprint() + "]",
		set(public, private): "key 2 is a private", set(`{"kty": "oct", "k": "c2VjcmV0"}`): "key 1 is a private or shared",
		set(`{"kty": "RSA", "n": "AQAB", "e": "AQAB"}`): "2048",
		set(`{"kty": "EC"}`):                            "not a whole JWK", set("null"): "not a whole JWK",
		set(): "there are 0", set(forEncryption): "there are 0", set(strings.Repeat(public+",", 10) + public): "there are 11",
		set(public, `{"kty": "OKP", "use": "enc", "d": "c2VjcmV0"}`): "key 2 is a private",
		"-----BEGIN PUBLIC KEY-----":                                 "PEM", "": "want JSON",
		"{\n\"keys\": [],\n}": "line 3", "[" + public + "]": "of the form",
		set(`{"kty": "OKP", "crv": "X25519", "use": "enc"}`, `{"key_ops": ["encrypt"]}`, public): "[" + key.Thumbprint() + "]",
	} {
		keys, err := clients.ParseKeys([]byte(file))
		if got := fmt.Sprint(keys.Thumbprints(), err); !strings.Contains(got, want) {
			t.Errorf("%.40s: got %s, want %s", file, got, want)
		}
	}
}
