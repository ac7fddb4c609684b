package sms

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/throttle"
)

// sendTimeout leaves the request time to withdraw a code that was not sent.
const sendTimeout = 3 * time.Second

// ErrCountry means that codes are not sent to the number's country.
var ErrCountry = fmt.Errorf("%w: the country is not served", fault.Validation)

// Courier sends codes within the limits that do not depend on the account.
type Courier struct {
	Sender     Sender
	Template   Template
	Countries  []phone.Country // none means all
	PerAddress *throttle.Limiter[netip.Prefix]
	Budget     throttle.SMSBudget
	Results    *prometheus.CounterVec
}

// Admit refuses a request for a code that could not be sent. It answers alike whoever owns the number.
func (c Courier) Admit(ctx context.Context, to phone.Number, fromAddress string) error {
	if len(c.Countries) > 0 && !slices.Contains(c.Countries, to.Country()) {
		return c.count("country", ErrCountry)
	}
	address, _ := netip.ParseAddr(fromAddress) // unknown addresses share one allowance
	if err := c.PerAddress.Take(throttle.Network(address)); err != nil {
		return c.count("address_limit", err)
	}
	if err := c.Budget.Check(ctx); err != nil {
		return c.count("over_budget", err)
	}
	return nil
}

// Send delivers a code, or fails with fault.Unavailable or fault.RateLimited.
func (c Courier) Send(ctx context.Context, request id.CodeRequest, to phone.Number, code secret.Text) error {
	if err := c.Budget.Spend(ctx); err != nil {
		return c.count("over_budget", err)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if err := c.Sender.Send(ctx, Message{RequestID: request, To: to, Code: code, Text: c.Template.Render(code)}); err != nil {
		return c.count("failed", fmt.Errorf("%w: send an SMS to %s: %w", fault.Unavailable, to, err))
	}
	return c.count("sent", nil)
}

func (c Courier) count(result string, err error) error {
	c.Results.WithLabelValues(result).Inc()
	return err
}
