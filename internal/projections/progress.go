package projections

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/subscription"
)

const progressPollEvery = 10 * time.Millisecond

// progress follows the projector, on whichever replica it runs. However many
// wait, one goroutine polls, and none when nobody does.
type progress struct {
	db    *pgxpool.Pool
	hints chan struct{}

	mu         sync.Mutex
	checkpoint watermark
	// revoked is the newest revocation up to checkpoint. Gateways wait on it, so that refreshes do not wake them.
	revoked watermark
	waiters int
	polling bool
}

type watermark struct {
	at    eventstore.Position
	moved chan struct{} // closed on the next move
}

func (w *watermark) set(to eventstore.Position) {
	if w.at != to && w.moved != nil {
		close(w.moved)
		w.moved = nil
	}
	w.at = to
}

// await returns a watermark's position once it is enough, or with false when ctx ends.
func (p *progress) await(ctx context.Context, mark *watermark, enough func(eventstore.Position) bool) (eventstore.Position, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiters++
	defer func() { p.waiters-- }()
	for !enough(mark.at) {
		if ctx.Err() != nil {
			return mark.at, false
		}
		if !p.polling {
			p.polling = true
			go p.poll(context.WithoutCancel(ctx))
		}
		if mark.moved == nil {
			mark.moved = make(chan struct{})
		}
		moved := mark.moved
		p.mu.Unlock()
		select {
		case <-moved:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return mark.at, true
}

func (p *progress) newestRevocation() eventstore.Position {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.revoked.at
}

// hint tells the poller that this replica's own projector has just moved.
func (p *progress) hint() {
	select {
	case p.hints <- struct{}{}:
	default:
	}
}

func (p *progress) poll(ctx context.Context) {
	for wanted := true; wanted; {
		p.refresh(ctx)
		select {
		case <-time.After(progressPollEvery):
		case <-p.hints:
		}
		p.mu.Lock()
		p.polling = p.waiters > 0
		wanted = p.polling
		p.mu.Unlock()
	}
}

// refresh leaves failures to the waiters' own deadlines.
func (p *progress) refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, barrierTimeout)
	defer cancel()
	var checkpoint, revoked eventstore.Position
	if p.db.QueryRow(ctx, `select position, coalesce((select position from revocations order by position desc limit 1), $2)
		from readers where name = $1`, subscription.Projector, eventstore.Position{}).Scan(&checkpoint, &revoked) == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.revoked.set(revoked)
		p.checkpoint.set(checkpoint)
	}
}
