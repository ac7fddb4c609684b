package maintenance

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/events/subscription"
)

// MinArchiveAge keeps in Postgres all that an idempotency key or a gateway can still ask for.
const MinArchiveAge = 48 * time.Hour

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

// Archiver moves the old part of the log out of Postgres.
type Archiver struct {
	Readers Readers
	Mover   archive.Mover
}

// Run moves old events and the tree's old leaves into the archive. Each step bears repeating.
func (s Archiver) Run(ctx context.Context, a Archiving) (done Archived, err error) {
	limits := archive.Limits{Now: s.Readers.Now(), FileSize: cmp.Or(a.FileSize, archive.FileSize), FullFiles: a.FullFiles}
	limits.Before = limits.Now.Add(-max(a.OlderThan, MinArchiveAge))
	var slowest string
	if limits.Until, slowest, err = s.Readers.slowest(ctx); err != nil {
		return done, err
	}
	if lag, err := subscription.Lag(ctx, s.Readers.Events, limits.Until, limits.Before); err != nil {
		return done, err
	} else if lag > 0 {
		done.HeldBy = slowest
	}

	if err := s.Mover.Move(ctx, limits, func(f archive.File) {
		done.Files, done.Events, done.Bytes = done.Files+1, done.Events+f.Events, done.Bytes+f.Size
		if a.Progress != nil {
			a.Progress(float64(f.Until.Commit) / float64(limits.Until.Commit))
		}
	}); err != nil {
		return done, err
	}
	newest, err := s.Mover.Newest(ctx)
	if err != nil || newest.Number == 0 {
		return done, err
	}
	return done, s.Readers.Tree.Archive(ctx, newest.Until)
}

// UnarchivedAge returns the age of the oldest event that is not in the archive.
func (s Archiver) UnarchivedAge(ctx context.Context) (time.Duration, error) {
	newest, err := s.Mover.Newest(ctx)
	if err != nil {
		return 0, err
	}
	return subscription.Lag(ctx, s.Readers.Events, newest.Until, s.Readers.Now())
}
