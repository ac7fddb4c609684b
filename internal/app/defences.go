package app

import (
	"context"
	"time"
)

const (
	copyDenialsEvery = time.Second
	pruneDebtsEvery  = time.Minute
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

// keepDefences follows the deny list, and forgets the guesses that are forgiven.
func (a *App) keepDefences(ctx context.Context, version int) {
	for denials, debts := time.Tick(copyDenialsEvery), time.Tick(pruneDebtsEvery); ; {
		select {
		case <-denials:
			version = a.copyDenials(ctx, version)
		case <-debts:
			pruning, cancel := context.WithTimeout(ctx, probeTimeout)
			_ = a.stores.newDebts().Prune(pruning, a.stores.Now()) // the next try makes up for it
			cancel()
		case <-ctx.Done():
			return
		}
	}
}
