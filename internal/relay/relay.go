// Package relay publishes integration events to Kafka through Watermill: at
// least once, in order per user, and only what the log has stored.
package relay

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ThreeDotsLabs/watermill/message"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/subscription"
	"pin.internal/identity/internal/telemetry"
)

// Watermill sends one message at a time, so users are spread over lanes that send side by side.
const lanes = 32

// Relay forwards the log to Kafka.
type Relay struct {
	Store  eventstore.Store
	Vault  *vault.Vault
	Kafka  Kafka
	Tracer trace.Tracer
}

// Forward relays for as long as this replica holds the lease.
func (r Relay) Forward(ctx context.Context, lease *subscription.Lease) error {
	// Kafka calls ignore contexts. One that is stuck is left to its own time-out,
	// so that it delays neither a shutdown nor another replica's lease.
	finished := make(chan error, 1)
	go func() { finished <- r.forward(ctx, lease) }()
	select {
	case err := <-finished:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r Relay) forward(ctx context.Context, lease *subscription.Lease) error {
	publisher, err := r.Kafka.connect()
	if err != nil {
		return err
	}
	defer publisher.Close()
	for batch, err := range r.Store.Subscribe(ctx, lease.At()) {
		if err != nil {
			return err
		}
		messages, err := r.messagesFor(ctx, batch)
		if err != nil {
			return err
		}
		if err := r.publish(ctx, publisher, lease, messages); err != nil {
			return err
		}
		if err := lease.Advance(ctx, batch.End); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r Relay) messagesFor(ctx context.Context, batch eventstore.Batch) ([]outgoing, error) {
	stored, err := events.DecodeWanted(batch.Records, isPublished)
	if err != nil {
		return nil, err
	}
	if err := r.Vault.Open(ctx, stored); err != nil {
		return nil, err
	}
	messages := make([]outgoing, len(stored))
	for i, s := range stored {
		p, _ := translate(s)
		if messages[i], err = messageOf(s, p); err != nil {
			return nil, fmt.Errorf("event %s: %w", s.ID, err)
		}
	}
	return messages, nil
}

// publish returns nil once Kafka has acknowledged every message.
func (r Relay) publish(ctx context.Context, publisher message.Publisher, lease *subscription.Lease, messages []outgoing) error {
	byLane := map[byte][]outgoing{}
	for _, m := range messages {
		lane := m.user[0] % lanes
		byLane[lane] = append(byLane[lane], m)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, lane := range byLane {
		group.Go(func() error {
			for _, m := range lane {
				if err := cmp.Or(ctx.Err(), lease.Check()); err != nil {
					return err
				}
				if err := r.publishOne(ctx, publisher, m); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// publishOne goes on with the trace of the request that appended the event.
func (r Relay) publishOne(ctx context.Context, publisher message.Publisher, m outgoing) error {
	ctx, span := r.Tracer.Start(telemetry.Continue(ctx, m.traceparent), "publish "+m.topic, trace.WithSpanKind(trace.SpanKindProducer))
	defer span.End()
	m.message.Metadata.Set("traceparent", telemetry.Traceparent(ctx))
	if err := publisher.Publish(m.topic, m.message); err != nil {
		span.SetStatus(codes.Error, "")
		return fmt.Errorf("publish to %s: %w", m.topic, err)
	}
	return nil
}
