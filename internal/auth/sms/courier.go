package sms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	// answerTimeout leaves the request time to withdraw a code that was not sent.
	answerTimeout = 3 * time.Second
	// sendTimeout is how long the call itself goes on.
	sendTimeout = 15 * time.Second
)

// ErrCountry means that codes are not sent to the number's country.
var ErrCountry = fmt.Errorf("%w: the country is not served", fault.Validation)

// Courier sends codes within the limits that do not depend on the account.
type Courier struct {
	Sender      Sender
	Wording     Wording
	TestNumbers TestNumbers
	Countries   []phone.Country // none means all
	PerAddress  *throttle.Networks[struct{}]
	PerNetwork  defence.Codes
	Budget      Budget
	Results     *prometheus.CounterVec
	Log         *slog.Logger
}

// Serves reports whether a number may get codes even if it has no account.
func (c Courier) Serves(to phone.Number) bool {
	_, isTest := c.TestNumbers.CodeOf(to)
	return isTest || len(c.Countries) == 0 || slices.Contains(c.Countries, to.Country())
}

// RefuseCountry counts and returns ErrCountry.
func (c Courier) RefuseCountry() error { return c.count("country", ErrCountry) }

// Admit refuses a request for a code that is over a limit. Only if a newcomer would be refused does it find out who asks.
// Call refund if the request is refused after all, so that it costs the neighbours nothing.
func (c Courier) Admit(
	ctx context.Context, to phone.Number, from events.Device, whoAsks func() (user.Asker, error),
) (refund func(), _ error) {
	address, _ := netip.ParseAddr(from.IPAddress) // unknown addresses share one allowance
	if err := c.PerAddress.Take(address, struct{}{}); err != nil {
		return nil, c.count("address_limit", err)
	}
	if _, isTest := c.TestNumbers.CodeOf(to); isTest {
		return func() {}, nil
	}
	refund, result, refusal := c.admitAs(ctx, from, user.Newcomer)
	if errors.Is(refusal, fault.RateLimited) {
		if asker, err := whoAsks(); err != nil {
			return nil, err
		} else if asker != user.Newcomer {
			refund, result, refusal = c.admitAs(ctx, from, asker)
		}
	}
	if refusal != nil {
		return nil, c.count(result, refusal)
	}
	return refund, nil
}

func (c Courier) admitAs(ctx context.Context, from events.Device, asker user.Asker) (refund func(), limit string, _ error) {
	if err := c.Budget.Check(ctx, asker); err != nil {
		return nil, "over_budget", err
	}
	refund, err := c.PerNetwork.Take(ctx, from, asker)
	return refund, "network_limit", err
}

// Send words a message and hands it to the provider. After any error but ErrInDoubt, it surely did not go out.
func (c Courier) Send(ctx context.Context, m Message, asker user.Asker) error {
	if _, isTest := c.TestNumbers.CodeOf(m.To); isTest {
		return c.count("test_number", nil)
	}
	refund, err := c.Budget.Spend(ctx, asker)
	if err != nil {
		return c.count("over_budget", err)
	}
	m.Text = cmp.Or(m.Text, c.Wording.render(m))
	switch err := within(ctx, answerTimeout, sendTimeout, func(ctx context.Context) error { return c.Sender.Send(ctx, m) }); {
	case err == nil:
		return c.count("sent", nil)
	case !errors.Is(err, ErrNotTaken):
		c.Log.ErrorContext(ctx, "an SMS may not have been sent", "phoneNumber", m.To, "error", err)
		return c.count("failed", ErrInDoubt)
	case errors.Is(err, fault.PhoneUnreachable):
		refund()
		c.Log.WarnContext(ctx, "the SMS provider refuses a number", "phoneNumber", m.To, "error", err)
		return c.count("unreachable", fault.PhoneUnreachable)
	default:
		refund()
		return c.count("failed", fmt.Errorf("%w: send an SMS to %s: %w", fault.Unavailable, m.To, err))
	}
}

// SendToSupport answers a request for a code from a number that its account has left lately. A failure is only logged.
func (c Courier) SendToSupport(ctx context.Context, former phone.Number, in words.Language) {
	const (
		life = 4 * time.Hour
		// wait leaves the request time for its own work.
		wait = time.Second
	)
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	text := secret.Text(in.WithSupport(words.Key("sms.moved_away")))
	m := Message{RequestID: id.NewCodeRequest(), To: former, Text: text, Language: in, Life: life}
	if err := c.Send(ctx, m, user.Customer); err != nil && !errors.Is(err, ErrInDoubt) {
		c.Log.WarnContext(ctx, "a number was not told that its account has moved", "phoneNumber", former, "error", err)
	}
}

func (c Courier) count(result string, err error) error {
	c.Results.WithLabelValues(result).Inc()
	return err
}
