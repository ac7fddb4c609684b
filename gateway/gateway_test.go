package gateway

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
)

// scripted stands in for the service where a test must hold back its answers.
// test/acceptance runs the gateway against the real one.
type scripted struct {
	*Gateway
	key        *ecdsa.PrivateKey
	pages      chan string
	issuer     string
	keyFetches atomic.Int64
	elapsed    atomic.Int64
}

var epoch = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

func (s *scripted) now() time.Time { return epoch.Add(time.Duration(s.elapsed.Load())) }

func startScripted(t testing.TB, failOpen bool) *scripted {
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	jwk, jwkErr := accesstoken.NewJWK("k", &key.PublicKey)
	s, routes := &scripted{key: key, pages: make(chan string)}, http.NewServeMux()
	routes.HandleFunc("/oauth/token", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "machine"}`)
	})
	routes.HandleFunc("/.well-known/jwks.json", func(w http.ResponseWriter, _ *http.Request) {
		s.keyFetches.Add(1)
		_ = json.NewEncoder(w).Encode(accesstoken.KeySet{Keys: []accesstoken.JWK{jwk}})
	})
	routes.HandleFunc("/api/internal/v1/sessions/revoked", func(w http.ResponseWriter, r *http.Request) {
		select {
		case page := <-s.pages:
			fmt.Fprint(w, page)
		case <-r.Context().Done():
		}
	})
	service := httptest.NewServer(routes)
	t.Cleanup(service.Close)
	s.issuer = service.URL

	var err error
	s.Gateway, err = Start(t.Context(), Config{
		URL: service.URL + "/", ClientID: "id", ClientSecret: "secret", FailOpen: failOpen, Now: s.now, Log: slog.New(slog.DiscardHandler),
	})
	if err := errors.Join(keyErr, jwkErr, err); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *scripted) sync() *scripted {
	s.pages <- `{}`
	<-s.Ready()
	return s
}

func (s *scripted) token(kid, sid string, changes ...func(*accesstoken.Claims)) string {
	claims := accesstoken.Claims{SessionID: sid, RegisteredClaims: jwt.RegisteredClaims{
		Issuer: s.issuer, Audience: jwt.ClaimStrings{"pin"}, Subject: "anna", ExpiresAt: jwt.NewNumericDate(epoch.Add(time.Hour)),
	}}
	for _, change := range changes {
		change(&claims)
	}
	token := jwt.NewWithClaims(jwt.SigningMethodES256, claims)
	token.Header["typ"], token.Header["kid"] = accesstoken.Type, kid
	signed, _ := token.SignedString(s.key)
	return signed
}

func (s *scripted) want(t *testing.T, when, sid string, want error) {
	t.Helper()
	if _, err := s.Verify(t.Context(), s.token("k", sid)); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", when, err, want)
	}
}

func TestItRefusesUntilItHasReadTheWholeFeed(t *testing.T) {
	s := startScripted(t, true)
	s.want(t, "at the start", "live", ErrStale)
	s.pages <- `{"items": [{"sessionId": "dead", "expiresAt": "2026-03-03T12:16:00Z"}], "hasMore": true}`
	s.pages <- `{"hasMore": true}`
	s.want(t, "in the middle", "live", ErrStale)
	s.sync().want(t, "at the end", "live", nil)
	s.want(t, "at the end", "dead", ErrRevoked)
	s.want(t, "without a sid", "", ErrInvalid)
}

func TestItFailsClosedAfterAMinuteUnlessToldOtherwise(t *testing.T) {
	for failOpen, want := range map[bool]error{false: ErrStale, true: nil} {
		s := startScripted(t, failOpen).sync()
		s.elapsed.Store(int64(59 * time.Second))
		s.want(t, "after 59 s", "live", nil)
		s.elapsed.Store(int64(time.Minute))
		s.want(t, "after 60 s", "live", want)
	}
}

func TestItForgetsASidOnlyWhenItsTokensHaveExpired(t *testing.T) {
	var (
		set  revokedSet
		page feedPage
	)
	if err := json.Unmarshal([]byte(`{"items": [{"sessionId": "dead", "expiresAt": "2026-03-03T12:16:00Z"}]}`), &page); err != nil {
		t.Fatal(err)
	}
	set.add(page, epoch)
	for _, minutes := range []int{16, 17} {
		if set.add(feedPage{}, epoch.Add(time.Duration(minutes)*time.Minute)); set.has("dead") != (minutes == 16) {
			t.Errorf("wrong at minute %d", minutes)
		}
	}
}

func TestNeitherGoodTokensNorUnknownKeysMakeItHammerTheService(t *testing.T) {
	s := startScripted(t, false).sync()
	began := time.Now()
	var callers sync.WaitGroup
	for i := range 200 {
		callers.Go(func() {
			s.want(t, "a good token", "live", nil)
			if _, err := s.Verify(t.Context(), s.token(fmt.Sprint("kid", i), "live")); !errors.Is(err, ErrInvalid) {
				t.Errorf("an unknown kid: %v", err)
			}
		})
	}
	callers.Wait()
	if scheduled := 1 + int64(time.Since(began)/refetchKeysEvery); s.keyFetches.Load() > scheduled+1 {
		t.Errorf("%d fetches of the keys", s.keyFetches.Load())
	}
}

func TestTheMiddlewareReplacesAClientsOwnHeaders(t *testing.T) {
	s := startScripted(t, false)
	handler := s.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, _ := FromContext(r.Context())
		r.Header.Del("Authorization")
		fmt.Fprint(w, who.UserID, " ", r.Header)
	}))
	call := func() string {
		request, answer := httptest.NewRequest("GET", "/", nil), httptest.NewRecorder()
		request.Header = http.Header{"Authorization": {"bearer " + s.token("k", "live")}, "X-User-Id": {"forged"}, "X_user_id": {"forged"}}
		handler.ServeHTTP(answer, request)
		return fmt.Sprint(answer.Code, " ", answer.Body)
	}
	if got := call(); !strings.HasPrefix(got, "503 ") {
		t.Errorf("before the first sync: %s", got)
	}
	s.sync()
	if call() != "200 anna map[X-Session-Id:[live] X-User-Id:[anna]]" {
		t.Errorf("got %s", call())
	}
}

func TestItImportsNoneOfTheServersDependencies(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}").Output()
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(string(listed))))
	if want := []string{"github.com/golang-jwt/jwt/v5", "golang.org/x/oauth2", "pin.internal/identity"}; err != nil ||
		!slices.Equal(modules, want) {
		t.Errorf("got %v, %v", modules, err)
	}
}

// BenchmarkVerify alternates a whole check with the ECDSA verification inside it, so that drift affects both alike.
func BenchmarkVerify(b *testing.B) {
	const guid = "5b1f3c0e-8a41-4c2d-9e77-1a2b00000000"
	s := startScripted(b, false).sync()
	token := s.token("k", guid, func(c *accesstoken.Claims) {
		c.Subject, c.FamilyID, c.ID, c.ClientID, c.AuthTime = guid, guid, rand.Text(), "pin-investor-app", epoch.Unix()
		c.IssuedAt, c.NotBefore = jwt.NewNumericDate(epoch), jwt.NewNumericDate(epoch)
	})
	dot := strings.LastIndexByte(token, '.')
	signature, _ := jwt.NewParser().DecodeSegment(token[dot+1:])
	var bare, whole time.Duration
	for b.Loop() {
		began := time.Now()
		bareErr := jwt.SigningMethodES256.Verify(token[:dot], signature, &s.key.PublicKey)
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
