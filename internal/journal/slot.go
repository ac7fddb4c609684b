package journal

import (
	"context"
	"fmt"

	"github.com/maypok86/otter/v2"

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// slot is a stream's cached state and the queue for it. A slot that is evicted
// in use does no harm: its holder then races like another replica.
type slot[T any] struct {
	held  chan struct{}
	value T
}

func newSlots[T any](size int) *otter.Cache[id.User, *slot[T]] {
	return otter.Must(&otter.Options[id.User, *slot[T]]{
		MaximumSize:      size,
		ExpiryCalculator: otter.ExpiryCreating[id.User, *slot[T]](cacheLifetime),
	})
}

func acquire[T any](ctx context.Context, slots *otter.Cache[id.User, *slot[T]], owner id.User) (*slot[T], error) {
	s, _ := slots.ComputeIfAbsent(owner, func() (*slot[T], bool) { return &slot[T]{held: make(chan struct{}, 1)}, false })
	select {
	case s.held <- struct{}{}:
		return s, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: waiting for the stream of %s: %w", fault.Unavailable, owner, ctx.Err())
	}
}

func (s *slot[T]) release() { <-s.held }
