package defence

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
)

// ShareOf returns how much of the service's budget of codes may be spent before an asker is refused. So a flood leaves some for customers.
func ShareOf(asker user.Asker, budget int) int {
	keptTenths := map[user.Asker]int{user.Newcomer: 3, user.Customer: 1, user.KnownDevice: 0}
	return budget - budget*keptTenths[asker]/10
}

// Codes keeps any one network to a tenth of the service's budget of codes. The known devices there have another tenth.
type Codes struct {
	// If InAll is zero, nothing is counted.
	InAll throttle.Rate
	Debts Debts
	Now   func() time.Time
}

// Take counts a request for a code, or fails with fault.RateLimited.
func (c Codes) Take(ctx context.Context, from events.Device, asker user.Asker) (refund func(), _ error) {
	if c.InAll == (throttle.Rate{}) {
		return func() {}, nil
	}
	const least = 10 // or else a small budget would give a network less than one person may ask for in a day
	budget := Budget("codes")
	if asker == user.KnownDevice {
		budget = "known devices' codes"
	}
	charge := newCharge(budget, NetworkOf(from), throttle.Rate{Count: max(least, c.InAll.Count/10), Period: c.InAll.Period})
	refund, err := take(ctx, c.Debts, []Charge{charge}, c.Now())
	if _, isOver := errors.AsType[OverBudget](err); isOver {
		return nil, fault.RateLimited.RetryAfter(charge.Cost)
	}
	return refund, err
}
