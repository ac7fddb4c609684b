package sample

import (
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"pin.internal/identity/gateway"
)

const openingCash = 12_480

// bank keeps pretend dollars in memory. All that it knows of sign-in is who the gateway says is calling.
type bank struct {
	mu         sync.Mutex
	portfolios map[string]*portfolio
}

type portfolio struct {
	Cash        int          `json:"cash"`
	Withdrawals []withdrawal `json:"withdrawals"`
}

type withdrawal struct {
	Amount int       `json:"amount"`
	At     time.Time `json:"at"`
}

func newBank() *bank { return &bank{portfolios: map[string]*portfolio{}} }

func (b *bank) show(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(b.ofCaller(r)) // it fails only if the page has gone
}

func (b *bank) withdraw(w http.ResponseWriter, r *http.Request) {
	var asked withdrawal
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1024)).Decode(&asked)
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.ofCaller(r)
	if err != nil || asked.Amount < 1 || asked.Amount > p.Cash {
		http.Error(w, "Enter whole dollars, and no more than you have.", http.StatusUnprocessableEntity)
		return
	}
	p.Cash, p.Withdrawals = p.Cash-asked.Amount, append(p.Withdrawals, withdrawal{asked.Amount, time.Now()})
	w.WriteHeader(http.StatusNoContent)
}

func (b *bank) ofCaller(r *http.Request) *portfolio {
	who, _ := gateway.FromContext(r.Context())
	if b.portfolios[who.UserID] == nil {
		b.portfolios[who.UserID] = &portfolio{Cash: openingCash, Withdrawals: []withdrawal{}}
	}
	return b.portfolios[who.UserID]
}
