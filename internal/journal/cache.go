package journal

import (
	"context"
	"fmt"

	"github.com/maypok86/otter/v2"

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// cacheEntry is a stream's cached state and the queue for it. An entry that is evicted
// in use does no harm: its holder then races like another replica.
type cacheEntry[T any] struct {
	held  chan struct{}
	value T
}

func newCache[T any](size int) *otter.Cache[id.User, *cacheEntry[T]] {
	return otter.Must(&otter.Options[id.User, *cacheEntry[T]]{
		MaximumSize:      size,
		ExpiryCalculator: otter.ExpiryCreating[id.User, *cacheEntry[T]](cacheLifetime),
	})
}

func acquire[T any](ctx context.Context, cache *otter.Cache[id.User, *cacheEntry[T]], owner id.User) (*cacheEntry[T], error) {
	e, _ := cache.ComputeIfAbsent(owner, func() (*cacheEntry[T], bool) { return &cacheEntry[T]{held: make(chan struct{}, 1)}, false })
	select {
	case e.held <- struct{}{}:
		return e, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: waiting for the stream of %s: %w", fault.Unavailable, owner, ctx.Err())
	}
}

func (e *cacheEntry[T]) release() { <-e.held }
