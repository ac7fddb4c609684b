package sms

import (
	"context"
	"time"

	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
)

// Budget caps the messages of all replicas together, in fixed windows.
type Budget struct {
	DB   *database.DB
	Rate throttle.Rate
	Now  func() time.Time
}

// Check fails with fault.RateLimited if nothing is left for an asker. It spends nothing.
func (b Budget) Check(ctx context.Context, asker user.Asker) error {
	return b.ask(ctx, b.Now(), asker, `select from sms_budget where `+hasRoom)
}

// Spend takes one message, or fails with fault.RateLimited. A refund that fails only leaves it spent.
// Refunds have a budget too, since each request adds to the log whether or not its message goes out.
func (b Budget) Spend(ctx context.Context, asker user.Asker) (refund func(), _ error) {
	now := b.Now()
	refund = func() {
		_ = b.ask(ctx, now, user.KnownDevice, `update sms_budget set sent = least(sent, $2) - 1, refunded = refunded + 1
			where window_start = $1 and sent > 0 and refunded < $2 and not `+isOver)
	}
	return refund, b.ask(ctx, now, asker, `update sms_budget
		set sent = case when `+isOver+` then 1 else sent + 1 end, window_start = case when `+isOver+` then $1 else window_start end,
			refunded = case when `+isOver+` then 0 else refunded end
		where `+hasRoom)
}

const (
	// A window that begins in the future was opened by a wrong clock.
	isOver  = `(window_start < $1 or window_start > $3)`
	hasRoom = isOver + ` or sent < $2`
)

// ask refuses unless the statement finds the budget's row.
func (b Budget) ask(ctx context.Context, now time.Time, asker user.Asker, statement string) error {
	if b.Rate == (throttle.Rate{}) {
		return nil
	}
	window, share := now.Truncate(b.Rate.Period), defence.ShareOf(asker, b.Rate.Count)
	if found, err := b.DB.Exec(ctx, statement, window, share, now.Add(time.Minute)); err != nil || found.RowsAffected() > 0 {
		return err
	}
	return fault.RateLimited.RetryAfter(window.Add(b.Rate.Period).Sub(now))
}
