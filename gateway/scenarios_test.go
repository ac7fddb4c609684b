package gateway

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// script is testdata/scenarios.json, which explains itself. The Node gateway passes it too.
type script struct {
	About          []string
	Header, Claims map[string]any
	Scenarios      []struct {
		Name     string
		FailOpen bool
		Require  *struct {
			Requirement
			MaxAge int
		}
		Steps []step
	}
}

type step struct {
	Clock, KeyFetches              int64
	Publish                        *[]string
	Feed                           *feedPage
	FeedStatus, Times              int
	NextPoll, Signer, Scheme, Want string
	Header, Claims                 map[string]any
	Send, WantHeaders              map[string]string
	Proof                          *struct {
		Signer         string
		Header, Claims map[string]any
	}
}

func TestTheSharedScenarios(t *testing.T) {
	var all script
	decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile("testdata/scenarios.json"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&all); err != nil {
		t.Fatal(err)
	}
	for _, scenario := range all.Scenarios {
		t.Run(scenario.Name, func(t *testing.T) {
			s := startScripted(t, scenario.FailOpen)
			guarded := s.Middleware(http.HandlerFunc(upstream))
			if r := scenario.Require; r != nil {
				r.Requirement.MaxAge = time.Duration(r.MaxAge) * time.Second
				guarded = s.Require(r.Requirement, http.HandlerFunc(upstream))
			}
			for i, step := range scenario.Steps {
				step.Header, step.Claims = changed(all.Header, step.Header), changed(all.Claims, step.Claims)
				step.play(s, guarded, func(got, want any) {
					if got != want {
						t.Errorf("step %d: got %v, want %v", i+1, got, want)
					}
				})
			}
		})
	}
}

func (step step) play(s *scripted, guarded http.Handler, equal func(got, want any)) {
	s.elapsed.Store(max(s.elapsed.Load(), step.Clock))
	if step.Publish != nil {
		s.published.Store(step.Publish)
	}
	if step.Feed != nil || step.FeedStatus != 0 {
		var page feedPage
		if step.Feed != nil {
			page = *step.Feed
			page.Cursor = cmp.Or(page.Cursor, "0")
		}
		next := s.answerPoll(cmp.Or(step.FeedStatus, http.StatusOK), page)
		equal(next, cmp.Or(step.NextPoll, next))
	}
	for n := 0; step.Want != "" && n < max(1, step.Times); n++ {
		request, answer := httptest.NewRequest("GET", "/", nil), httptest.NewRecorder()
		step.authorize(s, request.Header)
		for name, value := range step.Send {
			request.Header.Set(name, value)
		}
		guarded.ServeHTTP(answer, request)
		var problem struct{ Code string }
		_ = json.Unmarshal(answer.Body.Bytes(), &problem) // the upstream's answer is plain text
		equal(fmt.Sprint(answer.Code, " ", cmp.Or(problem.Code, answer.Body.String())), step.Want)
		for name, value := range step.WantHeaders {
			equal(answer.Header().Get(name), value)
		}
	}
	if step.KeyFetches != 0 {
		equal(s.keyFetches.Load(), step.KeyFetches)
	}
}

func (step step) authorize(s *scripted, h http.Header) {
	sign := func(claims jwt.MapClaims) string { return s.sign(cmp.Or(step.Signer, "a"), step.Header, claims) }
	if step.Proof == nil {
		h.Set("Authorization", cmp.Or(step.Scheme, "Bearer")+" "+sign(step.Claims))
		return
	}
	encode := base64.RawURLEncoding.EncodeToString
	hash := func(text []byte) string {
		sum := sha256.Sum256(text)
		return encode(sum[:])
	}
	jwkOf := func(name string) map[string]string {
		point := must(s.signers[name].PublicKey.Bytes())
		return map[string]string{"crv": "P-256", "kty": "EC", "x": encode(point[1:33]), "y": encode(point[33:])}
	}
	token := sign(changed(step.Claims, map[string]any{"cnf": map[string]any{"jkt": hash(must(json.Marshal(jwkOf("a"))))}}))
	signer := cmp.Or(step.Proof.Signer, "a")
	header := map[string]any{"typ": "dpop+jwt", "alg": "ES256", "jwk": jwkOf(signer)}
	claims := map[string]any{
		"jti": rand.Text(), "htm": "GET", "htu": "http://example.com/", "iat": epoch.Unix(), "ath": hash([]byte(token)),
	}
	h.Set("Authorization", cmp.Or(step.Scheme, "DPoP")+" "+token)
	h.Set("DPoP", s.sign(signer, changed(header, step.Proof.Header), jwt.MapClaims(changed(claims, step.Proof.Claims))))
}

func upstream(w http.ResponseWriter, r *http.Request) {
	var saw []string
	for name, values := range r.Header {
		if name[0] == 'X' {
			saw = append(saw, strings.ToLower(name)+"="+strings.Join(values, ","))
		}
	}
	slices.Sort(saw)
	w.Header().Set("Upstream-Saw", strings.Join(saw, " "))
	who, _ := FromContext(r.Context())
	fmt.Fprintf(w, "%s %s %s %s", who.UserID, who.SessionID, who.FamilyID, who.Level)
}

func changed(base, changes map[string]any) map[string]any {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}
