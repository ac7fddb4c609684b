package journal

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	// cacheLifetime also bounds how long an erased person's key stays in a replica's memory.
	cacheLifetime = 30 * time.Minute
	// maxWaiting is how many commands of one priority may wait for one stream.
	maxWaiting = 256
)

// cacheEntry is a stream's cached state and the queue for it. An entry that is evicted
// in use does no harm: its holder then races like another replica.
type cacheEntry[T any] struct {
	mu      sync.Mutex
	held    bool
	waiting [priorities][]chan struct{}

	// The rest is for the holder alone.
	value T
	// readAt is the moment at which the last read of the stream began.
	readAt  uint64
	appends streak
}

type streamCache[T any] = cache.Cache[id.User, *cacheEntry[T]]

func acquire[T any](ctx context.Context, streams streamCache[T], owner id.User, p Priority) (*cacheEntry[T], error) {
	e := streams.GetOrAdd(owner, func() *cacheEntry[T] { return &cacheEntry[T]{} })
	granted, queued := e.enqueue(p)
	if !queued {
		return nil, fmt.Errorf("%w: %d commands are waiting for the stream of %s", fault.Unavailable, maxWaiting, owner)
	}
	select {
	case <-granted:
		return e, nil
	case <-ctx.Done():
		if !e.leave(p, granted) {
			e.release()
		}
		return nil, fmt.Errorf("%w: waiting for the stream of %s: %w", fault.Unavailable, owner, ctx.Err())
	}
}

func (e *cacheEntry[T]) enqueue(p Priority) (granted chan struct{}, queued bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	granted = make(chan struct{})
	switch {
	case !e.held:
		e.held = true
		close(granted)
	case len(e.waiting[p]) < maxWaiting:
		e.waiting[p] = append(e.waiting[p], granted)
	default:
		return nil, false
	}
	return granted, true
}

// leave is false if the entry was granted meanwhile.
func (e *cacheEntry[T]) leave(p Priority, granted chan struct{}) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	i := slices.Index(e.waiting[p], granted)
	if i >= 0 {
		e.waiting[p] = slices.Delete(e.waiting[p], i, i+1)
	}
	return i >= 0
}

func (e *cacheEntry[T]) release() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for p, queue := range slices.Backward(e.waiting[:]) {
		if len(queue) > 0 {
			close(queue[0])
			e.waiting[p] = queue[1:]
			return
		}
	}
	e.held = false
}
