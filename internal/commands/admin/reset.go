package admin

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
)

// UndoTime is how long an undo may read an account's history. Then it ends the sessions without it.
const UndoTime = 20 * time.Second

// ResetSecurity clears a user's factors, lockouts and codes, and ends their sessions. It also mends a damaged account.
// Given a time, it also takes back what was changed from then on, or fails with user.UndoIncomplete after doing what it can.
func (s *Changes) ResetSecurity(ctx context.Context, c Change, undoSince *time.Time) (Changed, error) {
	op := operation{name: events.ResetSecurity, decide: func(
		u *user.User, now time.Time, result *events.AdminResult,
	) ([]events.Event, error) {
		decided := u.ResetSecurity(c.request(), now)
		result.Undone = u.Differences(decided, now)
		return decided, nil
	}}
	if undoSince != nil {
		op = s.undoing(ctx, c, *undoSince)
	}
	changed, err := s.changeAccount(ctx, c, op)
	if err == nil && !changed.Replayed {
		s.acknowledgeDamage(ctx, c)
	}
	if err == nil && changed.Remaining != nil {
		s.Metrics.UndosIncomplete.Inc()
		err = user.UndoIncomplete{Remaining: changed.Remaining, Undone: changed.Undone}
	}
	return changed, err
}

func (s *Changes) undoing(ctx context.Context, c Change, since time.Time) operation {
	var (
		baseline  *user.Baseline
		hasNumber bool
		stamp     = since.UTC().Format(time.RFC3339Nano)
	)
	return operation{
		name: events.ResetSecurity, variant: stamp, parameters: events.Parameters{events.UndoSince: stamp}, fenced: true,
		check: func(u *user.User, _ time.Time) (err error) {
			if u.Profile().Erased {
				return nil
			}
			if baseline, hasNumber, err = s.prepareUndo(ctx, u.Profile(), since); err != nil { // the sessions must end all the same
				s.Log.WarnContext(ctx, "an undo cannot finish", "userId", c.User, "error", err)
			}
			return nil
		},
		decide: func(u *user.User, now time.Time, result *events.AdminResult) (decided []events.Event, _ error) {
			decided, result.Remaining = u.Undo(baseline, hasNumber, c.request(), now)
			result.Undone = u.Differences(decided, now)
			return decided, nil
		},
	}
}

// prepareUndo claims the number even if the account has it now, since a move may get in first.
func (s *Changes) prepareUndo(ctx context.Context, of user.Profile, since time.Time) (_ *user.Baseline, hasNumber bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, UndoTime)
	defer cancel()
	history, err := s.Journal.History(ctx, of.ID, since)
	if err != nil {
		return nil, false, err
	}
	baseline := history.Baseline(since)
	if baseline.Number() == "" {
		return baseline, of.Phone == "", nil
	}
	err = s.Numbers.Claim(ctx, baseline.Number(), of.ID)
	return baseline, err == nil, err
}
