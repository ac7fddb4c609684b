package app

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/wait"
)

// Serve runs the replica until ctx ends, and then lets the requests in flight finish.
func (a *App) Serve(ctx context.Context, on Listeners) error {
	defer func() {
		flushing, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		_ = a.config.Traces.ForceFlush(flushing) // a collector that is away must not fail a shutdown
	}()
	// Readers outlast the listeners, since a draining query may wait for the projector.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	a.takeReading(ctx)
	denials := a.copyDenials(ctx, -1)
	workers.Go(func() { a.followDenials(background, denials) })
	workers.Go(func() { a.whileFit(background, a.runReaders) })
	workers.Go(func() { a.stores.Keys.Watch(background, a.config.Log) })
	workers.Go(func() { a.stores.Archive.Attend(background) })
	workers.Go(func() { a.keepRecords(background) })

	return a.listenOn(ctx, on)
}

func (a *App) runReaders(ctx context.Context) {
	var readers sync.WaitGroup
	defer readers.Wait()
	run := func(name subscription.Name, work func(context.Context, *subscription.Lease) error) {
		readers.Go(func() { subscription.Run(ctx, a.stores.DB, name, a.config.Log, work) })
	}
	readers.Go(func() { a.readModels.Project(ctx, a.config.Log) })
	readers.Go(func() { a.api.Admin.Requests.CarryOut(ctx) })
	readers.Go(func() { a.forgetExpired(ctx) })
	run(subscription.Relay, a.relay.Forward)
	run(subscription.Tree, a.growTree)
	run(subscription.Recorder, a.record.Keep)
	if a.config.Findings {
		detector := maintenance.Detector{Journal: a.journal, ReadModels: a.readModels, Log: a.config.Log, Staff: a.config.StaffLimits}
		run(subscription.Detector, detector.Run)
	}
	if a.config.ForgetUnusedAfter > 0 {
		forgetter := maintenance.Forgetter{Journal: a.journal, ReadModels: a.readModels, Metrics: a.metrics, Now: a.stores.Now}
		run(subscription.Forgetter, func(ctx context.Context, lease *subscription.Lease) error {
			return forgetter.Run(ctx, lease, a.config.ForgetUnusedAfter)
		})
	}
	if a.config.ArchiveOlderThan > 0 {
		run(subscription.Archiver, a.archiveDaily)
	}
}

func (a *App) growTree(ctx context.Context, _ *subscription.Lease) error {
	public, _ := url.Parse(a.config.Tokens.Issuer) // the setting was checked
	return a.stores.Tree.Grow(ctx, public.Hostname(), a.stores.Now)
}

func (a *App) archiveDaily(ctx context.Context, _ *subscription.Lease) error {
	for {
		done, err := a.stores.NewArchiver().Run(ctx, maintenance.Archiving{OlderThan: a.config.ArchiveOlderThan, FullFiles: true})
		if done.Files > 0 {
			a.config.Log.InfoContext(ctx, "archived", "events", done.Events, "files", done.Files)
			err = errors.Join(err, a.journal.Audit(ctx, events.Actor{Kind: events.Machine}, &events.AdminAccessed{
				Operation: events.ArchiveLog, Parameters: events.Parameters{"olderThan": a.config.ArchiveOlderThan.String()},
			}))
		}
		if done.HeldBy != "" {
			a.config.Log.WarnContext(ctx, "more events are old enough to archive, but a reader has not passed them", "heldBy", done.HeldBy)
		}
		pause := 24 * time.Hour
		if err != nil && ctx.Err() == nil { // trying again at once would read the same part of the log again and again
			pause = time.Hour
			a.metrics.ArchiveFailures.Inc()
			a.config.Log.ErrorContext(ctx, "archiving has stopped and will try again", "reader", subscription.Archiver, "error", err)
		}
		if !wait.For(ctx, pause) {
			return ctx.Err()
		}
	}
}
