package admin

import (
	"context"
	"errors"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// Foreseen is what an action would do.
type Foreseen struct {
	Events []events.Event
	// Remaining is what an undo could not take back.
	Remaining []events.Setting
	// TakenBy is the account that keeps the number of a move. It comes with the refusal.
	TakenBy id.User
}

// Preview runs an action's rule and stores nothing. u is the account after the earlier events, which are those of the steps before.
func (s *Changes) Preview(ctx context.Context, action Action, in wire.Change, u *user.User, earlier []events.Event) (Foreseen, error) {
	a := &attempt{Changes: s, Change: Change{Change: in}, action: action, now: s.Journal.Now(), isPreview: true, earlier: earlier}
	if action.gather != nil {
		if err := action.gather(ctx, u, a); err != nil {
			return Foreseen{TakenBy: a.takenBy}, err
		}
	}
	decided, err := action.rule(u, a)
	return Foreseen{Events: append(decided, a.acted()), Remaining: a.result.Remaining}, err // a later undo honours the audit
}

// claim reserves a number for the account. A preview only looks, and names the other account that will not give the number up.
func (a *attempt) claim(ctx context.Context, number phone.Number) (takenBy id.User, _ error) {
	if !a.isPreview {
		return takenBy, a.Numbers.Claim(ctx, number, a.UserID)
	}
	holder, err := a.Numbers.HolderOf(ctx, number, commands.Anonymously)
	if holder == nil || holder.Profile().ID == a.UserID {
		return takenBy, err
	}
	if _, err = holder.GiveUpNumber(number, a.now); errors.Is(err, fault.PhoneTaken) {
		takenBy = holder.Profile().ID
	}
	return takenBy, err
}

// IsPassing reports whether an error says nothing of the account, so that a later try may succeed.
func IsPassing(err error) bool {
	code := commands.CodeOf(err)
	return err != nil && (code == fault.Unavailable || code == fault.Internal || code == fault.ConcurrencyConflict)
}
