package eventstore

import (
	"context"
	"iter"
)

// Between yields what follows a position, and stops once it has covered until.
// The last batch may go beyond it.
func Between(ctx context.Context, store Store, after, until Position) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		if !after.Before(until) {
			return
		}
		for batch, err := range store.Subscribe(ctx, after) {
			if !yield(batch, err) || err != nil || !batch.End.Before(until) {
				return
			}
		}
	}
}
