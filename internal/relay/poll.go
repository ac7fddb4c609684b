package relay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
)

const (
	pollLookEvery = 100 * time.Millisecond
	// pollArchiveTime is the longest that old signals keep newer ones from their answer.
	pollArchiveTime = 4 * time.Second
	// ignoredAfter is how many answers may hold a signal before the user's urgent ones go past it.
	ignoredAfter = 3
)

// SignalRefusal is why a receiver does not take a signal, as RFC 8935 and RFC 8936 have it.
type SignalRefusal struct {
	Code string `json:"err"`
}

func (s SignalRefusal) after(text string) string {
	if s.Code == "" {
		return text
	}
	return text + ": " + s.Code
}

// Poll is a receiver's request under RFC 8936.
type Poll struct {
	Acknowledged []id.Event
	Refused      map[id.Event]SignalRefusal
	Most         int
	// Wait ends the waiting for a first signal.
	Wait context.Context
}

// Poll returns a stream's signals by their ids, until they are acknowledged or refused.
// The answer has no order, so it holds one for each user.
func (r Relay) Poll(ctx context.Context, s *Stream, p Poll) (signals map[id.Event]string, more bool, err error) {
	var outcomes []outcome
	for _, signal := range p.Acknowledged {
		outcomes = append(outcomes, outcome{delivery: &delivery{ID: signal}})
	}
	for signal, refusal := range p.Refused {
		why := &failure{givenUp: Refused, detail: refusal.after("it reports an error")}
		outcomes = append(outcomes, outcome{delivery: &delivery{ID: signal}, failure: why})
	}
	var spent time.Duration // a poll has no time to wait for the archive twice
	for err = r.settle(ctx, s.name(), outcomes); err == nil; s, err = r.Receivers.Stream(ctx, s.Client, s.ID) {
		var turns []*turn
		if s.Status == StreamEnabled && s.PushURL == "" {
			turns, err = r.due(ctx, s, room{}.leftOf(p.Most+1))
		}
		if err == nil {
			began := time.Now()
			signals, more, err = r.handOut(ctx, s, turns, p.Most, spent < pollArchiveTime/8)
			spent += time.Since(began)
		}
		if err != nil || len(signals) > 0 || p.Most == 0 || turns == nil && !wait.For(p.Wait, pollLookEvery) {
			break
		}
	}
	return signals, more, err
}

func (r Relay) handOut(
	ctx context.Context, s *Stream, turns []*turn, most int, mayRead bool,
) (signals map[id.Event]string, more bool, _ error) {
	slices.SortFunc(turns, func(a, b *turn) int { return cmp.Compare(b.left[0].Age, a.left[0].Age) })
	turns, signals, more = turns[:min(most, len(turns))], map[id.Event]string{}, len(turns) > most
	if mayRead {
		r.loadArchivedForPoll(ctx, s, turns)
	}
	var outcomes []outcome
	for _, t := range turns {
		d, others := nextToHandOut(t.left)
		if outcomes = append(outcomes, others...); d == nil {
			continue
		}
		for _, earlier := range t.left[:slices.Index(t.left, d)] {
			if disables(d.letter.signal) && earlier.letter.amends != nil {
				outcomes = append(outcomes, outcome{delivery: earlier, becomesAmends: true})
			}
		}
		why, err := r.prepare(ctx, s.name(), d, !d.After.IsZero())
		if why == nil && err == nil {
			why = &failure{trouble: NotPolled, detail: notPolled}
			signals[d.ID], err = r.Tokens.IssueSignal(ctx, s.Client, d.letter.signal)
		}
		if err != nil {
			return nil, false, err
		}
		outcomes, more = append(outcomes, outcome{delivery: d, failure: why}), more || len(t.left) > len(others)+1
	}
	return signals, more, r.settle(ctx, s.name(), outcomes)
}

func (r Relay) loadArchivedForPoll(ctx context.Context, s *Stream, turns []*turn) {
	ctx, cancel := context.WithTimeout(ctx, pollArchiveTime)
	defer cancel()
	var readers errgroup.Group
	readers.SetLimit(usualWidth)
	for _, t := range turns {
		if first := t.left[0]; first.After.IsZero() || first.Failures > 0 { // or else her oldest has just failed to be read
			readers.Go(func() error { r.loadArchived(ctx, s, archivedOf(t.left)); return nil })
		}
	}
	_ = readers.Wait() // each delivery has its own failure
}

// nextToHandOut picks one of a user's letters, and says which of the others are to wait.
func nextToHandOut(letters []*delivery) (next *delivery, others []outcome) {
	for _, d := range letters {
		switch {
		case next != nil && next.Failures < ignoredAfter:
			return next, others
		case d.unreadable != nil:
			others = append(others, outcome{delivery: d, failure: d.unreadable})
		case d.Overtaken && d.letter.amends != nil:
			others = append(others, outcome{delivery: d, becomesAmends: true})
		case d.archived:
			others = append(others, outcome{delivery: d, unread: true})
		case !d.After.IsZero() && !d.letter.urgent:
			others = append(others, outcome{delivery: d, held: true})
		case next == nil || d.Failures < next.Failures:
			next = d
		}
	}
	return next, others
}
