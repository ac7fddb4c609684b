package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
)

const issuer = "https://id.test"

var epoch = time.Unix(1_000_000, 0)

// scripted stands in for the service where a test must hold back its answers.
// test/acceptance runs the gateway against the real one.
type scripted struct {
	*Gateway
	signers    map[string]*ecdsa.PrivateKey
	published  atomic.Pointer[[]string]
	polls      chan string
	answers    chan func(http.ResponseWriter)
	keyFetches atomic.Int64
	heldKeys   chan func()
	elapsed    atomic.Int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startScripted returns once the first poll is waiting.
func startScripted(t testing.TB, failOpen bool) *scripted {
	s := &scripted{signers: map[string]*ecdsa.PrivateKey{}, polls: make(chan string, 1), answers: make(chan func(http.ResponseWriter))}
	for _, name := range []string{"a", "b"} {
		s.signers[name] = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	}
	s.published.Store(&[]string{"a"})
	s.heldKeys = make(chan func(), 1)

	routes := http.NewServeMux()
	routes.HandleFunc("/oauth/token", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "machine"}`)
	})
	routes.HandleFunc("/.well-known/jwks.json", s.serveKeys)
	routes.HandleFunc("/api/internal/v1/sessions/revoked", func(w http.ResponseWriter, r *http.Request) {
		s.polls <- r.URL.RawQuery
		select {
		case answer := <-s.answers:
			answer(w)
		case <-r.Context().Done():
		}
	})
	service := httptest.NewServer(routes)
	t.Cleanup(service.Close)

	s.Gateway = must(Start(t.Context(), Config{
		URL: service.URL + "/", Issuer: issuer, ClientID: "id", ClientSecret: "secret", FailOpen: failOpen,
		Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return epoch.Add(time.Duration(s.elapsed.Load()) * time.Second) },
	}))
	<-s.polls
	return s
}

func (s *scripted) serveKeys(w http.ResponseWriter, _ *http.Request) {
	s.keyFetches.Add(1)
	var set accesstoken.KeySet
	for _, name := range *s.published.Load() {
		set.Keys = append(set.Keys, must(accesstoken.NewJWK(name, &s.signers[name].PublicKey)))
	}
	select {
	case hold := <-s.heldKeys:
		hold()
	default:
	}
	if set.Keys == nil {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(set)
}

// answerPoll returns the next poll, which shows that the gateway has taken the answer in.
func (s *scripted) answerPoll(status int, page feedPage) string {
	s.answers <- func(w http.ResponseWriter) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(page)
	}
	if status == http.StatusOK && page.Cursor != "" && !page.HasMore {
		<-s.Ready()
	}
	return <-s.polls
}

func (s *scripted) sign(signer string, header map[string]any, claims jwt.Claims) string {
	return must((&jwt.Token{Method: jwt.SigningMethodES256, Header: header, Claims: claims}).SignedString(s.signers[signer]))
}
