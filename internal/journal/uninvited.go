package journal

import (
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
)

const cachedUninvited = 10_000

// UpdateUninvited runs a decision for a number that may not register, on a user that
// lives only in this replica's memory. So it meets the same limits as a real one.
func (j *Journal) UpdateUninvited(number phone.Number, decide Decision) (outcome Outcome, refusal error) {
	j.uninvited.Update(number.Canonical(), func(u *user.User) *user.User {
		if u == nil {
			u = user.New(id.User{})
		}
		outcome.At = j.now()
		outcome.Events, refusal = decide(u, outcome.At)
		outcome.User = loaded{user: u}.with(outcome.Events, outcome.At).user
		return outcome.User
	})
	return outcome, refusal
}
