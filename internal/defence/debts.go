package defence

import (
	"context"
	"time"

	"pin.internal/identity/internal/platform/throttle"
)

// Debts keeps, for each budget of each source, the time by which its uses will be forgiven.
// A budget is a debt of time: each use adds its share of the period, and no debt may exceed the period.
type Debts interface {
	// Read returns those times, in the order of the charges.
	Read(ctx context.Context, charges []Charge) ([]time.Time, error)
	// Add moves each on from now at the earliest by so many times its cost, atomically, and returns the new ones.
	Add(ctx context.Context, charges []Charge, times int, now time.Time) ([]time.Time, error)
}

// Charge is what a guess or a code costs one source.
type Charge struct {
	Budget Budget
	Source Source
	Cost   time.Duration
	period time.Duration
}

func newCharge(budget Budget, source Source, allowed throttle.Rate) Charge {
	return Charge{budget, source, (allowed.Period / time.Duration(allowed.Count)).Truncate(time.Microsecond), allowed.Period}
}

// take makes all of some charges, or none and fails with OverBudget.
func take(ctx context.Context, debts Debts, charges []Charge, now time.Time) (refund func(), _ error) {
	// A flood that is over budget only reads.
	before, err := debts.Read(ctx, charges)
	if err == nil {
		err = overdrawn(charges, before, 1, now)
	}
	if err != nil {
		return nil, err
	}
	after, err := debts.Add(ctx, charges, 1, now)
	if err != nil {
		return nil, err
	}
	refund = func() { _, _ = debts.Add(ctx, charges, -1, now) } // or else it stays charged
	if err := overdrawn(charges, after, 0, now); err != nil {
		refund()
		return nil, err
	}
	return refund, nil
}

func overdrawn(charges []Charge, forgivenAt []time.Time, more int, now time.Time) error {
	for i, c := range charges {
		if forgivenAt[i].Add(time.Duration(more) * c.Cost).After(now.Add(c.period)) {
			return OverBudget{c.Budget}
		}
	}
	return nil
}
