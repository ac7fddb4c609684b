// Package relay tells other systems of what the log has stored: at least once, and in order for each user.
// It publishes to Kafka through Watermill, and delivers over HTTP to webhooks, streams of Shared Signals and apps' back channels.
// The messages to the accounts' owners wait in the same table as those.
//
// The relay never waits long for a message. What Kafka does not take promptly goes into the
// outbox, and so do that user's later messages. Each topic empties its own part of the outbox.
// A message for HTTP always goes into the table of deliveries, and each receiver empties its own part of that.
// So one busy user, one refused message or one broken topic or receiver delays nothing else.
package relay

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/geo"
)

// Relay forwards the log.
type Relay struct {
	Store     eventstore.Store
	Decoder   *subscription.Decoder
	Vault     *vault.Vault
	Outbox    Outbox
	Receivers Receivers
	Tokens    *token.Authority
	Postman   notices.Postman
	Kafka     Kafka
	Atlas     geo.Atlas
	Tracer    trace.Tracer
	Log       *slog.Logger
}

// Forward relays for as long as this replica holds the lease.
func (r Relay) Forward(ctx context.Context, lease *subscription.Lease) error {
	if dropped, err := r.Outbox.keepOnly(ctx, r.Kafka.topics()); err != nil {
		return err
	} else if dropped > 0 {
		r.Log.WarnContext(ctx, "messages that waited for a topic were dropped, since it is turned off", "messages", dropped)
	}
	group, ctx := errgroup.WithContext(ctx)
	var outlets []*outlet
	for _, topic := range r.Kafka.topics() {
		o := &outlet{Relay: r, topic: topic, lease: lease, queued: make(chan struct{}, 1)}
		outlets = append(outlets, o)
		group.Go(func() error { return o.run(ctx) })
	}
	pushing := &pushers{Relay: r, lease: lease, woken: map[string]bool{}}
	defer pushing.running.Wait()
	group.Go(func() error { return pushing.run(ctx) })
	group.Go(func() error {
		for batch, err := range r.Store.Subscribe(ctx, lease.At()) {
			if err != nil {
				return err
			}
			if err := r.forward(ctx, outlets, pushing, batch); err != nil {
				return err
			}
			if err := lease.Advance(ctx, batch.End); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	return group.Wait()
}

// forward returns nil once each of a batch's messages is with Kafka or in a table.
func (r Relay) forward(ctx context.Context, outlets []*outlet, pushing *pushers, batch eventstore.Batch) error {
	stored, err := r.Decoder.Decode(ctx, batch.Records, mayBeHeardOf)
	stored = slices.DeleteFunc(stored, func(s events.Stored) bool {
		return !isPublished(s.Event) && !isMessage(s.Event) && signalsOf(s) == nil
	})
	if err != nil || len(stored) == 0 {
		return err
	}
	receivers, err := r.Receivers.queue(ctx, stored)
	if pushing.wake(ctx, receivers); err != nil || len(outlets) == 0 {
		return err
	}
	stored = slices.DeleteFunc(stored, func(s events.Stored) bool { return !isPublished(s.Event) })
	if err := r.Decoder.Open(ctx, stored); err != nil {
		return err
	}
	byTopic := map[string][]publication{}
	for _, s := range stored {
		for _, p := range publicationsOf(s) {
			byTopic[p.topic] = append(byTopic[p.topic], p)
		}
	}
	var group errgroup.Group
	for _, o := range outlets {
		group.Go(func() error { return o.offer(ctx, byTopic[o.topic]) })
	}
	return group.Wait()
}

// fetch reads the events that queued rows point at. It leaves out one that is gone, or no longer authentic.
func (r Relay) fetch(ctx context.Context, places []eventstore.Place) ([]events.Stored, error) {
	records, err := r.Store.Fetch(ctx, places)
	if err != nil {
		return nil, err
	}
	return r.Decoder.Decode(ctx, slices.Collect(maps.Values(records)), func(events.Event) bool { return true })
}

// pause reports whether it has lasted, or ctx has cut it short.
func pause(ctx context.Context, length time.Duration) (lasted bool) {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
