package app

import (
	"context"
	"time"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/maintenance"
)

const forgetEvery = time.Minute

func (a *App) forgetUnused(ctx context.Context, lease *subscription.Lease) error {
	for {
		next, err := maintenance.Forgetter{Journal: a.journal, ReadModels: a.readModels, Metrics: a.metrics,
			Now: a.stores.Now}.Forget(ctx, lease.At(), a.config.ForgetUnusedAfter)
		switch {
		case err != nil:
		case next != lease.At():
			err = lease.Advance(ctx, next)
		default:
			select {
			case <-time.After(forgetEvery):
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
}
