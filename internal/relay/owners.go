package relay

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/id"
)

const (
	ownersPatience = 7 * 24 * time.Hour
	// longestPauseInDoubt bounds the copies that a person gets from a provider which takes a message and then reports a failure.
	longestPauseInDoubt = 2 * time.Hour
)

// owners stands for all who are told of their accounts on one channel. So a mail server that is down holds up no SMS.
type owners struct{ channel events.Channel }

func (o owners) name() string { return ownerNames + string(o.channel) }

func (o owners) pushURL() string { return "" }

func (o owners) probe(id.Event, string) letter { return letter{} }

func (o owners) lettersOf(s events.Stored) []letter {
	due, ok := s.Event.(*events.MessageDue)
	if !ok || due.Channel != o.channel {
		return nil
	}
	return []letter{{id: s.ID, patience: ownersPatience, send: func(ctx context.Context, r Relay) *failure {
		switch err := r.Postman.Deliver(ctx, s, due); {
		case errors.Is(err, notices.ErrUndeliverable):
			r.Log.WarnContext(ctx, "an owner cannot be told", "userId", s.Owner, "channel", o.channel, "error", err)
		case errors.Is(err, notices.ErrInDoubt):
			return &failure{Unreachable, err.Error(), longestPauseInDoubt}
		case err != nil:
			return &failure{Unreachable, err.Error(), longestRetryPause}
		}
		return nil
	}}}
}

func isMessage(event events.Event) bool {
	_, is := event.(*events.MessageDue)
	return is
}
