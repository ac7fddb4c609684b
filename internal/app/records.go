package app

import (
	"context"
	"time"

	"pin.internal/identity/internal/platform/wait"
)

const (
	recordEvery   = 500 * time.Millisecond
	recordTimeout = 5 * time.Second
)

// keepRecords moves into the log what waits outside it: the counts of refused sign-ins, and the audit of operators' commands.
func (a *App) keepRecords(ctx context.Context) {
	for stopping := false; !stopping; {
		stopping = !wait.For(ctx, recordEvery)
		if err := a.flushRecords(context.WithoutCancel(ctx), stopping); err != nil {
			a.config.Log.ErrorContext(ctx, "records are waiting to go into the log", "error", err)
		}
	}
}

func (a *App) flushRecords(ctx context.Context, stopping bool) error {
	if a.unfit() != nil {
		return nil //nolint:nilerr // they wait, and the reason is logged once
	}
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	if err := a.api.Public.Attempts.Refusals.Flush(ctx, stopping); err != nil || stopping {
		return err
	}
	return a.journal.DrainAuditQueue(ctx, a.stores.AuditQueue())
}
