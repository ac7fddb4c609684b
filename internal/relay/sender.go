package relay

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/wait"
)

const (
	// turnsPerUser keeps one user whose letters all hang from filling a receiver's width.
	turnsPerUser = 3
	// lastCall is how long a replica that stops goes on to note what has arrived.
	lastCall = time.Second
)

// sender empties one receiver's part of the queue. It starts a turn for one user after another, and waits for none of them.
type sender struct {
	*forwarding
	name  string
	woken chan struct{}
	// to is the receiver as the last step found it.
	to receiver

	mu        sync.Mutex
	turns     []*turn
	unsettled []outcome
	// quietUntil is the end of a wait that the receiver has asked for.
	quietUntil time.Time
}

// wake has the senders of some receivers look at the queue.
func (f *forwarding) wake(ctx context.Context, names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if f.senders[name] == nil {
			s := &sender{forwarding: f, name: name, woken: make(chan struct{}, 1)}
			f.senders[name] = s
			f.running.Go(func() { s.run(ctx) })
		}
		f.senders[name].nudge()
	}
}

func (s *sender) nudge() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *sender) run(ctx context.Context) {
	for !s.retire() {
		select {
		case <-s.woken:
			if err := s.step(ctx); err != nil && ctx.Err() == nil {
				s.complain(ctx, err)
				wait.For(ctx, lookEvery)
			}
		case <-ctx.Done():
			stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCall)
			_, _ = s.catchUp(stopping) // or else they are sent again
			cancel()
			return
		}
	}
}

func (s *sender) complain(ctx context.Context, err error) {
	s.Log.ErrorContext(ctx, "a receiver's messages cannot be sent", "reader", subscription.Relay, "receiver", s.name, "error", err)
}

// retire ends a sender that has nothing in hand.
func (s *sender) retire() bool {
	s.forwarding.mu.Lock()
	defer s.forwarding.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	idle := len(s.woken)+len(s.turns)+len(s.unsettled) == 0 && time.Now().After(s.quietUntil)
	if idle {
		delete(s.senders, s.name)
	}
	return idle
}

// step reads the receiver anew, so that a pause, a removal or a new secret takes effect at once.
func (s *sender) step(ctx context.Context) error {
	hand, err := s.catchUp(ctx)
	if err != nil {
		return err
	}
	to, err := s.find(ctx, s.name)
	if errors.Is(err, fault.NotFound) {
		return s.Receivers.dropOrphans(ctx, s.name)
	} else if err != nil {
		return err
	}
	free := hand.leftOf(to.width())
	if s.isQuiet(to) || free.turns <= 0 {
		return nil
	}
	turns, err := s.due(ctx, to, free)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range turns {
		t.isReading = len(archivedOf(t.left)) > 0 &&
			!slices.ContainsFunc(s.turns, func(other *turn) bool { return other.stream == t.stream && other.isReading })
		t.ends, s.turns = time.Now().Add(s.HangsAfter), append(s.turns, t)
		s.running.Go(func() { s.take(ctx, to, t) })
		if len(t.left) > 1 && len(turns) < free.turns { // this user's letters may have hidden another's
			s.nudge()
		}
	}
	return nil
}

// isQuiet reports whether a wait is in force. One ends when its receiver is changed, say to another URL.
func (s *sender) isQuiet(to receiver) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !reflect.DeepEqual(to, s.to) {
		s.to, s.quietUntil = to, time.Time{}
	}
	return time.Now().Before(s.quietUntil)
}

// leftOf turns the room that is taken into that which is left. It keeps a quarter of a width for the first tries of recent letters.
func (r room) leftOf(width int) room {
	r.turns = width - r.turns
	r.forBacklog = max(0, min(r.turns, width-width/4-r.forBacklog))
	return r
}

// catchUp settles the outcomes so far, and returns what is under way beyond those.
func (s *sender) catchUp(ctx context.Context) (taken room, _ error) {
	s.mu.Lock()
	now, outcomes, hanging := time.Now(), s.unsettled, map[string]int{}
	hand := room{turns: len(s.turns)}
	for _, t := range s.turns {
		if t.isBacklog {
			hand.forBacklog++
		}
		if len(t.left) == 0 {
			continue
		}
		if hanging[t.stream]++; now.Before(t.ends) || hanging[t.stream] >= turnsPerUser {
			hand.busyStreams = append(hand.busyStreams, t.stream)
		}
		hand.inFlight = append(hand.inFlight, t.left[0].ID)
	}
	s.mu.Unlock()
	if err := s.settle(ctx, s.name, outcomes); err != nil {
		return hand, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsettled = slices.Clone(s.unsettled[len(outcomes):])
	return hand, nil
}
