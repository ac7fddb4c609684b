package main

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/relay"
)

// heldLog keeps what a journal appends, so that the append can be timed without the decisions.
type heldLog struct {
	eventstore.Store
	mu      sync.Mutex
	appends map[string][][]eventstore.Record
}

func (h *heldLog) Append(_ context.Context, records []eventstore.Record) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.appends[records[0].Stream] = append(h.appends[records[0].Stream], records)
	return nil
}

// stages times each part that cannot run in parallel, alone: on refreshes, and then with a sign-in after every ten.
func (r *rig) stages(ctx context.Context) error {
	r.stop()
	for _, mix := range []string{"refreshes", "with sign-ins"} {
		before, err := r.head(ctx)
		if err != nil {
			return err
		}
		held, err := r.decide(ctx, mix != "refreshes")
		if err != nil {
			return err
		}
		for _, stage := range []struct {
			name string
			run  func() error
		}{
			{"append", func() error { return r.appendHeld(ctx, held) }},
			{"projector", func() error { return r.runAlone(ctx, subscription.Projector, nil) }},
			{"tree", func() error {
				return r.runAlone(ctx, subscription.Tree, func(ctx context.Context, _ *subscription.Lease) error {
					return r.stores.Tree.Grow(ctx, "bench", r.now)
				})
			}},
			{"relay", func() error {
				kafka := relay.Kafka{Brokers: []string{r.stack.KafkaAddress}}
				forwarder := relay.Relay{Outbox: r.stores.Outbox, Kafka: kafka, Tracer: tracer, Log: slog.Default()}
				return r.runAlone(ctx, subscription.Relay, forwarder.Forward)
			}},
		} {
			runtime.GC()
			stop := profileSelf(stage.name + " " + mix)
			took, err := timed(stage.run)
			stop()
			head, headErr := r.head(ctx)
			if err := errors.Join(err, headErr); err != nil {
				return err
			}
			say(stage.name+" alone, "+mix, "%.0f events/s", float64(head.Commit-before.Commit)/took.Seconds())
		}
	}
	return nil
}

func (r *rig) decide(ctx context.Context, withSignIns bool) (*heldLog, error) {
	const rounds = 22
	held := &heldLog{Store: r.stores.Events, appends: map[string][][]eventstore.Record{}}
	j := r.stores.NewJournal(telemetry.NewMetrics(), 2**users)
	j.Store = held
	_, err := each(ctx, *active, func(i int) (err error) {
		for round := 0; round < rounds && err == nil; round++ {
			if withSignIns && (i+round)%11 == 0 {
				err = r.signInAgain(ctx, j, i)
			} else {
				err = r.refreshIn(ctx, j, i)
			}
		}
		return err
	})
	return held, err
}

// appendHeld keeps a thousand appends waiting, on four replicas.
func (r *rig) appendHeld(ctx context.Context, held *heldLog) error {
	streams := slices.Collect(maps.Values(held.appends))
	clear(held.appends)
	replicas := []*postgres.Store{postgres.New(r.db), postgres.New(r.db), postgres.New(r.db), postgres.New(r.db)}
	_, err := drive(ctx, min(1000, len(streams)), len(streams)*len(streams[0]), false, func(i int) error {
		return replicas[i%len(replicas)].Append(ctx, streams[i%len(streams)][i/len(streams)])
	})
	return err
}

func (r *rig) runAlone(ctx context.Context, name subscription.Name, work func(context.Context, *subscription.Lease) error) error {
	var reader sync.WaitGroup
	defer reader.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	reader.Go(func() {
		if name == subscription.Projector {
			r.stores.ReadModels.Project(ctx, slog.Default())
		} else {
			subscription.Run(ctx, r.db, name, slog.Default(), work)
		}
	})
	return r.awaitReader(ctx, name)
}
