package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/cli/apiclient"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/telemetry"
	"pin.internal/identity/internal/user"
)

const (
	horizons      = 10
	horizonLength = 3 * 24 * time.Hour
)

// archiving lets steady traffic run in the past. After each horizon, the one before it is archived.
func archiving(ctx context.Context) error {
	r, err := setUp(ctx, "", (horizons+2)*horizonLength)
	defer r.tearDown()
	if err != nil {
		return err
	}
	var (
		j, sizes = r.stores.Journal(telemetry.NewMetrics(), *users), map[int]int64{}
		rates    []float64
		peak     int64
	)
	for h := 1; h <= horizons+1; h++ {
		ago := time.Duration(horizons+2-h) * horizonLength
		if r.ago.Store(int64(ago)); h <= horizons {
			if err := r.refreshInThePast(ctx, j); err != nil {
				return err
			}
		}
		before, err := r.stores.Archive.Newest(ctx)
		run := r.command(ctx, "archive", "run", "--older-than", (ago + horizonLength/2).String())
		took, runErr := timed(run.Run)
		after, afterErr := r.stores.Archive.Newest(ctx)
		_, vacuumErr := r.stores.DB.Exec(ctx, `vacuum analyze`)
		if err := errors.Join(err, runErr, afterErr, vacuumErr); err != nil {
			return err
		}
		rates = append(rates, float64(after.Until.Commit-before.Until.Commit)/took.Seconds())
		sizes[h], peak = r.storedBytes(ctx), max(peak, run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
		say(fmt.Sprint("horizon ", h), "Postgres has %d MiB; archived %.0f events/s", sizes[h]>>20, rates[h-1])
	}
	say("archiving", "%.0f events/s at first, when every user needs a base; then %.0f, peak %d MiB", rates[0],
		slices.Sorted(slices.Values(rates[1:]))[horizons/2], peak)
	say("Postgres after ten horizons", "%.2f times its size after two", float64(sizes[horizons])/float64(sizes[2]))
	return r.readArchive(ctx)
}

func (r *rig) refreshInThePast(ctx context.Context, j *journal.Journal) error {
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.NeverSample())).Tracer("bench")
	_, err := drive(ctx, 256, *horizon, false, func(i int) error {
		ctx, span := tracer.Start(ctx, "refresh") // a real one's event has a trace
		defer span.End()
		request := journal.Request{User: r.accounts[i%*active].id, Actor: events.Actor{Kind: events.Anonymous}}
		_, err := j.Update(ctx, request, func(u *user.User, now time.Time) ([]events.Event, error) {
			return []events.Event{&events.SessionRotated{
				SessionID: id.Successor(u.ActiveSessions(now)[0].ID), ExpiresAt: now.Add(10 * horizonLength),
			}}, nil
		})
		return err
	})
	return errors.Join(err, r.awaitReaders(ctx))
}

func (r *rig) readArchive(ctx context.Context) error {
	var archived, each int
	if err := r.stores.DB.QueryRow(ctx, `select sum(events),
		sum(size) filter (where number > $1) / sum(events) filter (where number > $1) from archive_files`,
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
			_, err := apiclient.Get[struct{}](ctx, admin, "/ledger/users/"+r.accounts[turn%*active].id.String()+"/timeline", nil)
			return err
		})
	})
	if err != nil {
		return err
	}
	say("an archived user's timeline", "%s", timelines.latency())
	if *only == "verify" {
		return r.overWholeLog(ctx, "ledger verify", "ledger", "verify")
	}
	return nil
}
