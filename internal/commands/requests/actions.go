package requests

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// Wish is what someone asks for.
type Wish struct {
	Action wire.Action
	// Also has more of admin.Steps, for a job that takes several.
	Also     []wire.Action `json:",omitempty"`
	Accounts []wire.Target
	To       phone.Number
	Denial   wire.Ban `json:",omitzero"`
	Reason   string
}

// Has reports whether an action is one of its steps.
func (w Wish) Has(action wire.Action) bool {
	return w.Action == action || slices.Contains(w.Also, action)
}

func (w Wish) steps() []wire.Action {
	if len(w.Also) == 0 {
		return []wire.Action{w.Action}
	}
	return slices.DeleteFunc(slices.Clone(admin.Steps), func(step wire.Action) bool { return !w.Has(step) })
}

// targets gives a denial one that is no account, to hold its result.
func (w Wish) targets() []wire.Target {
	if len(w.Accounts) == 0 {
		return []wire.Target{{}}
	}
	return w.Accounts
}

func (w Wish) equals(other Wish) bool {
	return slices.Equal(w.steps(), other.steps()) && w.To == other.To && w.Denial == other.Denial && w.Reason == other.Reason &&
		slices.EqualFunc(w.Accounts, other.Accounts, func(a, b wire.Target) bool {
			return a.UserID == b.UserID && a.SessionID == b.SessionID && a.UndoSince.Equal(b.UndoSince)
		})
}

func (w Wish) neverWaits() bool {
	action, _ := admin.Requested(w.Action)
	return action.OnlyThrowsOut
}

// mayGiveAway holds for what changes how an account is entered.
func (w Wish) mayGiveAway() bool {
	return !w.neverWaits() && w.Action != wire.Download && w.Action != wire.Deny
}

// needsStanding holds if its first step is only for an account that is as the approver saw it.
// An undo is for an account that an intruder may be changing, and takes back whatever he does meanwhile.
func (w Wish) needsStanding() bool { return w.mayGiveAway() && !w.Has(wire.Undo) }

// walk calls do for each step until one is refused, since the later ones count on it. Only an undo goes on, which nothing may hold up.
// It would leave the account on a number that it was to leave, so a block then comes before it.
func (w Wish) walk(do func(wire.Action) error) (refusal fault.Code, notDone []wire.Action, _ error) {
	for _, step := range w.steps() {
		var err error
		switch {
		case refusal == "":
			err = do(step)
		case step == wire.Undo:
			if err = do(wire.Block); err == nil {
				err = do(step)
			}
		default:
			err = refusal
		}
		if admin.IsPassing(err) {
			return "", nil, err
		} else if err != nil {
			refusal, notDone = cmp.Or(refusal, commands.CodeOf(err)), append(notDone, step)
		}
	}
	return refusal, notDone, nil
}

func opens(step wire.Action) bool { return step == wire.Unblock || step == wire.Reopen }

func (w Wish) isAllowedTo(asker *staff.Session) bool {
	switch {
	case len(w.Accounts) != 1:
		return asker.Has(staff.Contain)
	case w.Action == wire.Download:
		return asker.Has(staff.Help) || asker.Has(staff.Search)
	}
	return asker.Has(staff.Help)
}

// inputFor returns what the actions of a wish take for one account.
func (w Wish) inputFor(t wire.Target) wire.Change {
	return wire.Change{
		UserID: t.UserID, SessionID: wire.OrNull(t.SessionID), UndoSince: wire.OrNull(t.UndoSince), PhoneNumber: w.To, Reason: w.Reason,
	}
}

// do runs the command that the admin system would.
func (s Requests) do(ctx context.Context, step wire.Action, c admin.Change, w Wish) (changed admin.Changed, err error) {
	switch action, found := admin.Requested(step); {
	case found:
		changed, err = s.Changes.Do(ctx, action, c)
	case step == wire.Deny:
		_, _, err = s.Defences.Deny(ctx, c, projections.SourceOf(w.Denial.Source), time.Duration(w.Denial.Seconds)*time.Second)
	case step != wire.Download: // for a download the approval is all: it lets the asker download
		err = fault.Validation
	}
	return changed, err
}
