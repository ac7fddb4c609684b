package sms

import (
	"context"
	"sync"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/phone"
)

// Inbox remembers each number's latest message, for development and tests.
type Inbox struct {
	next   Sender
	now    func() time.Time
	mu     sync.Mutex
	latest cache.Cache[phone.Number, Latest]
}

// Latest is what a number has received.
type Latest struct {
	// Text is that of the latest message.
	Text secret.Text
	// Answer is the latest message to a request. It is empty if something has happened since that the number was told of.
	Answer     Message
	answeredAt time.Time
}

// NewInbox returns an Inbox that passes messages on to next.
func NewInbox(next Sender, now func() time.Time) *Inbox {
	return &Inbox{next: next, now: now, latest: cache.New[phone.Number, Latest](100_000, cache.Forever)}
}

// Send implements Sender. A message from the queue may overtake a code that was asked for later, and must not hide it.
func (i *Inbox) Send(ctx context.Context, m Message) error {
	i.mu.Lock()
	latest, _ := i.Latest(m.To)
	if latest.Text = m.Text; m.DueAt.IsZero() {
		latest.Answer, latest.answeredAt = m, i.now()
	} else if m.DueAt.After(latest.answeredAt) {
		latest.Answer = Message{}
	}
	i.latest.Set(m.To.Canonical(), latest)
	i.mu.Unlock()
	return i.next.Send(ctx, m)
}

// Latest returns what a number has received.
func (i *Inbox) Latest(number phone.Number) (Latest, bool) { return i.latest.Get(number.Canonical()) }
