package keyring

import (
	"context"
	"log/slog"
	"time"
)

const (
	// ReloadEvery bounds how long a replica takes to learn of a change of signing keys.
	ReloadEvery = time.Second

	reloadTimeout = 3 * time.Second
	reloadPause   = 20 * time.Millisecond
)

// Watch reloads the signing keys until ctx ends.
func (k *Keyring) Watch(ctx context.Context, log *slog.Logger) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(ReloadEvery):
		}
		err := k.Reload(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.ErrorContext(ctx, "cannot reload the signing keys", "error", err)
		}
		failing = err != nil
	}
}

// ReloadSoon reloads ahead of Watch, as another replica may have seen a new key first.
// Callers share reloads, and pace them, so forged tokens cannot load the database.
func (k *Keyring) ReloadSoon(ctx context.Context) (reloaded bool) {
	select {
	case result := <-k.reloads.DoChan("", func() (any, error) {
		time.Sleep(reloadPause)
		return nil, k.Reload(context.WithoutCancel(ctx))
	}):
		return result.Err == nil
	case <-ctx.Done():
		return false
	}
}
