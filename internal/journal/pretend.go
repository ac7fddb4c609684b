package journal

import (
	"github.com/maypok86/otter/v2"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

const cachedStrangers = 10_000

// Pretend runs a decision for a number that may not register, on a user that
// lives only in this replica's memory. So it meets the same limits as a real one.
func (j *Journal) Pretend(number phone.Number, decide Decision) (outcome Outcome, refusal error) {
	j.strangers.Compute(number, func(stranger *user.User, found bool) (*user.User, otter.ComputeOp) {
		if !found {
			stranger = user.New(id.User{})
		}
		outcome.At = j.now()
		outcome.Events, refusal = decide(stranger, outcome.At)
		outcome.User = loaded{user: stranger}.with(outcome.Events, outcome.At, events.Tip{}).user
		return outcome.User, otter.WriteOp
	})
	return outcome, refusal
}
