package sms

import (
	"context"

	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/phone"
)

// Inbox remembers each number's latest message, for development and tests.
type Inbox struct {
	next   Sender
	latest cache.Cache[phone.Number, Message]
}

// NewInbox returns an Inbox that passes messages on to next.
func NewInbox(next Sender) *Inbox {
	return &Inbox{next, cache.New[phone.Number, Message](100_000, cache.Forever)}
}

// Send implements Sender.
func (i *Inbox) Send(ctx context.Context, m Message) error {
	i.latest.Set(m.To.Canonical(), m)
	return i.next.Send(ctx, m)
}

// Latest returns the last message to a number.
func (i *Inbox) Latest(number phone.Number) (Message, bool) { return i.latest.Get(number.Canonical()) }
