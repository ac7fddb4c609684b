package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
)

// ResetSecurity clears a user's secrets, lockout and codes, and ends their sessions. It also mends a damaged account.
// Given a time, it also takes back what was changed from then on.
func (s *Service) ResetSecurity(ctx context.Context, c Change, undoSince *time.Time) (Changed, error) {
	op := c.operation(events.ResetSecurity, (*user.User).ResetSecurity)
	if undoSince != nil {
		earlier, err := s.Journal.Before(ctx, c.User, *undoSince)
		if err != nil {
			return Changed{}, err
		}
		op.variant = undoSince.UTC().Format(time.RFC3339Nano)
		op.parameters = events.Parameters{"undoSince": op.variant}
		op.decide = func(u *user.User, now time.Time, result *events.AdminResult) (restoring []events.Event, _ error) {
			restoring, result.Undone = u.Undo(earlier)
			return append(u.ResetSecurity(c.request(), now), restoring...), nil
		}
	}
	changed, err := s.changeAccount(ctx, c, op)
	if err == nil && !changed.Replayed {
		s.acknowledgeDamage(ctx, c)
	}
	return changed, err
}
