package dpop_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/dpop"
	. "pin.internal/identity/test/apitest"
)

const (
	token = "an access token"
	url   = "https://api.test/bank/orders"
)

var orders = dpop.Target{Method: "GET", Bases: []string{"https://other.test", "https://api.test/bank/"}, Path: "/orders?page=2"}

type server struct {
	*dpop.Checker
	now time.Time
	key *Signer
}

func newServer() *server {
	s := &server{now: time.Unix(1_800_000_000, 0), key: NewKey()}
	s.key.Now = func() time.Time { return s.now }
	s.Checker = dpop.NewChecker([]byte("a secret"), s.key.Now)
	return s
}

// check returns the kind of the refusal, if any, and the nonce that it gives.
func (s *server) check(scheme string, proofs ...string) (_ dpop.Kind, nonce string) {
	request, answer := http.Header{"Authorization": {scheme + " " + token}, "Dpop": proofs}, http.Header{}
	refusal, _ := errors.AsType[dpop.Refusal](s.CheckHolder(request, orders, accesstoken.Thumbprint(s.key.Thumbprint())))
	refusal.Challenge(answer)
	return refusal.Kind, answer.Get("DPoP-Nonce")
}

func (s *server) want(t *testing.T, what string, want dpop.Kind, proofs ...string) (nonce string) {
	t.Helper()
	got, nonce := s.check("dpop", proofs...)
	Equal(t, what, got, want)
	return nonce
}

func TestAProofMustNameItsRequestAndItsToken(t *testing.T) {
	s := newServer()
	for want, edits := range map[dpop.Kind]map[string]Edit{
		"": {
			"a query and a fragment": Claim("htu", url+"?other#part"),
			"another spelling":       Claim("htu", "HTTPS://API.test:443/bank/%6Frders"),
			"a fraction of a second": Claim("iat", float64(s.now.Unix())+0.5), "an unknown claim": Claim("more", true),
		},
		dpop.Invalid: {
			"no jti": Claim("jti", nil), "no iat": Claim("iat", nil), "iat as text": Claim("iat", "now"), "no htm": Claim("htm", nil),
			"no htu": Claim("htu", nil), "no ath": Claim("ath", nil), "another token": Claim("ath", strings.Repeat("A", 43)),
			"another method": Claim("htm", "POST"), "another host": Claim("htu", "https://evil.test/bank/orders"),
			"another scheme": Claim("htu", "http://api.test/bank/orders"), "another port": Claim("htu", "https://api.test:80/bank/orders"),
			"no prefix": Claim("htu", "https://api.test/orders"), "a path alone": Claim("htu", "/bank/orders"),
			"a huge one": Claim("more", strings.Repeat("x", 8<<10)),
		},
		dpop.NeedsNonce: {"an endless iat": Claim("iat", 1e300), "a made-up nonce": Claim("nonce", "1800000000.00")},
	} {
		for name, edit := range edits {
			s.want(t, name, want, s.key.Proof("GET", url, token, edit))
		}
	}
}

func TestAProofMustBeWellFormedAndByTheTokensKey(t *testing.T) {
	s := newServer()
	good := func() string { return s.key.Proof("GET", url, token) }
	parts, other := strings.Split(good(), "."), strings.Split(good(), ".")
	signed := func(options *jose.SignerOptions) string {
		return s.key.Sign(options, map[string]any{"htm": "GET", "htu": url})
	}
	s.want(t, "none", dpop.WithoutKey)
	s.want(t, "another key's", dpop.WithoutKey, NewKey().Proof("GET", url, token))
	s.want(t, "two", dpop.Invalid, good(), good())
	s.want(t, "another's signature", dpop.Invalid, parts[0]+"."+parts[1]+"."+other[2])
	got, _ := s.check("Bearer", good())
	Equal(t, "as a bearer token", got, dpop.WrongScheme)

	for name, proof := range map[string]string{
		"empty": "", "no signature": parts[0] + "." + parts[1] + ".",
		"another typ":   signed((&jose.SignerOptions{EmbedJWK: true}).WithType("JWT")),
		"no jwk":        signed(new(jose.SignerOptions).WithType("dpop+jwt")),
		"a private jwk": signed(new(jose.SignerOptions).WithType("dpop+jwt").WithHeader("jwk", jose.JSONWebKey{Key: s.key.Private})),
	} {
		key, err := s.KeyOf(http.Header{"Dpop": {proof}}, orders)
		Equal(t, name+" proves no key", key == "" && err != nil, true)
	}
}

func TestOnlyStrongKeysAndFAPIsAlgorithmsAreTaken(t *testing.T) {
	_, edwards, _ := ed25519.GenerateKey(nil)
	large, _ := rsa.GenerateKey(rand.Reader, 2048)
	small, _ := rsa.GenerateKey(rand.Reader, 1024)
	p384, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	for want, signers := range map[dpop.Kind][]Signer{
		"": {{Private: edwards, Algorithm: jose.EdDSA}, {Private: large, Algorithm: jose.PS256}},
		dpop.Invalid: {
			{Private: large, Algorithm: jose.RS256}, {Private: small, Algorithm: jose.PS256}, {Private: p384, Algorithm: jose.ES384},
		},
	} {
		for _, signer := range signers {
			s := newServer()
			s.key.Private, s.key.Algorithm = signer.Private, signer.Algorithm
			s.want(t, string(signer.Algorithm), want, s.key.Proof("GET", url, token))
		}
	}
}

func TestEdDSAIsTakenUnderItsNewName(t *testing.T) {
	s := newServer()
	_, private, _ := ed25519.GenerateKey(nil)
	s.key.Private, s.key.Algorithm = private, jose.EdDSA
	parts, encode := strings.Split(s.key.Proof("GET", url, token), "."), base64.RawURLEncoding.EncodeToString
	header, _ := base64.RawURLEncoding.DecodeString(parts[0])
	renamed := encode(bytes.Replace(header, []byte("EdDSA"), []byte("Ed25519"), 1)) + "." + parts[1]
	s.want(t, "with the old signature", dpop.Invalid, renamed+"."+parts[2])
	s.want(t, "signed", "", renamed+"."+encode(ed25519.Sign(private, []byte(renamed))))
}

func TestAProofWorksOnceHoweverItsTimeFalls(t *testing.T) {
	for _, sinceFirst := range []time.Duration{0, time.Minute, 119 * time.Second} { // where the memory turns over
		for _, ahead := range []time.Duration{-59 * time.Second, 0, 59 * time.Second} {
			s := newServer()
			s.want(t, "the first", "", s.key.Proof("GET", url, token))
			s.now = s.now.Add(sinceFirst)
			proof := s.key.Proof("GET", url, token, Claim("iat", s.now.Add(ahead).Unix()))
			s.want(t, "once", "", proof)
			for range 300 {
				s.now = s.now.Add(time.Second)
				if refusal, _ := s.check("DPoP", proof); refusal == "" {
					t.Fatalf("a proof that was %v ahead works again at %v", ahead, s.now)
				}
			}
		}
	}
}

func TestAWrongClockWorksByANonceWhichAloneCountsThen(t *testing.T) {
	for _, off := range []time.Duration{-time.Hour, -time.Minute, time.Minute, time.Hour} {
		s := newServer()
		wrong := Claim("iat", s.now.Add(off).Unix())
		nonce := s.want(t, "without a nonce", dpop.NeedsNonce, s.key.Proof("GET", url, token, wrong))
		proof := s.key.Proof("GET", url, token, wrong, Claim("nonce", nonce))
		s.want(t, "with it", "", proof)
		s.want(t, "again", dpop.Replayed, proof)

		s.Checker = dpop.NewChecker([]byte("another secret"), s.key.Now)
		s.want(t, "at another service", dpop.NeedsNonce, proof)
		s.Checker, s.now = dpop.NewChecker([]byte("a secret"), s.key.Now), s.now.Add(59*time.Second)
		s.want(t, "at another replica", "", s.key.Proof("GET", url, token, wrong, Claim("nonce", nonce)))
		s.now = s.now.Add(off.Abs() - 59*time.Second)
		s.want(t, "once its iat has come", dpop.NeedsNonce, proof)
	}
}
