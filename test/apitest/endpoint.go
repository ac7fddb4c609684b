package apitest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Hang is an Endpoint's answer that never comes.
const Hang = 0

// Pushed is a request to an Endpoint.
type Pushed struct {
	Header http.Header
	Body   []byte
}

// Endpoint is a receiver on loopback.
type Endpoint struct {
	URL string

	t      testing.TB
	mu     sync.Mutex
	answer func(Pushed) (status int)
	text   string
	header []string
	taken  []Pushed
	tries  int
}

// NewEndpoint returns one that takes everything.
func NewEndpoint(t testing.TB) *Endpoint {
	e := &Endpoint{t: t}
	e.Answer(http.StatusAccepted)
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	e.URL = server.URL
	return e
}

func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	e.mu.Lock()
	status, text, header := e.answer(Pushed{r.Header, body}), e.text, e.header
	if e.tries++; status/100 == 2 {
		e.taken = append(e.taken, Pushed{r.Header, body})
	}
	e.mu.Unlock()
	if status == Hang {
		select {
		case <-r.Context().Done():
		case <-e.t.Context().Done():
		}
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Location", e.URL+"/elsewhere")
	for pair := range slices.Chunk(header, 2) {
		w.Header().Set(pair[0], pair[1])
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text)
}

// Say sets the whole answer. Headers are names and values in turn.
func (e *Endpoint) Say(status int, text string, header ...string) {
	e.Answer(status)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.text, e.header = text, header
}

// Answer sets the status for every request from now on.
func (e *Endpoint) Answer(status int) { e.AnswerBy(func(Pushed) int { return status }) }

// AnswerBy lets a function choose it.
func (e *Endpoint) AnswerBy(choose func(Pushed) (status int)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answer = choose
}

// Tries counts the requests.
func (e *Endpoint) Tries() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tries
}

// Taken returns the requests that got a 2xx.
func (e *Endpoint) Taken() []Pushed {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.taken)
}

// Hook is the body of a webhook's message, with its id.
type Hook struct {
	ID, Type, Topic, UserID string
	Data                    json.RawMessage
}

// Hooks returns what a receiver has that checks each signature with the stock library, and drops duplicates.
func (e *Endpoint) Hooks(secret string) (all []Hook) {
	verifier, seen := must(standardwebhooks.NewWebhook(secret)), map[string]bool{}
	for _, p := range e.Taken() {
		hook := Hook{ID: p.Header.Get("webhook-id")}
		if verifier.Verify(p.Body, p.Header) == nil && !seen[hook.ID] {
			NoError(e.t, json.Unmarshal(p.Body, &hook))
			all, seen[hook.ID] = append(all, hook), true
		}
	}
	return all
}
