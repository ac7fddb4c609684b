package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/wire"
)

func (r *rig) ledger(ctx context.Context) error {
	admin, err := r.admin(ctx)
	if err != nil {
		return err
	}
	var middle time.Time
	if err := r.stores.DB.QueryRow(ctx, `select percentile_disc(0.5) within group (order by occurred_at) from revocations`).
		Scan(&middle); err != nil {
		return err
	}
	var turn int
	pages, err := probe(ctx, 0, func() (time.Duration, error) {
		turn++
		userID, from := r.accounts[turn%*users].id.String(), middle.Format(time.RFC3339Nano)
		filters := []apiclient.Query{
			{"userId": userID}, {"actorId": userID}, {"reason": "TokenReuse"},
			{"reason": "UserLogout", "from": from}, {"order": "newest", "to": from},
		}
		return timed(func() error {
			_, err := apiclient.Get[struct{}](ctx, admin, "/ledger/revocations", filters[turn%len(filters)])
			return err
		})
	})
	if err != nil {
		return err
	}
	say("ledger page", "%s", pages.latency())
	return nil
}

func (r *rig) verify(ctx context.Context) error {
	defer r.profile(ctx, "verify")()
	if err := r.overWholeLog(ctx, "ledger verify", "ledger", "verify"); err != nil {
		return err
	}
	var bytes int
	err := r.stores.DB.QueryRow(ctx, `select pg_total_relation_size('tiles') / (select count(*) from events)`).Scan(&bytes)
	say("  the tree", "%d bytes an event", bytes)
	return err
}

func (r *rig) search(ctx context.Context) error {
	admin, err := r.admin(ctx)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(2, 2))
	searches, err := probe(ctx, 0, func() (time.Duration, error) {
		from := phoneOf(random.IntN(*users))
		forms := []map[string]string{{"deviceId": from.ID}, {"ipAddress": from.IPAddress}, {"ipAddress": from.IPAddress + "/24"}}
		return timed(func() error {
			page, err := apiclient.Post[struct{ Items []wire.Match }](ctx, admin, "/ledger/search", forms[random.IntN(len(forms))])
			if err == nil && len(page.Items) == 0 {
				return errors.New("a search found nobody")
			}
			return err
		})
	})
	if err == nil {
		say("search", "%s", searches.latency())
	}
	return err
}

func (r *rig) rebuild(ctx context.Context) error {
	return r.overWholeLog(ctx, "rebuild", "projections", "rebuild")
}

func (r *rig) overWholeLog(ctx context.Context, what string, args ...string) error {
	head, headErr := r.stores.Events.Head(ctx)
	took, err := timed(r.command(ctx, args...).Run)
	say(what, "%.0f events/s over %d, the service's peak %d MiB", float64(head.Commit)/took.Seconds(), head.Commit, r.memory("VmHWM"))
	return errors.Join(headErr, err)
}

// coldLoad times the journal itself, with an empty cache for each load.
func (r *rig) coldLoad(ctx context.Context) error {
	for i, length := range []int{200, 100_000} {
		number := phone.Number(fmt.Sprint("+7915000000", i))
		userID, err := r.stores.Vault.Enrol(ctx, number)
		if err != nil {
			return err
		}
		history, _ := device(length-3, phoneOf(i))
		history = append([]events.Event{&events.UserRegistered{Phone: events.Private(number)}}, history...)
		// The end goes in one by one, so that snapshots fall where they would in real use.
		writer, appends := r.newJournal(), slices.Collect(slices.Chunk(history[:length-100], 1000))
		for _, chunk := range slices.AppendSeq(appends, slices.Chunk(history[length-100:], 1)) {
			if err := appendTo(ctx, writer, userID, chunk); err != nil {
				return err
			}
		}
		if err := r.awaitReaders(ctx); err != nil {
			return err
		}
		var loads sample
		for range 200 {
			cold := r.newJournal()
			took, err := timed(func() error {
				_, _, err := cold.Read(ctx, journal.Request{User: userID})
				return err
			})
			if err != nil {
				return err
			}
			loads.times = append(loads.times, took)
		}
		say(fmt.Sprint("cold load, ", length, " events"), "%s", loads.latency())
	}
	return nil
}
