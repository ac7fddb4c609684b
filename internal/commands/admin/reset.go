package admin

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// UndoTime is how long an undo may read an account's history. Then it ends the sessions without it.
const UndoTime = 20 * time.Second

// reset clears a user's factors, lockouts and codes, and ends their sessions. It also mends a damaged account.
func reset(u *user.User, a *attempt) ([]events.Event, error) {
	decided := u.ResetSecurity(a.request(), a.now)
	a.result.Undone = u.Differences(decided, a.now)
	return decided, nil
}

// undo is a reset that also takes back what was changed from a time on.
func undo(u *user.User, a *attempt) (decided []events.Event, _ error) {
	decided, a.result.Remaining = u.Undo(a.baseline, a.hasNumber, a.request(), a.now)
	a.result.Undone = u.Differences(decided, a.now)
	return decided, nil
}

func undoStamp(c wire.Change) string { return c.UndoSince.UTC().Format(time.RFC3339Nano) }

// findBaseline lets a real undo go on whatever fails, since the sessions must end all the same.
func findBaseline(ctx context.Context, u *user.User, a *attempt) error {
	if u.Profile().Erased {
		return nil
	}
	switch err := readBaseline(ctx, u, a); {
	case err == nil:
	case !a.isPreview:
		a.Log.WarnContext(ctx, "an undo cannot finish", "userId", a.UserID, "error", err)
	case a.baseline == nil || IsPassing(err):
		return err
	}
	return nil
}

// readBaseline claims the number even if the account has it now, since a move may get in first.
func readBaseline(ctx context.Context, u *user.User, a *attempt) error {
	ctx, cancel := context.WithTimeout(ctx, UndoTime)
	defer cancel()
	a.baseline, a.hasNumber = nil, false
	history, err := a.Journal.History(ctx, a.UserID, *a.UndoSince)
	if err != nil {
		return err
	}
	for _, event := range a.earlier {
		history.Events = append(history.Events, user.Happening{Event: event, At: a.now})
	}
	if a.baseline = history.Baseline(*a.UndoSince); a.baseline.Number() == "" {
		a.hasNumber = u.Profile().Phone == ""
		return nil
	}
	_, err = a.claim(ctx, a.baseline.Number())
	a.hasNumber = err == nil
	return err
}

// finishReset fails with user.UndoIncomplete if an undo has done only what it could.
func finishReset(ctx context.Context, a *attempt, changed *Changed) error {
	if !changed.Replayed {
		a.acknowledgeDamage(ctx)
	}
	if changed.Remaining != nil {
		a.Metrics.UndosIncomplete.Inc()
		return user.UndoIncomplete{Remaining: changed.Remaining, Undone: changed.Undone}
	}
	changed.Undone = append([]events.Setting{}, changed.Undone...) // the answer has the list even if it is empty
	return nil
}
