package throttle

import (
	"context"
	"time"

	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/fault"
)

// SMSBudget caps the messages of all replicas together, in fixed windows.
type SMSBudget struct {
	DB   *database.DB
	Rate Rate
	Now  func() time.Time
}

// Check fails with fault.RateLimited if nothing is left. It spends nothing.
func (b SMSBudget) Check(ctx context.Context) error {
	return b.ask(ctx, `select window_start < $1 or sent < $2 from sms_budget`)
}

// Spend takes one message, or fails with fault.RateLimited.
func (b SMSBudget) Spend(ctx context.Context) error {
	return b.ask(ctx, `update sms_budget
		set sent = case when window_start < $1 then 1 else sent + 1 end, window_start = greatest(window_start, $1)
		returning sent <= $2`)
}

func (b SMSBudget) ask(ctx context.Context, query string) error {
	if b.Rate == (Rate{}) {
		return nil
	}
	now := b.Now()
	window := now.Truncate(b.Rate.Period)
	var allowed bool
	if err := b.DB.QueryRow(ctx, query, window, b.Rate.Count).Scan(&allowed); err != nil || allowed {
		return err
	}
	return fault.RateLimited.RetryAfter(window.Add(b.Rate.Period).Sub(now))
}
