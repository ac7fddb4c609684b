package commands

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// Invite registers a number as Invited. It sends no SMS.
func (s *Service) Invite(ctx context.Context, c Change, number phone.Number) (changed Changed, err error) {
	// A key that is used up must not enrol the number first: it may be a replay for a person who was erased since.
	if s.ReadModels.KeyUsedOtherwise(ctx, c.Key, nil) {
		if owner, err := s.Vault.Find(ctx, number); err != nil || owner.IsZero() {
			return Changed{}, s.audit(ctx, c.Admin, events.AdminAccessed{Operation: events.InviteUser}, cmp.Or[error](err, fault.IdempotencyKeyReused))
		}
	}
	invite := operation{name: events.InviteUser, decide: func(u *user.User, _ time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.Invite(number)
	}}
	err = s.withOwnerOf(ctx, number, func(userID id.User) (err error) {
		c.User = userID
		changed, err = s.change(ctx, c, invite)
		return err
	})
	return changed, err
}
