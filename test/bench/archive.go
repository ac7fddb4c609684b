package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/telemetry"
)

const (
	horizons      = 10
	horizonLength = 3 * 24 * time.Hour
)

// archiving lets steady traffic run in the past. After each horizon, the one before it is archived.
func archiving(ctx context.Context) error {
	r, err := setUp(ctx, (horizons+2)*horizonLength)
	defer r.tearDown()
	if err != nil {
		return err
	}
	j, sizes := r.stores.NewJournal(telemetry.NewMetrics(), *users), map[int]int64{}
	for h := 1; h <= horizons; h++ {
		r.ago.Add(-int64(horizonLength))
		if err := r.refreshInThePast(ctx, j); err != nil {
			return err
		}
		var done maintenance.Archived
		stop := profileSelf(fmt.Sprint("archive-", h))
		took, err := timed(func() (err error) { // the command's audit, dated today, would hold up the next run
			done, err = r.stores.NewArchiver().Run(ctx, maintenance.Archiving{OlderThan: maintenance.MinArchiveAge})
			return err
		})
		stop()
		if _, vacuumErr := r.stores.DB.Exec(ctx, `vacuum analyze`); err != nil || vacuumErr != nil {
			return errors.Join(err, vacuumErr)
		}
		sizes[h] = r.storedBytes(ctx)
		say(fmt.Sprint("horizon ", h), "Postgres has %d MiB; archived %.0f events/s", sizes[h]>>20, float64(done.Events)/took.Seconds())
	}
	run := r.command(ctx, "archive", "run", "--older-than", "2d")
	var peak int
	took, err := timed(func() error { return runWatching(run, &peak) })
	if err != nil {
		return err
	}
	say("archive run", "%.0f events/s, peak %d MiB", float64(*horizon)/took.Seconds(), peak)
	say("Postgres after ten horizons", "%.2f times its size after two", float64(sizes[horizons])/float64(sizes[2]))
	return r.readArchive(ctx)
}

func (r *rig) refreshInThePast(ctx context.Context, j *journal.Journal) error {
	_, err := drive(ctx, 250, *horizon, false, func(i int) error { return r.refreshIn(ctx, j, i%*active) })
	return errors.Join(err, r.awaitReaders(ctx))
}

func (r *rig) readArchive(ctx context.Context) error {
	var archived, each int
	if err := r.stores.DB.QueryRow(ctx, `select sum(events),
		sum(size) filter (where number > $1)::bigint / sum(events) filter (where number > $1) from archive_files`,
		*users*10/archive.FileSize+1).Scan(&archived, &each); err != nil {
		return err
	}
	say("in the archive", "%d events; %d bytes a refresh, and %d for its leaf", archived, each, tlog.HashSize)
	admin, err := r.admin(ctx)
	if err != nil {
		return err
	}
	var turn int
	timelines, err := probe(ctx, 0, func() (time.Duration, error) {
		turn++
		return timed(func() error {
			path := "/ledger/users/" + r.accounts[turn%*active].id.String() + "/timeline"
			_, err := apiclient.All[struct{}](ctx, admin, path, apiclient.Query{})
			return err
		})
	})
	if err != nil {
		return err
	}
	say("an archived user's whole timeline", "%s", timelines.latency())
	if *only == "verify" {
		defer r.profile(ctx, "verify")()
		return r.overWholeLog(ctx, "ledger verify", "ledger", "verify")
	}
	return nil
}
