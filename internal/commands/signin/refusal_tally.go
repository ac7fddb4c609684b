package signin

import (
	"maps"
	"slices"
	"sync"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

const (
	refusalWindow = time.Minute
	// In one window, so many kinds of refusal keep their whole device, and as many again their address.
	kindsPerUser, kindsOfUnknownNumbers = 5, 100
	// kindsInAll is how many keep their user.
	kindsInAll = 1000
)

// refusal is one kind of refused attempt. Its user is zero for a number that has no account.
type refusal struct {
	user         id.User
	method       events.Method
	askedForCode bool
	code         fault.Code
	overBudget   bool
	newNumber    bool
	platform     events.Platform
	device       events.Device
	// number is no part of the kind.
	number phone.Number
}

type attempts struct {
	count int
	last  time.Time
}

func (a attempts) plus(b attempts) attempts {
	return attempts{a.count + b.count, slices.MaxFunc([]time.Time{a.last, b.last}, time.Time.Compare)}
}

// refusalTally folds a replica's refusals into counts. A kind costs two events a window: its first attempt, and the
// count of the rest. A flood that varies its address, device or number loses that detail, so the kinds are bounded too.
type refusalTally struct {
	mu    sync.Mutex
	began time.Time
	// unwritten counts, for each kind of this window, the attempts that the log still lacks.
	unwritten map[refusal]attempts
	kindsOf   map[id.User]int
}

// add takes one attempt, and returns the kind that it counts as. The caller writes the first of a kind.
func (t *refusalTally) add(r refusal, now time.Time) (kind refusal, first bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	kind, first = t.place(r, now)
	if !first {
		t.unwritten[kind] = t.unwritten[kind].plus(attempts{1, now})
	}
	return kind, first
}

// putBack keeps attempts that could not be written for the window's end.
func (t *refusalTally) putBack(r refusal, unwritten attempts, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	kind, _ := t.place(r, now)
	t.unwritten[kind] = t.unwritten[kind].plus(unwritten)
}

func (t *refusalTally) place(r refusal, now time.Time) (kind refusal, isNew bool) {
	if t.unwritten == nil {
		t.began, t.unwritten, t.kindsOf = now, map[refusal]attempts{}, map[id.User]int{}
	}
	r.number = ""
	room := kindsPerUser
	if r.user.IsZero() {
		room = kindsOfUnknownNumbers
	}
	known := func() bool { _, found := t.unwritten[r]; return found }
	used, full := t.kindsOf[r.user], len(t.unwritten) >= kindsInAll
	if !known() && (full || used >= room) {
		r.platform, r.device = "", events.Device{IPAddress: r.device.IPAddress}
	}
	if !known() && (full || used >= 2*room) {
		r.device = events.Device{}
	}
	if !known() && full {
		r.user = id.User{}
	}
	if known() {
		return r, false
	}
	t.unwritten[r] = attempts{}
	t.kindsOf[r.user]++
	return r, true
}

// takeDue ends the window if its time is up, and returns what is unwritten.
func (t *refusalTally) takeDue(now time.Time) (due map[refusal]attempts) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.began) >= refusalWindow {
		due, t.unwritten = t.unwritten, nil
		maps.DeleteFunc(due, func(_ refusal, a attempts) bool { return a.count == 0 })
	}
	return due
}
