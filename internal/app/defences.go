package app

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/platform/wait"
)

const (
	copyDenialsEvery = time.Second
	forgetEvery      = time.Minute
)

// copyDenials returns the version that the replica now has. If the list cannot be read, the last copy stays in force.
func (a *App) copyDenials(ctx context.Context, known int) int {
	reading, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	version, err := a.readModels.CopyDenials(reading, &a.denied, known)
	if err != nil && ctx.Err() == nil {
		a.config.Log.ErrorContext(ctx, "the deny list cannot be read", "error", err)
	}
	return version
}

func (a *App) followDenials(ctx context.Context, version int) {
	for wait.For(ctx, copyDenialsEvery) {
		version = a.copyDenials(ctx, version)
	}
}

// forgetExpired drops the guesses that are forgiven, and the short-lived keys that an idle service would keep.
// It goes by the replica's clock, so only a fit replica may run it.
func (a *App) forgetExpired(ctx context.Context) {
	for range wait.Every(ctx, forgetEvery) {
		pruning, cancel := context.WithTimeout(ctx, probeTimeout)
		// The next round makes up for a failure.
		_ = errors.Join(a.stores.newDebts().Prune(pruning, a.stores.Now()), a.stores.shortLived().Sweep(pruning))
		cancel()
	}
}
