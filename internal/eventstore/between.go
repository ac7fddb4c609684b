package eventstore

import (
	"context"
	"iter"
)

// Between yields the log after one position, up to and including another. If the log ends sooner, so does it.
func Between(ctx context.Context, store Store, after, until Position) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		for at := after; at.Before(until); {
			batch, err := store.ReadAll(ctx, at)
			if err == nil && batch.End == at {
				return
			}
			if until.Before(batch.End) {
				batch = batch.Through(until)
			}
			if !yield(batch, err) || err != nil {
				return
			}
			at = batch.End
		}
	}
}
