package projections

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/reader"
)

const progressPollEvery = 20 * time.Millisecond

// progress follows the projector's checkpoint, on whichever replica it runs.
// However many wait, one goroutine polls, and none when nobody does.
type progress struct {
	db *pgxpool.Pool

	mu      sync.Mutex
	at      eventstore.Position
	moved   chan struct{} // closed and replaced on each move
	waiters int
	polling bool
}

// await returns the checkpoint once it satisfies enough, or false when ctx ends.
func (p *progress) await(ctx context.Context, enough func(eventstore.Position) bool) (eventstore.Position, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiters++
	defer func() { p.waiters-- }()
	for !enough(p.at) {
		if ctx.Err() != nil {
			return p.at, false
		}
		if !p.polling {
			p.polling = true
			go p.poll(context.WithoutCancel(ctx))
		}
		moved := p.moved
		p.mu.Unlock()
		select {
		case <-moved:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return p.at, true
}

func (p *progress) advance(to eventstore.Position) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.at.Before(to) {
		close(p.moved)
		p.at, p.moved = to, make(chan struct{})
	}
}

func (p *progress) poll(ctx context.Context) {
	for wanted := true; wanted; {
		once, cancel := context.WithTimeout(ctx, barrierTimeout)
		if at, err := reader.Checkpoint(once, p.db, reader.Projector); err == nil {
			p.advance(at)
		}
		cancel()
		time.Sleep(progressPollEvery)

		p.mu.Lock()
		p.polling = p.waiters > 0
		wanted = p.polling
		p.mu.Unlock()
	}
}
