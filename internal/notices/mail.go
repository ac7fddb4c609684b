package notices

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	netmail "net/mail"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
	"golang.org/x/net/idna"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/id"
)

const smtpTimeout = 15 * time.Second

// Mail is one message in plain text. Its ID is the same on every try.
type Mail struct {
	ID          id.Event
	To, Subject string
	Text        secret.Text
	// Unconfirmed says that anyone may have typed the address.
	Unconfirmed bool
}

// Mailer hands mail on. Its errors never quote an address.
type Mailer interface {
	Send(ctx context.Context, m Mail) error
}

// SMTP sends through the operator's mail server.
type SMTP struct {
	From    netmail.Address
	host    string
	options []mail.Option
}

// ParseSMTP reads smtp://USER:PASSWORD@HOST:PORT, which needs STARTTLS unless it is on loopback, or the same with smtps.
func ParseSMTP(text string) (SMTP, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || u.RawQuery+strings.Trim(u.Path, "/") != "" {
		return SMTP{}, errors.New("want smtp://HOST:PORT or smtps://HOST:PORT, with any USER:PASSWORD@ percent-encoded")
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), map[string]string{"smtp": "587", "smtps": "465"}[u.Scheme]), 10, 16)
	if err != nil || port == 0 {
		return SMTP{}, errors.New("want a port from 1 to 65535")
	}
	s := SMTP{host: u.Hostname(), options: []mail.Option{mail.WithPort(int(port)), mail.WithTimeout(smtpTimeout)}}
	auth := mail.SMTPAuthAutoDiscover
	if u.Scheme == "smtps" {
		s.options = append(s.options, mail.WithSSL())
	} else if s.host == "localhost" || net.ParseIP(s.host).IsLoopback() {
		anyCertificate := mail.WithTLSConfig(&tls.Config{InsecureSkipVerify: true}) //nolint:gosec // plain text would do here too
		s.options, auth = append(s.options, mail.WithTLSPolicy(mail.TLSOpportunistic), anyCertificate), mail.SMTPAuthPlainNoEnc
	}
	if password, _ := u.User.Password(); u.User != nil {
		s.options = append(s.options, mail.WithSMTPAuth(auth), mail.WithUsername(u.User.Username()), mail.WithPassword(password))
	}
	return s, nil
}

// Send implements Mailer.
func (s SMTP) Send(ctx context.Context, m Mail) error {
	at := strings.LastIndex(m.To, "@") + 1
	domain, err := idna.Lookup.ToASCII(m.To[at:]) // most servers take no other
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err != nil || message.To(m.To[:at]+domain) != nil {
		return fmt.Errorf("%w: it is malformed", ErrUndeliverable)
	}
	message.FromMailAddress(&s.From)
	message.Subject(m.Subject)
	message.SetMessageIDWithValue(m.ID.String() + s.From.Address[strings.LastIndex(s.From.Address, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, m.Text.Reveal())
	client, err := mail.NewClient(s.host, s.options...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, message)
	}
	if refused, answered := errors.AsType[*mail.SendError](err); message.IsDelivered() {
		return nil
	} else if answered {
		return explain(refused, m)
	}
	return err
}

// badRecipient matches the enhanced codes that blame the recipient for good. Any other may be the operator's to mend.
var badRecipient = regexp.MustCompile(`^5\.1\.([0-6]|10)$`)

// explain leaves out the server's words, which may quote the address.
func explain(refused *mail.SendError, m Mail) error {
	err := fmt.Errorf("%s: the mail server answers %d", refused.Reason, refused.ErrorCode())
	switch status := refused.EnhancedStatusCode(); {
	case refused.Reason == mail.ErrSMTPRcptTo &&
		(badRecipient.MatchString(status) || m.Unconfirmed && (refused.ErrorCode() >= 500 || strings.HasPrefix(status, "4.1."))):
		return fmt.Errorf("%w: %w", ErrUndeliverable, err)
	case refused.Reason == mail.ErrSMTPDataClose && refused.ErrorCode() == 0:
		return fmt.Errorf("%w: the mail server did not answer", ErrInDoubt)
	}
	return err
}

// Printer writes mail out instead of sending it.
type Printer struct{ Out io.Writer }

// Send implements Mailer.
func (p Printer) Send(_ context.Context, m Mail) error {
	_, err := fmt.Fprintf(p.Out, "Mail: %s\n%s\n", m.Subject, m.Text.Reveal())
	return err
}

// Inbox remembers each address's latest mail, for development and tests.
type Inbox struct {
	next   Mailer
	latest cache.Cache[string, Mail]
}

// NewInbox returns an Inbox that passes mail on to next.
func NewInbox(next Mailer) *Inbox {
	return &Inbox{next, cache.New[string, Mail](100_000, cache.Forever)}
}

// Send implements Mailer.
func (i *Inbox) Send(ctx context.Context, m Mail) error {
	i.latest.Set(strings.ToLower(m.To), m)
	return i.next.Send(ctx, m)
}

// Latest returns the last mail to an address.
func (i *Inbox) Latest(to string) (Mail, bool) { return i.latest.Get(strings.ToLower(to)) }
