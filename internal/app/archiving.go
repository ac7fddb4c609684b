package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/platform/telemetry"
)

// MinArchiveAge keeps in Postgres all that an idempotency key or a gateway can still ask for.
const MinArchiveAge = 48 * time.Hour

const archiveEvery = 24 * time.Hour

// Archiving says what a run moves.
type Archiving struct {
	OlderThan time.Duration
	// FileSize is archive.FileSize unless it is set.
	FileSize  int
	FullFiles bool
	// Progress, if set, hears what share of the log is in the archive.
	Progress func(share float64)
}

// Archived is what a run did.
type Archived struct {
	Files, Events int
	Bytes         int64
	// HeldBy names a reader that has yet to pass an event which is old enough.
	HeldBy string
}

// KeepsArchivedEvents reports whether archiving only copies the log, as on EventStoreDB.
func (s *Stores) KeepsArchivedEvents() bool { return s.kind != PostgresEventStore }

// ArchiveLog moves old events and the tree's old leaves into the archive, and prunes the read models. Each step bears repeating.
func (s *Stores) ArchiveLog(ctx context.Context, a Archiving) (done Archived, err error) {
	limits := archive.Limits{Now: s.Now(), FileSize: cmp.Or(a.FileSize, archive.FileSize), FullFiles: a.FullFiles}
	oldEnough := limits.Now.Add(-max(a.OlderThan, MinArchiveAge))
	var slowest string
	if limits.Until, slowest, err = s.slowestReader(ctx); err != nil {
		return done, err
	}
	// The relay's checkpoint was read first, so what it had put aside by then is in the outbox.
	if limits.Before, err = s.Relay().Outbox.Oldest(ctx, oldEnough); err != nil {
		return done, err
	}
	if lag, err := subscription.Lag(ctx, s.Events, limits.Until, oldEnough); err != nil {
		return done, err
	} else if lag > 0 {
		done.HeldBy = slowest
	} else if oldEnough.Sub(limits.Before) > time.Second {
		done.HeldBy = "the outbox"
	}

	mover := archive.Mover{Archive: s.Archive, Live: s.live, Chain: s.chain(), Damage: s.Damage}
	if !s.KeepsArchivedEvents() {
		mover.Leaving = s.Journal(telemetry.NewMetrics(), 1).KeepBases
	}
	if err := mover.Move(ctx, limits, func(f archive.File) {
		done.Files, done.Events, done.Bytes = done.Files+1, done.Events+f.Events, done.Bytes+f.Size
		if a.Progress != nil {
			a.Progress(float64(f.Until.Commit) / float64(limits.Until.Commit))
		}
	}); err != nil {
		return done, err
	}
	newest, err := s.Archive.Newest(ctx)
	if err != nil || newest.Number == 0 {
		return done, err
	}
	return done, errors.Join(s.ReadModels().Prune(ctx, newest.NewestAt.Add(time.Microsecond)), s.Tree().Archive(ctx, newest.Until))
}

func (s *Stores) slowestReader(ctx context.Context) (at eventstore.Position, name string, _ error) {
	head, treeErr := s.Tree().Head(ctx)
	if errors.Is(treeErr, tree.ErrNotBegun) {
		treeErr = nil
	}
	at, name = head.Position, "the tree"
	relayed, err := subscription.Checkpoint(ctx, s.DB, subscription.Relay)
	if relayed.Before(at) {
		at, name = relayed, "the relay"
	}
	readModels := s.ReadModels()
	for _, model := range readModels.Names() {
		projected, modelErr := readModels.Checkpoint(ctx, model)
		if err = cmp.Or(err, modelErr); projected.Before(at) {
			at, name = projected, "the read model "+model
		}
	}
	return at, name, cmp.Or(treeErr, err)
}

// UnarchivedAge returns the age of the oldest event that is not in the archive.
func (s *Stores) UnarchivedAge(ctx context.Context) (time.Duration, error) {
	newest, err := s.Archive.Newest(ctx)
	if err != nil {
		return 0, err
	}
	return subscription.Lag(ctx, s.Events, newest.Until, s.Now())
}

func (a *App) archiveDaily(ctx context.Context, _ *subscription.Lease) error {
	for {
		done, err := a.stores.ArchiveLog(ctx, Archiving{OlderThan: a.config.ArchiveOlderThan, FullFiles: true})
		if done.Files > 0 {
			a.config.Log.InfoContext(ctx, "archived", "events", done.Events, "files", done.Files)
			err = errors.Join(err, a.journal.Audit(ctx, events.Actor{Kind: events.Machine}, &events.AdminAccessed{
				Operation: events.ArchiveLog, Parameters: events.Parameters{"olderThan": a.config.ArchiveOlderThan.String()},
			}))
		}
		if done.HeldBy != "" {
			a.config.Log.WarnContext(ctx, "more events are old enough to archive, but a reader has not passed them", "heldBy", done.HeldBy)
		}
		pause := archiveEvery
		if err != nil && ctx.Err() == nil { // trying again at once would read the same part of the log again and again
			pause = time.Hour
			a.metrics.ArchiveFailures.Inc()
			a.config.Log.ErrorContext(ctx, "archiving has stopped and will try again", "reader", subscription.Archiver, "error", err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
