package commands

import (
	"context"
	"sync"

	"pin.internal/identity/internal/platform/id"
)

// keyQueue lets one change at a time use an idempotency key, even for different users.
type keyQueue struct {
	holders sync.Map // of channels that close on release
}

func (q *keyQueue) acquire(ctx context.Context, key id.IdempotencyKey) (release func(), _ error) {
	released := make(chan struct{})
	for {
		holder, held := q.holders.LoadOrStore(key, released)
		if !held {
			return func() { q.holders.Delete(key); close(released) }, nil
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
