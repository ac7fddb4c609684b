package acceptance

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/throttle"
	. "pin.internal/identity/test/apitest"
)

// provider is a real HTTP server behind the webhook. It takes every message, and then answers as it is told.
type provider struct {
	answer atomic.Pointer[http.HandlerFunc]
	mu     sync.Mutex
	texts  []string
}

func (p *provider) serve(w *world) { w.config.SMS = []sms.Provider{p.start(w, "first")} }

func (p *provider) serveSecond(w *world) { w.config.SMS = append(w.config.SMS, p.start(w, "second")) }

func (p *provider) start(w *world, name string) sms.Provider {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		var message struct{ Data struct{ Text string } }
		_ = json.NewDecoder(r.Body).Decode(&message) // a test would miss the text
		p.mu.Lock()
		p.texts = append(p.texts, message.Data.Text)
		p.mu.Unlock()
		if answer := p.answer.Load(); answer != nil {
			(*answer)(rw, r)
		}
	}))
	w.t.Cleanup(server.Close)
	webhook, err := sms.NewWebhook(server.URL, "whsec_"+keyring.NewMasterKey())
	NoError(w.t, err)
	return sms.Provider{Name: name, Sender: webhook}
}

func (p *provider) answerWith(status int, body string) {
	p.answer.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) })))
}

func (p *provider) received() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.texts)
}

func budgetOf(messages int) option {
	return func(w *world) { w.config.Limits.SMS = throttle.Rate{Count: messages, Period: 1000 * day} }
}

func TestTheCodeOfASlowSMSSignsInUnderTheNextRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, throttled)
	first := w.RequestCode(NewPhone())
	w.advance(time.Minute)
	mixed := w.RequestCode(first.Phone)
	mixed.Digits = first.Digits
	w.Confirm(mixed.Form()).Want(200)
	w.Confirm(first.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")
}

func TestACodeThatMayHaveArrivedSignsInAndCountsAgainstTheLimits(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]func(*testing.T, http.ResponseWriter){
		"504":       func(_ *testing.T, w http.ResponseWriter) { w.WriteHeader(504) },
		"a cut":     func(*testing.T, http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"no answer": func(t *testing.T, _ http.ResponseWriter) { <-t.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &provider{}
			p.answer.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { answer(t, w) })))
			w := newWorld(t, throttled, p.serve)
			code := w.RequestCode(NewPhone())
			wantRateLimited(t, w.AskForCode(code.Phone), "60")
			w.Confirm(code.Form()).Want(200)
			Equal(t, "messages", len(p.received()), 1)
			w.wantMetrics(`identity_sms_total{result="failed"} 1`)
		})
	}
}

func TestAMessageThatWasRefusedCostsNoWaitAndNoBudget(t *testing.T) {
	t.Parallel()
	p, number := &provider{}, NewPhone()
	w := newWorld(t, throttled, behindAProxy, budgetOf(9), p.serve)
	p.answerWith(401, "")
	for range 6 {
		w.AskForCode(number).WantProblem(503, "UNAVAILABLE")
	}
	p.answerWith(400, `{"code": "IDENTITY_PHONE_UNREACHABLE"}`)
	for range 3 {
		answer := w.AskForCode(number)
		answer.WantProblem(400, "IDENTITY_PHONE_UNREACHABLE")
		Equal(t, "Retry-After", answer.Header.Get("Retry-After"), "")
	}
	p.answerWith(200, "")
	w.SignIn(number)
	w.crowd(6)
	w.AskForCode(NewPhone(), forwardedFor("203.0.113.9")).Want(429)
	w.wantMetrics(`identity_sms_total{result="failed"} 6`, `identity_sms_total{result="unreachable"} 3`,
		`identity_sms_total{result="sent"} 7`)
}

func TestTheSMSIsInTheRequestsLanguageAndNoneGoesToALockedOutUser(t *testing.T) {
	t.Parallel()
	p, english := &provider{}, Header{Name: "Accept-Language", Value: "en-GB,en;q=0.9"}
	w := newWorld(t, p.serve)
	d := w.userWithSecrets()
	w.AskForCode(d.Phone, english).Want(200)
	w.Set(d, "two-factor", `{"enabled": true}`).Want(204)
	w.Do("POST", verifyPasswordPath, Object("phoneNumber", d.Phone, "password", password), english).Want(200)

	w.Set(d, "two-factor", `{"enabled": false}`).Want(204)
	w.failPin(d.Phone, 10)
	refusal := w.AskForCode(d.Phone)
	refusal.WantProblem(400, "IDENTITY_USER_LOCKED_OUT")
	Equal(t, "Retry-After", refusal.Header.Get("Retry-After"), "900")

	var firstWords []string
	for _, text := range p.received() {
		firstWords = append(firstWords, strings.Fields(text)[0])
	}
	Equal(t, "messages", firstWords, []string{"Код", "Your", "Your"})
}

func TestATestNumberSignsInWithoutAnSMSUnderTheUsualLimits(t *testing.T) {
	t.Parallel()
	const number = "+79990000001"
	p := &provider{}
	w := newWorld(t, throttled, p.serve, func(w *world) {
		w.config.TestNumbers, w.config.Countries, w.config.Policy.InviteOnly = sms.TestNumbers{number: "123456"}, []phone.Country{"GB"},
			true
	})
	w.LatestCode = func(string) string { return "123456" }
	code := w.RequestCode(number)
	wantRateLimited(t, w.AskForCode(number), "60")
	for range 5 {
		w.Confirm(code.Wrong().Form()).Want(400)
	}
	w.Confirm(code.Form()).WantProblem(400, "IDENTITY_CONFIRMATION_EXHAUSTED")

	w.advance(time.Minute)
	d := w.SignIn(number)
	Equal(t, "messages", p.received(), nil)
	timeline := w.Admin("GET", "/ledger/users/"+d.UserID+"/timeline", "").Want(200)
	Equal(t, "the timeline says so", strings.Contains(timeline.String(), "test number"), true)
	w.wantMetrics(`identity_sms_total{result="test_number"} 2`)
}
