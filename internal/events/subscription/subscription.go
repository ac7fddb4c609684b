// Package subscription runs a subscriber of the log on one replica at a time.
//
// The right to run is a lease in Postgres, timed by the database's clock. A session
// lock would not do: a frozen process keeps its session. Safety does not rest
// on the lease, though. A bookmark moves only by compare-and-swap.
package subscription

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/wait"
)

// Name is a subscriber's row in the readers table.
type Name string

// The subscribers.
const (
	Projector Name = "projector"
	Relay     Name = "relay"
	Tree      Name = "tree"
	// Recorder keeps the recovery record.
	Recorder Name = "recorder"
	// Forgetter follows far behind, and erases the numbers that never signed in.
	Forgetter Name = "forgetter"
	// Detector raises findings.
	Detector Name = "detector"
	// Archiver runs the archiving that a setting schedules.
	Archiver Name = "archiver"
)

const (
	leaseLength = 4 * time.Second
	renewEvery  = time.Second
	claimEvery  = 500 * time.Millisecond
	maxBackoff  = 4 * time.Second
)

// Bookmark returns how far a subscriber has come.
func Bookmark(ctx context.Context, db *database.DB, name Name) (at eventstore.Position, err error) {
	err = db.QueryRow(ctx, `select position from readers where name = $1`, name).Scan(&at)
	return at, err
}

// IsRunning reports whether some replica has a subscriber's lease.
func IsRunning(ctx context.Context, db *database.DB, name Name) (running bool, err error) {
	err = db.QueryRow(ctx, `select holder is not null and renewed_at >= now() - $2::interval from readers where name = $1`,
		name, leaseLength).Scan(&running)
	return running, err
}

// Run calls work whenever this replica has the lease, until ctx ends. When work
// fails, the lease is given up for a while so that another replica can try.
func Run(ctx context.Context, db *database.DB, name Name, log *slog.Logger, work func(context.Context, *Lease) error) {
	for pause := time.Duration(0); wait.For(ctx, pause); {
		lease, err := claim(ctx, db, name)
		if errors.Is(err, pgx.ErrNoRows) {
			pause = claimEvery
			continue
		}
		if err == nil {
			start := lease.At()
			if err = lease.hold(ctx, work); lease.At() != start {
				pause = 0
			}
		}
		if errors.Is(err, ErrLeaseLost) {
			log.InfoContext(ctx, "a reader of the log has lost its lease", "reader", name)
			pause = 0
			continue
		}
		pause = min(max(2*pause, 2*claimEvery), maxBackoff)
		if ctx.Err() == nil {
			log.ErrorContext(ctx, "a reader of the log has stopped and will try again", "reader", name, "error", err)
		}
	}
}

// claim takes a lease that is free, has run out, or dates from before Postgres restarted.
func claim(ctx context.Context, db *database.DB, name Name) (*Lease, error) {
	holder := uuid.NewString()
	lease, asked := &Lease{db: db, name: name, holder: holder}, time.Now()
	lease.renewed.Store(&asked)
	lease.at.Store(new(eventstore.Position))
	ctx, cancel := context.WithTimeout(ctx, leaseLength)
	defer cancel()
	err := db.QueryRow(ctx, `update readers set holder = $2, renewed_at = now()
		where name = $1 and (holder is null or renewed_at < greatest(now() - $3::interval, pg_postmaster_start_time()))
		returning position`, name, lease.holder, leaseLength).Scan(lease.at.Load())
	return lease, err
}

// Rewind brings back a bookmark that lies beyond the head, as after a restore of the log.
func Rewind(ctx context.Context, db *database.DB, store eventstore.Store, name Name) error {
	at, err := Bookmark(ctx, db, name)
	if err != nil {
		return err
	}
	head, err := store.Head(ctx)
	if err == nil && head.Before(at) {
		_, err = db.Exec(ctx, `update readers set position = $2 where name = $1`, name, head)
	}
	return err
}
