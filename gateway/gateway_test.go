package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
)

const guid = "5b1f3c0e-8a41-4c2d-9e77-1a2b00000000"

func (s *scripted) token(kid string, claims accesstoken.Claims) string {
	claims.RegisteredClaims = jwt.RegisteredClaims{
		Issuer: issuer, Audience: jwt.ClaimStrings{"pin"}, Subject: guid, ID: rand.Text(),
		IssuedAt: jwt.NewNumericDate(epoch), NotBefore: jwt.NewNumericDate(epoch), ExpiresAt: jwt.NewNumericDate(epoch.Add(time.Hour)),
	}
	signer := "a"
	if s.signers[kid] != nil {
		signer = kid
	}
	return s.sign(signer, map[string]any{"alg": "ES256", "typ": accesstoken.Type, "kid": kid}, claims)
}

func TestManyCallersAtOnceDoNotMakeItHammerTheService(t *testing.T) {
	s := startScripted(t, false)
	s.answerPoll(http.StatusOK, feedPage{Cursor: "1"})
	began := time.Now()
	var callers sync.WaitGroup
	for i := range 200 {
		callers.Go(func() {
			for kid, want := range map[string]error{"a": nil, fmt.Sprint("kid", i): ErrInvalid} {
				if _, err := s.Verify(t.Context(), s.token(kid, accesstoken.Claims{SessionID: guid})); !errors.Is(err, want) {
					t.Errorf("the key %s: got %v, want %v", kid, err, want)
				}
			}
		})
	}
	callers.Wait()
	if scheduled := 1 + int64(time.Since(began)/refetchKeysEvery); s.keyFetches.Load() > scheduled+1 {
		t.Errorf("%d fetches of the keys", s.keyFetches.Load())
	}
}

func TestAKeyThatAppearsDuringAFetchIsFound(t *testing.T) {
	s := startScripted(t, false)
	s.answerPoll(http.StatusOK, feedPage{Cursor: "1"})
	token := s.token("b", accesstoken.Claims{SessionID: guid})
	s.heldKeys <- func() {
		s.published.Store(&[]string{"a", "b"})
		impatient, hangUp := context.WithCancel(t.Context())
		hangUp()
		_, _ = s.Verify(impatient, token)
	}
	if err := s.fetchKeys(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Verify(t.Context(), token); err != nil {
		t.Error(err)
	}
}

func TestItImportsNoneOfTheServersDependencies(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}").Output()
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(string(listed))))
	if want := []string{
		"github.com/go-jose/go-jose/v4", "github.com/golang-jwt/jwt/v5", "golang.org/x/oauth2", "pin.internal/identity",
	}; err != nil || !slices.Equal(modules, want) {
		t.Errorf("got %v, %v", modules, err)
	}
}

// BenchmarkVerify alternates a whole check with the ECDSA verification inside it, so that drift affects both alike.
func BenchmarkVerify(b *testing.B) {
	s := startScripted(b, false)
	s.answerPoll(http.StatusOK, feedPage{Cursor: "1"})
	token := s.token("a", accesstoken.Claims{SessionID: guid, FamilyID: guid, ClientID: "pin-investor-app", AuthTime: epoch.Unix()})
	dot := strings.LastIndexByte(token, '.')
	signature, _ := jwt.NewParser().DecodeSegment(token[dot+1:])
	var bare, whole time.Duration
	for b.Loop() {
		began := time.Now()
		bareErr := jwt.SigningMethodES256.Verify(token[:dot], signature, &s.signers["a"].PublicKey)
		between := time.Now()
		_, err := s.Verify(context.Background(), token)
		bare, whole = bare+between.Sub(began), whole+time.Since(between)
		if bareErr != nil || err != nil {
			b.Fatal(bareErr, err)
		}
	}
	b.ReportMetric(float64(whole)/float64(b.N), "ns/op")
	b.ReportMetric(float64(whole)/float64(bare), "signatures/op")
}
