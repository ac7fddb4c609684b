// Package sms delivers sign-in codes.
package sms

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/words"
)

// Message is one code for one number, or a notice, which has no Code.
type Message struct {
	RequestID id.CodeRequest
	To        phone.Number
	Code      secret.Text
	Text      secret.Text
	Language  words.Language
	// App is the display name of the one that the code signs in to, if it has one.
	App string
	// ForMove says that the code proves a new number, and signs nobody in.
	ForMove bool
	// Resends counts the codes that went before it lately, and were not used.
	Resends int
	// Life is how long the code works, and so how long the message is worth delivering.
	Life time.Duration
	// DueAt is set for a message from a queue, for which no request waits.
	DueAt time.Time
}

// ErrNotTaken means that the provider surely did not take a message.
var ErrNotTaken = errors.New("the message was not taken")

// ErrInDoubt means that a message may or may not arrive.
var ErrInDoubt = errors.New("no provider has confirmed the message")

// Sender hands a message to a provider. With ErrNotTaken, an error may also be fault.PhoneUnreachable.
// After any other error, the message may still arrive.
type Sender interface {
	Send(ctx context.Context, m Message) error
}

// Printer writes messages out instead of sending them.
type Printer struct{ Out io.Writer }

// Send implements Sender.
func (p Printer) Send(_ context.Context, m Message) error {
	_, err := fmt.Fprintf(p.Out, "SMS to %s: %s\n", m.To, m.Text.Reveal())
	return err
}
