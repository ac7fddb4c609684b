package relay

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill/message"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/wait"
)

const (
	// Watermill sends one message at a time, so many users send side by side.
	topicWidth        = 256
	reconnectPause    = time.Second
	pauseAfterRefusal = 2 * time.Second
)

// topic is a receiver that publishes through Watermill, on a connection of its own.
type topic struct {
	Name string
	// open is nil while the topic cannot be reached.
	open atomic.Pointer[connection]
}

type connection struct {
	publisher message.Publisher
	broken    chan error
	// inUse is shared by the calls under way. Closing takes it whole, and so does a message that must go alone.
	inUse sync.RWMutex
}

func (t *topic) name() string { return topicNames + t.Name }

func topicReceivers(topics []string) (names []string) {
	for _, name := range topics {
		names = append(names, topicNames+name)
	}
	return names
}

func (t *topic) width() int {
	if t.open.Load() == nil {
		return 0
	}
	return topicWidth
}

func (t *topic) lettersOf(s events.Stored) []letter {
	p, published := translateFor(t.Name, s)
	if !published {
		return nil
	}
	return []letter{{id: s.ID, send: func(ctx context.Context, f *forwarding, isRetry bool) error {
		return t.publish(ctx, f, p, isRetry)
	}}}
}

// publish sends a retry alone, since Kafka refuses a whole request for one bad message in it.
// It goes on with the trace of the request that appended the event.
func (t *topic) publish(ctx context.Context, f *forwarding, p publication, alone bool) error {
	msg, err := p.message(f.Atlas)
	c := t.open.Load()
	if err != nil || c == nil {
		return cmp.Or[error](err, &failure{trouble: Unreachable, detail: "the connection is lost"})
	}
	ctx, span := f.Tracer.Start(telemetry.Continue(ctx, p.Traceparent), "publish "+t.Name, trace.WithSpanKind(trace.SpanKindProducer))
	defer span.End()
	msg.Metadata.Set("traceparent", telemetry.Traceparent(ctx))
	if err = within(ctx, func() error { return c.publish(t.Name, msg, alone) }); err == nil {
		return nil
	}
	span.SetStatus(codes.Error, "")
	if isRefusal(err) && alone {
		f.Log.ErrorContext(ctx, "Kafka refuses a message, so that user's later ones wait", "reader", subscription.Relay,
			"topic", t.Name, "userId", p.Owner, "eventId", p.ID, "error", err)
		return &failure{trouble: Refusing, detail: err.Error(), longestPause: pauseAfterRefusal}
	}
	if !isRefusal(err) && ctx.Err() == nil && t.open.CompareAndSwap(c, nil) {
		c.broken <- err
	}
	return &failure{trouble: Unreachable, detail: err.Error()}
}

func (c *connection) publish(topic string, msg *message.Message, alone bool) error {
	lock := c.inUse.RLocker()
	if alone {
		lock = &c.inUse
	}
	lock.Lock()
	defer lock.Unlock()
	if c.publisher == nil {
		return net.ErrClosed
	}
	return c.publisher.Publish(topic, msg)
}

// within leaves a call to Kafka, which ignores contexts, to its own time-out. So one that is stuck delays no shutdown.
func within(ctx context.Context, call func() error) error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *topic) keepConnected(ctx context.Context, f *forwarding) {
	for range wait.Every(ctx, reconnectPause) {
		if err := t.connect(ctx, f); ctx.Err() == nil {
			f.Log.ErrorContext(ctx, "cannot publish to a topic, and will try again", "reader", subscription.Relay, "topic", t.Name,
				"error", err)
		}
	}
}

// connect creates the topic if it is missing, and returns once the connection is of no more use.
func (t *topic) connect(ctx context.Context, f *forwarding) error {
	c := &connection{broken: make(chan error, 1)}
	defer func() { go c.close() }()
	c.inUse.RLock()
	if err := within(ctx, func() error {
		defer c.inUse.RUnlock()
		created, err := f.Kafka.ensureTopic(t.Name)
		if created && t.Name == UsersTopic && f.lease.At() != (eventstore.Position{}) {
			f.Log.WarnContext(ctx, "the users topic was missing, and is now empty: run `identity kafka republish`")
		}
		if err == nil {
			c.publisher, err = f.Kafka.newPublisher()
		}
		return err
	}); err != nil {
		return err
	}
	t.open.Store(c)
	f.wake(ctx, t.name())
	select {
	case err := <-c.broken:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *connection) close() {
	c.inUse.Lock()
	defer c.inUse.Unlock()
	if c.publisher != nil {
		_ = c.publisher.Close() // nothing is in flight
	}
	c.publisher = nil
}

// isRefusal reports whether Kafka objects to what was sent, and would take something else.
func isRefusal(err error) bool {
	_, tooLargeToSend := errors.AsType[sarama.ConfigurationError](err)
	return tooLargeToSend || errors.Is(err, sarama.ErrMessageSizeTooLarge) || errors.Is(err, sarama.ErrMessageSetSizeTooLarge) ||
		errors.Is(err, sarama.ErrInvalidRecord)
}

// dropUnusedTopics drops what waits for a topic that is turned off, and notes whether all are.
func (f *forwarding) dropUnusedTopics(ctx context.Context) error {
	unused := slices.DeleteFunc(slices.Clone(allTopics), func(name string) bool { return slices.Contains(f.Kafka.topics(), name) })
	done, err := f.Receivers.DB.Exec(ctx, `with noted as (update deployment set without_kafka = $2 where without_kafka <> $2)
		delete from deliveries where receiver = any($1)`, topicReceivers(unused), f.Kafka.IsOff())
	if done.RowsAffected() > 0 {
		f.Log.WarnContext(ctx, "messages that waited for a topic were dropped, since it is turned off", "messages", done.RowsAffected())
	}
	return err
}
