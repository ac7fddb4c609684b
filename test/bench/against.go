package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
)

const turns = 7

// compare takes turns with another release, so that a machine whose speed drifts favours neither. Then it upgrades that one's database.
func compare(ctx context.Context, wanted *regexp.Regexp) error {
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
	for _, part := range []struct {
		name string
		run  func(context.Context, [2]*rig) error
	}{{"refresh", compareRefreshes}, {"sign-in", compareSignIns}, {"pin", comparePins}, {"projector", compareProjectors}} {
		if wanted.MatchString(part.name) {
			if err := part.run(ctx, sides); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	if *only != "upgrade" {
		return nil
	}
	sides[0].stop()
	return sides[1].upgrade(ctx)
}

func compareRefreshes(ctx context.Context, sides [2]*rig) error {
	for _, cached := range []int{100, *users} {
		if err := errors.Join(sides[0].restartWith(ctx, cached), sides[1].restartWith(ctx, cached)); err != nil {
			return err
		}
		name := fmt.Sprint("refresh, with a cache of ", cached)
		if err := takeTurns(ctx, sides, []string{name}, func(r *rig) ([]sample, error) {
			load, err := r.cycle(ctx, fmt.Sprint("refresh-", cached), *users, r.refreshOne)
			return []sample{load}, err
		}); err != nil {
			return err
		}
	}
	return nil
}

func compareSignIns(ctx context.Context, sides [2]*rig) error {
	var (
		before [2]map[string]int64
		counts = map[*rig]int{}
	)
	for i, r := range sides {
		if err := r.restartWith(ctx, *users); err != nil {
			return err
		}
		before[i], _ = r.tableSizes(ctx) // a failure shows as a figure that makes no sense
	}
	if err := takeTurns(ctx, sides, []string{"SMS request and confirm", "sign-out"}, func(r *rig) ([]sample, error) {
		signIns, signOuts, err := r.signInsAndOuts(ctx)
		counts[r] += len(signIns.times)
		return []sample{signIns, signOuts}, err
	}); err != nil {
		return err
	}
	for i, r := range sides {
		after, _ := r.tableSizes(ctx)
		sayGrowth([]string{"  stored for both", "  by the other release"}[i], before[i], after, counts[r])
	}
	return nil
}

func comparePins(ctx context.Context, sides [2]*rig) error {
	if err := errors.Join(sides[0].enrolPinOwners(ctx), sides[1].enrolPinOwners(ctx)); err != nil {
		return err
	}
	return takeTurns(ctx, sides, []string{"PIN on a known device", "step-up by PIN"}, func(r *rig) ([]sample, error) {
		signIns, err := r.cycle(ctx, "pin", len(r.pinOwners), r.signInByPin)
		stepUps, stepUpErr := r.cycle(ctx, "step-up", len(r.pinOwners), r.stepUpByPin)
		return []sample{signIns, stepUps}, errors.Join(err, stepUpErr)
	})
}

// compareProjectors holds the projector's lease while events pile up, a sign-in among every ten refreshes. Then it times the catching up.
func compareProjectors(ctx context.Context, sides [2]*rig) error {
	const rounds = 3
	return takeTurns(ctx, sides, []string{"projector alone, in events"}, func(r *rig) ([]sample, error) {
		before, err := r.head(ctx)
		_, holdErr := r.db.Exec(ctx, `update readers set holder = $2, renewed_at = now() + interval '1h' where name = $1`,
			subscription.Projector, uuid.NewString())
		if err := cmp.Or(err, holdErr); err != nil {
			return nil, err
		}
		for round := range rounds {
			if _, err := each(ctx, *users, func(i int) error {
				if (i+round)%11 == 0 {
					_, err := r.signInFrom(caller{Device: r.accounts[i].from}, r.accounts[i].phone)
					return err
				}
				return r.refreshOne(i)
			}); err != nil {
				return nil, err
			}
		}
		head, err := r.head(ctx)
		if err := cmp.Or(err, r.awaitReader(ctx, subscription.Relay), r.awaitReader(ctx, subscription.Tree)); err != nil {
			return nil, err
		}
		if _, err := r.db.Exec(ctx, `update readers set holder = null where name = $1`, subscription.Projector); err != nil {
			return nil, err
		}
		var from eventstore.Position // the clock starts at its first write, so that waiting for the lease does not count
		if err := until(ctx, func() bool {
			return r.db.QueryRow(ctx, `select position from read_models order by 1 limit 1`).Scan(&from) == nil && before.Before(from)
		}); err != nil {
			return nil, err
		}
		took, err := timed(func() error { return r.awaitReader(ctx, subscription.Projector) })
		return []sample{{times: make([]time.Duration, head.Commit-from.Commit), elapsed: took}}, err
	})
}

// restartWith gives the service a cache of so many users, and has everyone refresh.
func (r *rig) restartWith(ctx context.Context, cached int) error {
	if err := r.restart(ctx, "--cached-users", fmt.Sprint(cached)); err != nil {
		return err
	}
	if _, err := each(ctx, *users, r.refreshOne); err != nil {
		return err
	}
	_, err := r.db.Exec(ctx, `vacuum analyze`) // or the plans are those for empty tables, for up to a minute
	return err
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
