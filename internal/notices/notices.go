// Package notices words the messages to an account's owner, and sends them by SMS and email.
//
// Which are due is decided in the package user and stored as events. The relay queues those, and brings each here until it has gone out.
package notices

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/words"
)

// smsLife is the longest that Twilio holds one.
const smsLife = 4 * time.Hour

// Why a message has not gone out. After any other error, it surely has not, and is worth another try.
var (
	ErrUndeliverable = errors.New("its number or address is refused")
	ErrInDoubt       = errors.New("it may or may not have been taken")
)

// Postman sends messages. Its SMS have a Budget of their own, apart from that for codes.
type Postman struct {
	SMS         sms.Sender
	Budget      *throttle.Limiter[events.Channel]
	TestNumbers sms.TestNumbers
	// Mail is nil while mail is off.
	Mail    Mailer
	Words   *words.Catalogue
	Apps    clients.Register
	Links   Links
	Atlas   geo.Atlas
	Results *prometheus.CounterVec
}

// Deliver sends the message of an opened MessageDue event.
func (p Postman) Deliver(ctx context.Context, s events.Stored, due *events.MessageDue) (err error) {
	_, isTest := p.TestNumbers.CodeOf(phone.Number(due.To.Value))
	app, err := p.nameOf(ctx, due.App)
	if err != nil {
		return err
	}
	switch text := p.write(s, due, app); {
	case due.To.Value == "" || isTest: // the person is erased, or gets no SMS
		return nil
	case due.Channel == events.BySMS:
		err = p.sendSMS(ctx, s, due, text)
	case p.Mail == nil:
		err = errors.New("IDENTITY_SMTP_URL is no longer set")
	default:
		err = p.Mail.Send(ctx, Mail{
			ID: s.ID, To: due.To.Value, Subject: text.subject, Text: secret.Text(text.long), Unconfirmed: due.Topic == events.AboutAddress,
		})
	}
	result := "sent"
	if errors.Is(err, ErrUndeliverable) {
		result = "refused"
	} else if err != nil {
		result = "failed"
	}
	p.Results.WithLabelValues(string(due.Channel), result).Inc()
	return err
}

// nameOf returns nothing for an app that has no display name, or is gone.
func (p Postman) nameOf(ctx context.Context, app events.App) (string, error) {
	if app == "" {
		return "", nil
	}
	client, err := p.Apps.Find(ctx, string(app))
	if errors.Is(err, fault.Unauthorized) {
		return "", nil
	}
	return client.DisplayName, err
}

func (p Postman) sendSMS(ctx context.Context, s events.Stored, due *events.MessageDue, text letter) error {
	if p.Budget.Check(events.BySMS) != nil {
		return errors.New("IDENTITY_NOTICE_BUDGET is spent")
	}
	err := p.SMS.Send(ctx, sms.Message{
		RequestID: id.CodeRequest(s.ID), To: phone.Number(due.To.Value), Text: secret.Text(text.short),
		Language: p.Words.In(string(due.Language)), Life: smsLife, DueAt: s.At,
	})
	if !errors.Is(err, sms.ErrNotTaken) { // tries during an outage cost nothing
		_ = p.Budget.Take(events.BySMS)
	}
	switch {
	case errors.Is(err, fault.PhoneUnreachable):
		return fmt.Errorf("%w: %w", ErrUndeliverable, err)
	case err != nil && !errors.Is(err, sms.ErrNotTaken):
		return fmt.Errorf("%w: %w", ErrInDoubt, err)
	default:
		return err
	}
}
