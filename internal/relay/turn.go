package relay

import (
	"context"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
)

// restTime keeps a long queue from hammering a receiver that is down. A turn keeps its place in the width for so long.
const restTime = 250 * time.Millisecond

// turn is one user's letters, which are tried in order until it ends. The sender's mutex guards the last three fields.
type turn struct {
	stream    string
	isBacklog bool
	// isReading says that it waits for the archive. Another turn of its user reads none meanwhile, so that her newer letters go out.
	isReading bool
	ends      time.Time
	left      []*delivery
}

func (s *sender) take(ctx context.Context, to receiver, t *turn) {
	hangs := time.AfterFunc(s.HangsAfter, s.nudge)
	rest, err := s.tryInOrder(ctx, to, t)
	if hangs.Stop(); err != nil && ctx.Err() == nil {
		s.complain(ctx, err)
		rest = lookEvery
	}
	if rest > 0 {
		s.nudge()
		wait.For(ctx, rest)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turns = slices.DeleteFunc(s.turns, func(other *turn) bool { return other == t })
	s.nudge()
}

func (s *sender) tryInOrder(ctx context.Context, to receiver, t *turn) (rest time.Duration, _ error) {
	var gone id.Event
	for _, d := range s.loadOld(ctx, to, t) {
		o, isBehind := outcome{delivery: d}, !d.After.IsZero() && d.After != gone
		var err error
		switch {
		case d.unreadable != nil:
			o.failure = d.unreadable
		case d.archived:
			o.unread = true
		case isBehind && !d.letter.urgent:
			o.held = true
		default:
			o.failure, err = s.try(ctx, d, isBehind)
		}
		if err != nil || ctx.Err() != nil && o.failure != nil {
			return 0, err
		}
		if f := o.failure; f != nil && f.givenUp == "" {
			if d.Failures > 0 || f.overloaded {
				rest = restTime
			}
		} else if !o.held && !o.unread && !isBehind {
			gone = d.ID
		}
		if !s.note(t, o) {
			break
		}
	}
	return rest, nil
}

// loadOld returns the letters to try. A slow archive costs a turn only its newer ones, which a second turn may have taken.
func (s *sender) loadOld(ctx context.Context, to receiver, t *turn) []*delivery {
	if !t.isReading {
		return t.left
	}
	old := archivedOf(t.left)
	s.loadArchived(ctx, to, old)
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.isReading = false; time.Now().After(t.ends) {
		t.left, t.ends = old, time.Now().Add(s.HangsAfter)
	}
	return t.left
}

// note reports whether the turn goes on.
func (s *sender) note(t *turn, o outcome) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if f := o.failure; f != nil && f.overloaded && now.Add(f.shortestPause).After(s.quietUntil) {
		s.quietUntil = now.Add(f.shortestPause)
	}
	if s.unsettled, t.left = append(s.unsettled, o), t.left[1:]; !now.Before(t.ends) || now.Before(s.quietUntil) {
		t.left = nil
	}
	return len(t.left) > 0
}

func (s *sender) try(ctx context.Context, d *delivery, isBehind bool) (*failure, error) {
	why, err := s.prepare(ctx, s.name, d, isBehind)
	if why == nil && err == nil {
		if err = s.lease.Check(); err == nil {
			err = d.letter.send(ctx, s.forwarding, d.Failures > 0)
		}
		if failed, is := errors.AsType[*failure](err); is {
			why, err = failed, nil
		}
	}
	return why, err
}

// prepare says why a letter must be given up, if it must. It sees to it that no late letter leaves an account enabled.
func (r Relay) prepare(ctx context.Context, name string, d *delivery, isBehind bool) (*failure, error) {
	switch l := d.letter; {
	case l.send == nil:
		return &failure{givenUp: Unreadable, detail: "its event is damaged or gone, or the receiver no longer asks for it"}, nil
	case l.patience > 0 && d.Age > l.patience && d.Failures > 0:
		return &failure{givenUp: Expired, detail: "it has failed for " + l.patience.String()}, nil
	case d.Overtaken && l.amends != nil:
		d.letter = *l.amends
	case isBehind && disables(l.signal):
		return nil, r.Receivers.overtake(ctx, name, d)
	}
	return nil, nil
}
