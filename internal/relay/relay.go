// Package relay tells other systems of what the log has stored: at least once, and in order for each user.
//
// A receiver is a topic of Kafka, a webhook, a stream of Shared Signals, an app's back channel, or the accounts' owners.
// Each says which letters an event gives it. The letters wait in one queue, and each receiver has a sender that empties its part.
// So one busy user, one refused message or one broken receiver delays nothing else.
package relay

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/wait"
)

// lookEvery is how often the relay looks for retries, and for letters that another process has queued.
const lookEvery = time.Second

// Outbox is the queue together with the log that its rows point at. It is all that a command needs to queue letters, and it sends none.
type Outbox struct {
	// Store is the whole log, and Live the part of it that needs no archive.
	Store, Live eventstore.Store
	Decoder     *subscription.Decoder
	Vault       *vault.Vault
	Receivers   Receivers
}

// Relay follows the log, and sends what is in the outbox.
type Relay struct {
	Outbox
	Tokens  *token.Authority
	Postman notices.Postman
	Kafka   Kafka
	Atlas   geo.Atlas
	Tracer  trace.Tracer
	Log     *slog.Logger
	// HangsAfter is the longest that a try keeps an urgent letter waiting, and that Kafka keeps the relay from its next batch.
	HangsAfter time.Duration
}

// forwarding is the relay on the replica that holds the lease.
type forwarding struct {
	Relay
	lease   *subscription.Lease
	topics  map[string]*topic
	running sync.WaitGroup

	mu      sync.Mutex
	senders map[string]*sender
}

// Forward relays for as long as this replica holds the lease.
func (r Relay) Forward(ctx context.Context, lease *subscription.Lease) error {
	f := &forwarding{Relay: r, lease: lease, topics: map[string]*topic{}, senders: map[string]*sender{}}
	f.HangsAfter = cmp.Or(r.HangsAfter, 500*time.Millisecond)
	if err := f.dropUnusedTopics(ctx); err != nil {
		return err
	}
	defer f.running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, name := range r.Kafka.topics() {
		f.topics[name] = &topic{Name: name}
	}
	for _, t := range f.topics {
		f.running.Go(func() { t.keepConnected(ctx, f) })
	}
	f.running.Go(func() { f.watchQueue(ctx) })
	for batch, err := range r.Store.Subscribe(ctx, lease.At()) {
		if err == nil {
			err = f.forward(ctx, batch)
		}
		if err == nil {
			err = lease.Advance(ctx, batch.End)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// forward returns nil once each of a batch's letters has arrived or is in the queue.
func (f *forwarding) forward(ctx context.Context, batch eventstore.Batch) error {
	stored, err := f.Decoder.Decode(ctx, batch.Records, mayBeHeardOf)
	stored = slices.DeleteFunc(stored, func(s events.Stored) bool {
		return !isPublished(s.Event) && !isMessage(s.Event) && signalsOf(s) == nil
	})
	if err != nil || len(stored) == 0 {
		return err
	}
	letters, err := f.Receivers.address(ctx, stored)
	if err == nil {
		err = f.queue(ctx, letters)
	}
	if err == nil {
		letters, err = f.publishAtOnce(ctx, stored)
	}
	if err != nil {
		return err
	}
	return f.queue(ctx, letters)
}

func (f *forwarding) queue(ctx context.Context, letters addressed) error {
	err := f.Receivers.add(ctx, letters)
	f.wake(ctx, letters.receivers...)
	return err
}

func (f *forwarding) watchQueue(ctx context.Context) {
	for range wait.Every(ctx, lookEvery) {
		names, err := f.Receivers.awaited(ctx)
		if f.wake(ctx, names...); err != nil && ctx.Err() == nil {
			f.Log.ErrorContext(ctx, "the receivers' queue cannot be read", "reader", subscription.Relay, "error", err)
		}
	}
}
