// Package sms delivers sign-in codes.
package sms

import (
	"context"
	"fmt"
	"io"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
)

// Message is one code for one number.
type Message struct {
	RequestID id.CodeRequest
	To        phone.Number
	Code      secret.Text
	Text      secret.Text
}

// Sender hands a message to a provider.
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
