package defence

import (
	"context"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/throttle"
)

// Budget names one count of wrong guesses.
type Budget string

// The budgets. Only the last is met by guessing that is spread over many networks.
const (
	OfDevice  Budget = "device"
	OfAddress Budget = "address"
	OfNetwork Budget = "network"
	OfService Budget = "service"
)

// Budgets lists every Budget.
var Budgets = []Budget{OfDevice, OfAddress, OfNetwork, OfService}

// The rates that a deployment has unless it sets others.
var (
	DefaultPerAddress = throttle.Rate{Count: 40, Period: Day}
	DefaultInAll      = throttle.Rate{Count: 500, Period: time.Hour}
)

// OverBudget is the refusal of a guess that was not judged. It sends an app to the SMS flow.
type OverBudget struct{ Budget Budget }

func (e OverBudget) Error() string { return fmt.Sprintf("the %s has used up its guesses", e.Budget) }
func (OverBudget) Unwrap() error   { return fault.TwoFactorRequired }

// Guesses bounds the wrong PINs and passwords of unknown devices, whichever accounts they try.
type Guesses struct {
	// PerAddress also sets the budgets of a device and of a network. If it is zero, nothing is counted.
	PerAddress, InAll throttle.Rate
	Debts             Debts
	Now               func() time.Time
}

func (g Guesses) chargesOf(from events.Device) (charges []Charge) {
	each := g.PerAddress
	if from.ID != "" {
		half := throttle.Rate{Count: max(1, each.Count/2), Period: each.Period}
		charges = append(charges, newCharge(OfDevice, Source{DeviceID: from.ID}, half))
	}
	// However the two are set, one network cannot use up the service's budget, at once or over time.
	most := max(1, g.InAll.Count*4/5)
	atOnce, every := min(10*each.Count, most), max(each.Period/time.Duration(10*each.Count), g.InAll.Period/time.Duration(most))
	network := throttle.Rate{Count: atOnce, Period: time.Duration(atOnce) * every}
	return append(charges, newCharge(OfAddress, around(addressOf(from), 32, 64), each), newCharge(OfNetwork, NetworkOf(from), network),
		newCharge(OfService, Source{}, g.InAll))
}

// Take charges a guess before it is judged, so that parallel ones cannot overdraw. Call refund unless it was wrong.
func (g Guesses) Take(ctx context.Context, from events.Device) (refund func(), _ error) {
	if g.PerAddress == (throttle.Rate{}) {
		return func() {}, nil
	}
	return take(ctx, g.Debts, g.chargesOf(from), g.Now())
}
