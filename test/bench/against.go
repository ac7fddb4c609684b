package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events/subscription"
)

const turns = 7

// compare takes turns with another release, so that a machine whose speed drifts favours neither. Then it upgrades that one's database.
func compare(ctx context.Context) error {
	var sides [2]*rig
	for i, binary := range []string{"", *against} {
		r, err := start(ctx, binary, 0)
		defer r.tearDown() // both run until the end
		if sides[i] = r; err == nil {
			err = r.signEveryoneIn(ctx)
		}
		if err != nil {
			return err
		}
	}
	for _, cached := range []int{100, *users} {
		for _, r := range sides {
			if err := r.restart(ctx, "--cached-users", fmt.Sprint(cached)); err != nil {
				return err
			}
			if _, err := each(ctx, *users, r.refreshOne); err != nil {
				return err
			}
			if _, err := r.db.Exec(ctx, `vacuum analyze`); err != nil { // or the plans are those for empty tables, for up to a minute
				return err
			}
		}
		name := fmt.Sprint("refresh, with a cache of ", cached)
		if err := takeTurns(ctx, sides, []string{name}, func(r *rig) ([]sample, error) {
			load, err := r.cycle(ctx, fmt.Sprint("refresh-", cached), *users, r.refreshOne)
			return []sample{load}, err
		}); err != nil {
			return err
		}
	}
	if err := takeTurns(ctx, sides, []string{"SMS request and confirm", "sign-out"}, func(r *rig) ([]sample, error) {
		signIns, signOuts, err := r.signInsAndOuts(ctx)
		return []sample{signIns, signOuts}, err
	}); err != nil || *only != "upgrade" {
		return err
	}
	sides[0].stop()
	return cmp.Or(sides[1].stored(ctx), sides[1].upgrade(ctx))
}

func (r *rig) signEveryoneIn(ctx context.Context) error {
	r.accounts = make([]account, *users)
	_, err := each(ctx, *users, func(i int) error {
		a := account{phone: fmt.Sprintf("+7912%07d", i), from: phoneOf(i)}
		got, err := r.signInFrom(caller{Device: a.from}, a.phone)
		a.refresh = got.RefreshToken
		r.accounts[i] = a
		return err
	})
	return err
}

// takeTurns counts the time that a side's readers need to catch up, or a slow reader would pass for a quick service.
func takeTurns(ctx context.Context, sides [2]*rig, names []string, measure func(*rig) ([]sample, error)) error {
	rates := make([][2][]float64, len(names))
	for range turns {
		for side, r := range sides {
			samples, err := measure(r)
			lag, lagErr := timed(func() error { return r.awaitReader(ctx, subscription.Projector) })
			if err := errors.Join(err, lagErr, r.awaitReaders(ctx)); err != nil {
				return err
			}
			samples[len(samples)-1].elapsed += lag
			for i, s := range samples {
				rates[i][side] = append(rates[i][side], s.rate())
			}
		}
	}
	for i, name := range names {
		var ratios []float64
		for turn := range turns {
			ratios = append(ratios, rates[i][0][turn]/rates[i][1][turn])
		}
		slices.Sort(ratios)
		say(name, "%.2f times the other release, from %.2f to %.2f; %.0f/s", ratios[turns/2], ratios[0], ratios[turns-1],
			slices.Sorted(slices.Values(rates[i][0]))[turns/2])
	}
	return nil
}

// upgrade lets the other release fill its log, and times the gap between its end and this one's first refresh.
func (r *rig) upgrade(ctx context.Context) error {
	const events = 1_000_000
	head, err := r.head(ctx)
	for ; err == nil && head.Commit < events; head, err = r.head(ctx) {
		if _, err := each(ctx, *users, r.refreshOne); err != nil {
			return err
		}
	}
	if err := cmp.Or(err, r.awaitReaders(ctx)); err != nil {
		return err
	}
	r.other = ""
	r.stop()
	migration, err := timed(r.command(ctx, "migrate").Run)
	caughtUp, startErr := timed(func() error { return r.restart(ctx) })
	say("upgrade", "%d events: %s without service, and every reader has caught up %s later", head.Commit,
		(migration + r.startTook).Round(time.Millisecond), (caughtUp - r.startTook).Round(time.Millisecond))
	if err := errors.Join(err, startErr, r.refreshOne(0), r.openStores(ctx)); err != nil {
		return err
	}
	r.env = append(r.env, "IDENTITY_CLIENT_SECRET="+r.adminSecret.Reveal())
	return r.overWholeLog(ctx, "  ledger verify", "ledger", "verify")
}
