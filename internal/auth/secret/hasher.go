package secret

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/throttle"
)

var (
	errBusy = fault.Unavailable.RetryAfter(time.Second)
	// decoy stands in for a hash that is not set.
	decoy = ownHash(make([]byte, saltSize), make([]byte, digestSize))
)

// Hasher runs a few hashes at a time, since each takes a core and 19 MiB. A foreign hash that needs more memory keeps others waiting.
// Callers beyond its queue are refused at once with fault.Unavailable.
type Hasher struct {
	gate      *throttle.FairGate
	memoryKiB *semaphore.Weighted
	// ownTime is how long the last comparison with a hash of our own took.
	ownTime atomic.Int64
}

// NewHasher returns a Hasher with so many workers and places to wait.
// Together they use 19 MiB for each worker, or the 128 MiB of the largest foreign hash if that is more.
func NewHasher(workers, queue int) *Hasher {
	memoryKiB := semaphore.NewWeighted(int64(max(workers*ownMemoryKiB, maxMemoryKiB)))
	return &Hasher{gate: throttle.NewFairGate(workers, queue), memoryKiB: memoryKiB}
}

// Pending counts the hashes that run or wait.
func (h *Hasher) Pending() int { return h.gate.Pending() }

// Hash hashes a new secret, in Unicode's composed form.
func (h *Hasher) Hash(ctx context.Context, text Text, salt Salt) (Hash, error) {
	leave, err := h.enter(ctx, ownMemoryKiB)
	if err != nil {
		return "", err
	}
	defer leave()
	return newArgon2(composed(text), salt), nil
}

// Matches compares a guess with a hash. The empty hash, and a cheap foreign one, cost the same work as our own.
func (h *Hasher) Matches(ctx context.Context, hash Hash, guess Text) (bool, error) {
	if hash == "" {
		_, err := h.Matches(ctx, decoy, guess)
		return false, err
	}
	stored, err := hash.verifier()
	if err != nil {
		return false, fmt.Errorf("a stored hash: %w", err)
	}
	leave, err := h.enter(ctx, max(stored.memoryKiB, ownMemoryKiB))
	if err != nil {
		return false, err
	}
	defer leave()
	// Other servers hash a password as it was typed, composed or not.
	return slices.ContainsFunc(slices.Compact([]Text{composed(guess), guess}), func(spelling Text) bool {
		defer h.evenOut(hash, time.Now())
		return stored.matches(spelling)
	}), nil
}

func (h *Hasher) enter(ctx context.Context, memoryKiB uint32) (leave func(), _ error) {
	leaveGate, err := h.gate.Enter(ctx)
	if err != nil {
		return nil, errBusy
	}
	if h.Pending() >= cores {
		lendThreads()
	}
	if err := h.memoryKiB.Acquire(ctx, int64(memoryKiB)); err != nil {
		leaveGate()
		return nil, errBusy
	}
	return func() { h.memoryKiB.Release(int64(memoryKiB)); leaveGate() }, nil
}

// evenOut works instead of sleeping, so that it slows under load as a real hash does, and never adds more than one.
func (h *Hasher) evenOut(compared Hash, began time.Time) {
	if spent := time.Since(began); compared.IsCurrent() {
		h.ownTime.Store(int64(spent))
	} else {
		doIdleWork(shortfallKiB(spent, time.Duration(h.ownTime.Load())))
	}
}

// shortfallKiB is the part of our own hash's memory that takes as long as a comparison fell short by. It is all while own is not known.
func shortfallKiB(spent, own time.Duration) uint32 {
	if own == 0 {
		return ownMemoryKiB
	}
	return uint32(ownMemoryKiB * max(0, own-spent) / own)
}

func composed(text Text) Text { return Text(norm.NFC.String(text.Reveal())) }
