package esdb

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/metadata"

	"pin.internal/identity/internal/eventstore"
)

const (
	maxCalls     = 64
	maxRedirects = 2
)

// pool lends each client to one goroutine at a time, at the price of a
// connection per concurrent call. A client cannot be shared through an outage:
// one failed discovery kills it and blocks its other users for ever, and
// closing it under them panics.
type pool struct {
	config      *client.Configuration
	callTimeout time.Duration
	lifetime    context.Context
	end         context.CancelFunc
	calls       chan struct{}

	mu   sync.Mutex
	idle []*client.Client
}

func newPool(config *client.Configuration, log *slog.Logger) *pool {
	p := &pool{config: config, callTimeout: callTimeout, calls: make(chan struct{}, maxCalls)}
	p.lifetime, p.end = context.WithCancel(context.Background())
	config.Logger = func(_ client.LogLevel, format string, args ...any) {
		if p.lifetime.Err() == nil {
			log.Debug("EventStoreDB client", "detail", fmt.Sprintf(format, args...))
		}
	}
	return p
}

type request[T any] func(context.Context, *client.Client) (T, error)

// call runs a request in a goroutine of its own, because a client that is
// connecting ignores its context. The request outlives a caller that gives up:
// only its own time-out tells a dead connection from an impatient caller.
func call[T any](ctx context.Context, p *pool, do request[T]) (none T, _ error) {
	if err := p.interrupted(ctx); err != nil {
		return none, err
	}
	limit, cancel := context.WithTimeout(p.lifetime, p.callTimeout)
	select {
	case p.calls <- struct{}{}:
	case <-ctx.Done():
		cancel()
		return none, p.interrupted(ctx)
	case <-limit.Done():
		cancel()
		return none, eventstore.Unavailable(limit.Err())
	}

	var result T
	verdict := make(chan error, 1)
	go func() {
		defer cancel()
		defer func() { <-p.calls }()
		c, err := p.take()
		if err == nil {
			result, err = onLeader(limit, c, do)
			err = translate(err)
			p.giveBack(c, err)
		}
		verdict <- err
	}()

	select {
	case <-ctx.Done():
		return none, p.interrupted(ctx)
	case <-limit.Done(): // also how the goroutine says that it has finished
	}
	select {
	case err := <-verdict:
		return result, err
	default:
		return none, eventstore.Unavailable(limit.Err())
	}
}

// onLeader keeps a follower from answering with stale data. The client drops
// its own requires-leader header, and when refused moves to the leader but does not retry.
func onLeader[T any](ctx context.Context, c *client.Client, do request[T]) (T, error) {
	ctx = metadata.AppendToOutgoingContext(ctx, "requires-leader", "true")
	for redirects := 0; ; redirects++ {
		result, err := do(ctx, c)
		if redirects == maxRedirects || !hasCode(err, client.ErrorCodeNotLeader) {
			return result, err
		}
	}
}

// interrupted returns the error for a caller whose context or store has ended.
func (p *pool) interrupted(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return eventstore.Unavailable(ctx.Err())
	case p.lifetime.Err() != nil:
		return eventstore.Unavailable(errClosed)
	default:
		return nil
	}
}

func (p *pool) take() (*client.Client, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c, nil
	}
	return client.NewClient(p.config)
}

// giveBack drops every idle client after an outage: each would fail once in the same way.
func (p *pool) giveBack(c *client.Client, outcome error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
	if errors.Is(outcome, eventstore.ErrUnavailable) || p.lifetime.Err() != nil {
		p.closeIdle()
	}
}

func (p *pool) close() {
	p.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeIdle()
}

func (p *pool) closeIdle() {
	for _, c := range p.idle {
		_ = c.Close() // always nil
	}
	p.idle = nil
}
