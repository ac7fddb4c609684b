package journal

import (
	"context"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// parallelLoads lets the loads share their queries.
const parallelLoads = 128

// Peek returns the present state of many users, and leaves the cache to those who sign in. A damaged user's says so.
func (j *Journal) Peek(ctx context.Context, users []id.User) ([]*user.User, error) {
	states := make([]*user.User, len(users))
	return states, SideBySide(ctx, len(users), func(ctx context.Context, i int) error {
		l, err := j.catchUp(ctx, users[i], loaded{})
		if states[i] = l.user; err == nil && l.lacksKey() {
			states[i].ApplyDamage(0)
		}
		return err
	})
}

// SideBySide does the work of many users so that their loads share queries, and their appends commits.
func SideBySide(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLoads)
	for i := range n {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
