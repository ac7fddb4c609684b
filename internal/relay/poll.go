package relay

import (
	"context"
	"time"

	"pin.internal/identity/internal/platform/id"
)

const pollLookEvery = 100 * time.Millisecond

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

// Poll returns a stream's signals by their ids, until they are acknowledged. The answer has no order, so it holds one for each user.
func (r Relay) Poll(ctx context.Context, s *Stream, p Poll) (signals map[id.Event]string, more bool, err error) {
	err = r.Receivers.settle(ctx, s.name(), p.Acknowledged)
	for signal, refusal := range p.Refused {
		if err == nil {
			err = r.Receivers.postpone(ctx, s.name(), signal, failure{Refusing, refusal.after("it reports an error"), longestRetryPause})
		}
	}
	var due []delivery
	for err == nil {
		found := false
		if s.Status == StreamEnabled && s.PushURL == "" {
			due, found, err = r.dueLetters(ctx, s, p.Most+1, 2)
		}
		if err != nil || len(due) > 0 || !found && (p.Most == 0 || !pause(p.Wait, pollLookEvery)) {
			break
		}
		s, err = r.Receivers.Stream(ctx, s.Client, s.ID)
	}
	signals = map[id.Event]string{}
	for i, d := range due {
		if err == nil && len(signals) < p.Most && (i == 0 || d.Stream != due[i-1].Stream) {
			var body []byte
			body, _, err = d.letter.write(ctx, r)
			signals[d.ID] = string(body)
		}
	}
	return signals, len(due) > len(signals), err
}
