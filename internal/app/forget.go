package app

import (
	"context"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events/subscription"
)

const forgetEvery = time.Minute

func (a *App) forgetUnused(ctx context.Context, lease *subscription.Lease) error {
	for {
		next, err := commands.Forgetter{Journal: a.journal, ReadModels: a.readModels, Metrics: a.metrics,
			Now: a.stores.Now}.ForgetUnused(ctx, lease.At(), a.config.ForgetUnusedAfter)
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
