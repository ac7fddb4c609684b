package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// Invite registers a number as Invited. It sends no SMS.
func (s *Changes) Invite(ctx context.Context, c Change, number phone.Number) (changed Changed, err error) {
	if err := s.checkInviteKey(ctx, c.Key, number); err != nil {
		return Changed{}, s.Audit.audit(ctx, c.Admin, events.AdminAccessed{Operation: events.InviteUser}, err)
	}
	decide := func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.Invite(number, now)
	}
	err = s.Numbers.withOwnerOf(ctx, number, func(userID id.User) (err error) {
		c.User = userID
		changed, err = s.change(ctx, c, operation{name: events.InviteUser, decide: decide})
		return err
	})
	return changed, err
}

// checkInviteKey keeps a used key from enrolling a number: it may be a replay for a person who was erased since.
func (s *Changes) checkInviteKey(ctx context.Context, key id.IdempotencyKey, number phone.Number) error {
	noRequest := [][]byte{} // so that any use counts
	if s.ReadModels.KeyUse(ctx, key, noRequest) != projections.KeyUsedOtherwise {
		return nil
	}
	owner, err := s.Vault.Find(ctx, number)
	if err == nil && owner.IsZero() {
		return fault.IdempotencyKeyReused
	}
	return err
}
