package database

import (
	"context"
	"sync"
	"time"
)

const (
	maxGathered   = 128
	maxBacklog    = 4 // queries
	gatherTimeout = 5 * time.Second
)

// Gatherer lets small reads share a query, as appends share a commit: those that arrive while
// one query runs go together in the next. So each still sees all that was committed before it arrived.
type Gatherer[Question, Answer any] struct {
	// Query returns an answer for each question, in their order.
	Query func(context.Context, []Question) ([]Answer, error)
	// Pause comes before the first query of a run. It gathers more, for work that is in no hurry.
	Pause time.Duration

	mu      sync.Mutex
	waiting []*gathering[Question, Answer]
	running bool
}

type gathering[Question, Answer any] struct {
	questions []Question
	// deadline is that of the question which can wait longest.
	deadline time.Time
	answers  []Answer
	err      error
	done     chan struct{}
}

// Ask waits for the next query.
func (g *Gatherer[Question, Answer]) Ask(ctx context.Context, question Question) (answer Answer, _ error) {
	if err := ctx.Err(); err != nil {
		return answer, err
	}
	g.mu.Lock()
	joined, i := g.join(question)
	g.mu.Unlock()

	select {
	case <-joined.done:
		if joined.err == nil {
			answer = joined.answers[i]
		}
		return answer, joined.err
	case <-ctx.Done():
		return answer, ctx.Err()
	}
}

// Tell is Ask for work that may be skipped, and whose outcome does not matter. It is false if too much is waiting already.
func (g *Gatherer[Question, Answer]) Tell(question Question) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.waiting) > maxBacklog {
		return false
	}
	g.join(question)
	return true
}

func (g *Gatherer[Question, Answer]) join(question Question) (_ *gathering[Question, Answer], place int) {
	if last := len(g.waiting) - 1; last < 0 || len(g.waiting[last].questions) == maxGathered {
		g.waiting = append(g.waiting, &gathering[Question, Answer]{done: make(chan struct{})})
	}
	joined := g.waiting[len(g.waiting)-1]
	joined.questions, joined.deadline = append(joined.questions, question), time.Now().Add(gatherTimeout)
	if !g.running {
		g.running = true
		go g.run()
	}
	return joined, len(joined.questions) - 1
}

func (g *Gatherer[Question, Answer]) run() {
	time.Sleep(g.Pause)
	for next := g.next(); next != nil; next = g.next() {
		ctx, cancel := context.WithDeadline(context.Background(), next.deadline)
		next.answers, next.err = g.Query(ctx, next.questions)
		cancel()
		close(next.done)
	}
}

func (g *Gatherer[Question, Answer]) next() (next *gathering[Question, Answer]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running = len(g.waiting) > 0; g.running {
		next, g.waiting = g.waiting[0], g.waiting[1:]
	}
	return next
}
