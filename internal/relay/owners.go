package relay

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/notices"
)

const (
	ownersPatience = 7 * 24 * time.Hour
	// longestPauseInDoubt bounds the copies that a person gets from a provider which takes a message and then reports a failure.
	longestPauseInDoubt = 2 * time.Hour
)

// owners stands for all who are told of their accounts on one channel. So a mail server that is down holds up no SMS.
type owners struct{ channel events.Channel }

func (o owners) name() string { return ownerNames + string(o.channel) }

func (owners) width() int { return usualWidth }

func (o owners) lettersOf(s events.Stored) []letter {
	due, ok := s.Event.(*events.MessageDue)
	if !ok || due.Channel != o.channel {
		return nil
	}
	// Each is urgent, since an address that an intruder has broken must not hold up her next.
	return []letter{{id: s.ID, urgent: true, patience: ownersPatience, send: func(ctx context.Context, f *forwarding, _ bool) error {
		switch err := f.Postman.Deliver(ctx, s, due); {
		case errors.Is(err, notices.ErrUndeliverable):
			return &failure{givenUp: Refused, detail: err.Error()}
		case errors.Is(err, notices.ErrInDoubt):
			return &failure{trouble: Unreachable, detail: err.Error(), longestPause: longestPauseInDoubt}
		case err != nil:
			return passing(Unreachable, err.Error())
		}
		return nil
	}}}
}

func isMessage(event events.Event) bool {
	_, is := event.(*events.MessageDue)
	return is
}
