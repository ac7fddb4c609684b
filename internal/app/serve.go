package app

import (
	"context"
	"net/url"
	"sync"

	"pin.internal/identity/internal/subscription"
)

// Serve runs the replica until ctx ends, and then lets the requests in flight finish.
func (a *App) Serve(ctx context.Context, on Listeners) error {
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

	return a.listenOn(ctx, on)
}

func (a *App) growTree(ctx context.Context, _ *subscription.Lease) error {
	public, _ := url.Parse(a.server.Tokens.Issuer) // the setting was checked
	return a.server.Ledger.Tree.Grow(ctx, public.Hostname(), a.stores.Now)
}
