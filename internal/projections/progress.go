package projections

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
)

const (
	// longestAwait is how long a query waits for its read model before it answers 503.
	longestAwait      = 2 * time.Second
	progressPollEvery = 10 * time.Millisecond
)

// await waits until a read model has reached the head of the log as it is now.
func (m *ReadModels) await(ctx context.Context, model *model) error {
	head, err := m.store.Head(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, longestAwait)
	defer cancel()
	p := m.progress[model]
	at, reached := p.await(ctx, &p.bookmark, func(at eventstore.Position) bool { return !at.Before(head) })
	if !reached {
		p.stalled.Store(new(time.Now()))
		return fmt.Errorf("%w: the read model %s is at %s and the log at %s", fault.Unavailable, model.name, at, head)
	}
	return nil
}

// progress follows one read model, whichever replica projects it. However many
// requests wait, one goroutine polls, and none when nobody waits.
type progress struct {
	db    *database.DB
	model *model
	hints chan struct{}
	// stalled is when a query last gave up waiting.
	stalled atomic.Pointer[time.Time]

	mu       sync.Mutex
	bookmark watermark
	// newestRow moves less often than bookmark. Gateways wait on it, so that refreshes do not wake them.
	newestRow watermark
	waiters   int
	polling   bool
}

type watermark struct {
	at eventstore.Position
	// current is false while nobody polls. An old position is no lower bound, since a failover can take the log back.
	current bool
	moved   chan struct{} // closed on the next move
}

func (w *watermark) set(to eventstore.Position) {
	if (w.at != to || !w.current) && w.moved != nil {
		close(w.moved)
		w.moved = nil
	}
	w.at, w.current = to, true
}

// await returns a watermark's position once it is enough, or with false when ctx ends.
func (p *progress) await(ctx context.Context, w *watermark, enough func(eventstore.Position) bool) (eventstore.Position, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiters++
	defer func() { p.waiters-- }()
	for !w.current || !enough(w.at) {
		if ctx.Err() != nil {
			return w.at, false
		}
		if !p.polling {
			p.polling = true
			go p.poll(context.WithoutCancel(ctx))
		}
		if w.moved == nil {
			w.moved = make(chan struct{})
		}
		moved := w.moved
		p.mu.Unlock()
		select {
		case <-moved:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return w.at, true
}

// newest returns the position of the model's newest row, as of the last poll.
func (p *progress) newest() eventstore.Position {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.newestRow.at
}

// awaitNews returns once the model's newest row is not at seen, or ctx ends.
func (p *progress) awaitNews(ctx context.Context, seen eventstore.Position) {
	p.await(ctx, &p.newestRow, func(at eventstore.Position) bool { return at != seen })
}

// hint tells the poller that this replica's own projector has just moved the bookmark.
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
		wanted = p.waiters > 0
		if !wanted {
			p.polling, p.bookmark.current, p.newestRow.current = false, false, false
		}
		p.mu.Unlock()
	}
}

// refresh leaves failures to the waiters' own deadlines.
func (p *progress) refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestAwait)
	defer cancel()
	var bookmark, newestRow eventstore.Position
	query := `select position, coalesce((` + cmp.Or(p.model.newestRow, "null::bytea") + `), $2) from read_models where name = $1`
	err := p.db.QueryRow(ctx, query, p.model.name, eventstore.Position{}).Scan(&bookmark, &newestRow)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.bookmark.current, p.newestRow.current = false, false
		return
	}
	p.newestRow.set(newestRow)
	p.bookmark.set(bookmark)
}
