package commands

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/user"
)

// ResetSecurity clears a user's factors, lockouts and codes, and ends their sessions. It also mends a damaged account.
// Given a time, it also takes back what was changed from then on.
func (s *Service) ResetSecurity(ctx context.Context, c Change, undoSince *time.Time) (_ Changed, err error) {
	op, earlier := c.operation(events.ResetSecurity, (*user.User).ResetSecurity), user.New(c.User)
	if undoSince != nil {
		if earlier, err = s.Journal.Before(ctx, c.User, *undoSince); err != nil {
			return Changed{}, err
		}
		op = s.undoing(ctx, c, earlier, undoSince.UTC().Format(time.RFC3339Nano))
	}
	changed, err := s.changeAccount(ctx, c, op)
	if err == nil && !changed.Replayed {
		s.acknowledgeDamage(ctx, c)
	}
	if err == nil && slices.Contains(changed.Undone, events.PhoneSetting) {
		_, err = s.finishMove(ctx, byAdmin(c.Admin, c.User), earlier.Profile().Phone, language.Und)
	}
	return changed, err
}

func (s *Service) undoing(ctx context.Context, c Change, earlier *user.User, since string) operation {
	isFree := true
	return operation{
		name: events.ResetSecurity, variant: since, parameters: events.Parameters{"undoSince": since},
		check: func(*user.User, time.Time) (err error) {
			if number := earlier.Profile().Phone; number != "" {
				err = s.freeNumber(ctx, number, c.User)
			}
			if isFree = !errors.Is(err, fault.PhoneTaken); !isFree {
				return nil
			}
			return err
		},
		decide: func(u *user.User, now time.Time, result *events.AdminResult) ([]events.Event, error) {
			restoring, undone := u.Undo(earlier)
			moving, moved := u.UndoMove(earlier, isFree)
			result.Undone = slices.Concat(undone, moved)
			return slices.Concat(u.ResetSecurity(c.request(), now), restoring, moving), nil
		},
	}
}
