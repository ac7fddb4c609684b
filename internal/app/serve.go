package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/subscription"
)

const drainTimeout = 15 * time.Second

// Serve runs the replica until ctx ends, and then lets the requests in flight finish.
func (a *App) Serve(ctx context.Context, api, ops net.Listener) error {
	defer func() {
		flushing, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		_ = a.traces.ForceFlush(flushing) // a collector that is away must not fail a shutdown
	}()
	// Readers outlast the listeners, since a draining query may wait for the projector.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	workers.Go(func() { a.server.ReadModels.Project(background, a.log) })
	workers.Go(func() { subscription.Run(background, a.stores.DB, subscription.Relay, a.log, a.relay.Forward) })
	workers.Go(func() { subscription.Run(background, a.stores.DB, subscription.Tree, a.log, a.growTree) })
	if a.forgetAfter > 0 {
		workers.Go(func() { subscription.Run(background, a.stores.DB, subscription.Forgetter, a.log, a.forgetUnused) })
	}
	if a.archiveAfter > 0 {
		workers.Go(func() { subscription.Run(background, a.stores.DB, subscription.Archiver, a.log, a.archiveDaily) })
	}
	workers.Go(func() { a.stores.Keys.Watch(background, a.log) })
	workers.Go(func() { a.keepRecords(background) })

	listeners, ctx := errgroup.WithContext(ctx)
	listeners.Go(func() error { return a.listen(ctx, api, a.api) })
	listeners.Go(func() error { return a.listen(ctx, ops, a.opsHandler()) })
	return listeners.Wait()
}

func (a *App) growTree(ctx context.Context, _ *subscription.Lease) error {
	public, _ := url.Parse(a.server.Tokens.Issuer) // the setting was checked
	return a.server.Ledger.Tree.Grow(ctx, public.Hostname(), a.stores.Now)
}

func (a *App) listen(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      20 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelError),
		// Ordinary requests detach from this context. Long polls end with it.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	return errors.Join(server.Shutdown(draining), server.Close())
}
