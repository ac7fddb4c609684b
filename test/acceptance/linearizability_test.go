package acceptance

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/eventstore"
	. "pin.internal/identity/test/apitest"
)

const (
	historyClients = 4
	callsEach      = 14
	slots          = historyClients*callsEach + 1 // the last is that of the first sign-in

	answers = 6

	refused = -1
	unknown = -2
	known   = -3
)

// account is all that the checked calls depend on. A slot holds its device's generation plus one, or 0.
type account struct {
	blocked bool
	devices [slots]int
	// spent marks the passkey's answers that were used. The one known device holds the slot before onKnown.
	spent   [answers]bool
	onKnown int
}

type call struct {
	name             string
	slot, generation int
}

// apply is the sequential specification. The clock stands still, so only the five generations limit grace.
func (a account) apply(c call) (_ account, result int) {
	held := &a.devices[c.slot]
	switch c.name {
	case "sign-in":
		if a.blocked {
			return a, refused
		}
		*held = 1
	case "passkey": // generation is the answer's index
		if a.blocked || a.spent[c.generation] {
			return a, refused
		}
		*held, a.spent[c.generation] = 1, true
	case "come back":
		if a.blocked {
			return a, refused
		}
		if a.onKnown > 0 {
			a.devices[a.onKnown-1], a.onKnown = 0, c.slot+1
			result = known
		}
		*held = 1
	case "refresh":
		if behind := *held - 1 - c.generation; behind < 0 || behind > 5 {
			if *held > 0 && a.onKnown == c.slot+1 {
				a.onKnown = 0
			}
			*held = 0
			return a, refused
		} else if behind == 0 {
			*held++
		}
		result = *held - 1
	case "check":
		if *held == 0 {
			result = refused
		}
	case "sign-out":
		*held = 0
	case "unblock":
		a.blocked = false
	default:
		for _, device := range a.devices {
			result += min(device, 1)
		}
		a = account{blocked: a.blocked || c.name == "block", spent: a.spent}
	}
	return a, result
}

var accountModel = porcupine.Model{
	Init: func() any { return account{onKnown: slots} },
	Step: func(state, input, output any) (bool, any) {
		next, result := state.(account).apply(input.(call))
		return output == unknown || output == result, next
	},
}

func TestHistoriesAcrossTwoReplicasAreLinearizable(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		replicas, unknowns := []*replica{w.replica, w.addReplica()}, 0
		for round := range uint64(8) {
			history := recordHistory(w, replicas, round)
			for _, operation := range history {
				if operation.Output == unknown {
					unknowns++
				}
			}
			if !porcupine.CheckOperations(accountModel, history) {
				t.Fatalf("round %d is not linearizable: %+v", round, history)
			}
		}
		Equal(t, "some outcomes were unknown", unknowns > 0, true)
	}, intercepted)
}

func recordHistory(w *world, replicas []*replica, seed uint64) (history []porcupine.Operation) {
	first := w.NewUser()
	key := w.AddPasskey(first, authenticator)
	w.Set(first, "pin-code", Object("pinCode", pin)).Want(204)
	w.SignOut(first, "").Want(204)
	h := &historian{first: first, admin: Bearer(w.MachineToken(clients.AdminSystem, w.AdminSecret))}
	for i := range h.answers {
		h.answers[i] = w.Assertion(key)
	}

	// Now and then an append fails, and as often as not it has landed.
	var appends, ticks atomic.Int64
	for _, r := range replicas {
		defer r.aroundAppends(func(ctx context.Context, records []eventstore.Record, write appendFunc) error {
			n := appends.Add(1)
			if n%11 != 0 {
				return write(ctx, records)
			}
			if n%2 == 0 {
				_ = write(ctx, records) // nobody hears
			}
			return errors.New("the connection broke")
		})()
	}

	for _, operations := range AtOnce(historyClients, func(client int) (operations []porcupine.Operation) {
		random := rand.New(rand.NewPCG(seed, uint64(client)))
		for i := range callsEach {
			c, d := h.choose(random, client*callsEach+i)
			operation := porcupine.Operation{Input: c, Call: ticks.Add(1)}
			operation.Output = h.send(replicas[random.IntN(2)], c, d)
			operation.Return = ticks.Add(1)
			if operation.Output == unknown {
				operation.Return = math.MaxInt64 // it may take effect at any later time, or never
			}
			operations = append(operations, operation)
		}
		return operations
	}) {
		history = append(history, operations...)
	}
	return history
}

// historian lets every client use the devices that any of them signed in.
type historian struct {
	first   Device
	answers [answers]string
	admin   Header
	devices [slots]atomic.Pointer[Device]
	latest  atomic.Int64
}

func generationOf(d Device) int {
	n, _ := strconv.ParseInt(d.SessionID[28:], 16, 0)
	return int(n)
}

func (h *historian) choose(random *rand.Rand, freeSlot int) (call, Device) {
	names := []string{"sign-in", "come back", "come back", "passkey", "refresh", "refresh", "refresh", "check", "check", "sign-out",
		"sessions/revoke", "block",
		"unblock", "unblock"}
	name, slot := names[random.IntN(len(names))], int(h.latest.Load())
	if name == "come back" || name == "passkey" {
		return call{name, freeSlot, random.IntN(answers)}, Device{}
	}
	if d := h.devices[slot].Load(); d != nil && name != "sign-in" {
		return call{name, slot, generationOf(*d)}, *d
	}
	return call{name: "sign-in", slot: freeSlot}, Device{}
}

func (h *historian) send(r *replica, c call, d Device) int {
	var answer *Response
	switch c.name {
	case "sign-in":
		answer = r.TryPin(h.first.Phone, pin)
	case "come back":
		answer = r.TryPin(h.first.Phone, pin, h.first.Known())
	case "passkey":
		answer = r.Do("POST", PasskeyPath, h.answers[c.generation])
	case "refresh":
		answer = r.TryRefresh(d)
	case "check":
		answer = r.Do("GET", "/api/internal/v1/forward-auth", "", Bearer(d.Access))
	case "sign-out":
		answer = r.SignOut(d, "")
	default:
		answer = r.Admin("POST", "/users/"+h.first.UserID+"/"+c.name, "", h.admin)
	}
	switch {
	case answer.Status == 400 || answer.Status == 401:
		return refused
	case answer.Status > 401 || answer.Status == 0:
		return unknown
	case slices.Contains([]string{"sign-in", "come back", "passkey", "refresh"}, c.name):
		d = answer.Device("")
		h.devices[c.slot].Store(&d)
		h.latest.Store(int64(c.slot))
		if d.Token == h.first.Token {
			return known
		}
		return generationOf(d)
	case c.name == "check" || c.name == "sign-out":
		return 0
	}
	return answer.Result().RevokedSessionsCount
}
