package projections

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
)

const (
	// sharedWriteTimeout is the longest that one read model's locked table can delay the others.
	sharedWriteTimeout = time.Second
	loneWriteTimeout   = 5 * time.Second
	catchUpPause       = 500 * time.Millisecond
)

// projector fills the read models while this replica holds the lease. Those at the head share
// one subscription and one write. A model that is behind, or whose write fails, catches up
// alone and then joins them again.
type projector struct {
	*ReadModels
	lease    *subscription.Lease
	log      *slog.Logger
	catchUps sync.WaitGroup

	mu      sync.Mutex
	sharing []*follower
	// next is the position that the subscription's next batch follows.
	next eventstore.Position
}

// follower is a read model, and the bookmark that its next write expects to find.
type follower struct {
	*model
	bookmark
}

// Project keeps the read models up to date whenever this replica holds the projector's lease, until ctx ends.
func (m *ReadModels) Project(ctx context.Context, log *slog.Logger) {
	subscription.Run(ctx, m.db, subscription.Projector, log, func(ctx context.Context, lease *subscription.Lease) error {
		return m.project(ctx, lease, log)
	})
}

func (m *ReadModels) project(ctx context.Context, lease *subscription.Lease, log *slog.Logger) error {
	start, err := m.FurthestBookmark(ctx)
	if err != nil {
		return err
	}
	p := &projector{ReadModels: m, lease: lease, log: log, next: start}
	defer p.catchUps.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, model := range m.models {
		f := &follower{model: model}
		if m.db.QueryRow(ctx, selectBookmark, model.name).Scan(&f.at, &f.key) != nil || !p.join(f) {
			p.catchUps.Go(func() { p.catchUp(ctx, model) })
		}
	}
	// The next batch is read and checked while this one is written.
	var writing errgroup.Group
	writing.SetLimit(1)
	defer func() { _ = writing.Wait() }()
	for batch, err := range m.store.Subscribe(ctx, start) {
		if err != nil {
			return err
		}
		stored, err := m.decode(ctx, batch.Records)
		if err != nil {
			return err
		}
		writing.Go(func() error {
			p.writeShared(ctx, stored, batch.End)
			return nil
		})
	}
	return ctx.Err()
}

func (p *projector) writeShared(ctx context.Context, stored []events.Stored, end eventstore.Position) {
	p.mu.Lock()
	due := slices.DeleteFunc(slices.Clone(p.sharing), func(f *follower) bool { return !f.at.Before(end) })
	p.next = end
	p.mu.Unlock()

	// Each model that this leaves behind finds and logs its own error, if it has one.
	_ = p.write(ctx, sharedWriteTimeout, due, stored, end)

	p.mu.Lock()
	defer p.mu.Unlock()
	p.sharing = slices.DeleteFunc(p.sharing, func(f *follower) bool {
		behind := f.at.Before(end)
		if behind {
			p.catchUps.Go(func() { p.catchUp(ctx, f.model) })
		}
		return behind
	})
}

// catchUp projects one model alone, until it can join the others without a gap.
func (p *projector) catchUp(ctx context.Context, model *model) {
	for ctx.Err() == nil {
		f, err := p.writeUpToHead(ctx, model)
		if errors.Is(err, errBookmarkMoved) { // after a rebuild, queries should not have to wait for the pause
			f, err = p.writeUpToHead(ctx, model)
		}
		if err == nil && p.join(f) {
			return
		}
		if err == nil {
			continue
		}
		if ctx.Err() == nil && !errors.Is(err, errBookmarkMoved) {
			p.log.ErrorContext(ctx, "a read model has stopped and will try again",
				"reader", subscription.Projector, "readModel", model.name, "error", err)
		}
		wait.For(ctx, catchUpPause)
	}
}

func (p *projector) writeUpToHead(ctx context.Context, model *model) (*follower, error) {
	from, err := p.install(ctx, model)
	if err != nil {
		return nil, err
	}
	head, err := p.store.Head(ctx)
	if err != nil {
		return nil, err
	}
	f := &follower{model, from}
	return f, p.eachBatch(ctx, id.User{}, from.at, head, func(stored []events.Stored, end eventstore.Position) error {
		return p.write(ctx, loneWriteTimeout, []*follower{f}, stored, end)
	})
}

func (p *projector) join(f *follower) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if f.at.Before(p.next) {
		return false
	}
	p.sharing = append(p.sharing, f)
	return true
}
