package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
)

// Block bars a user from signing in and ends their sessions.
func (s *Service) Block(ctx context.Context, c Change) (Changed, error) {
	return s.changeAccount(ctx, c, events.BlockUser, (*user.User).Block)
}

// Unblock lifts a block.
func (s *Service) Unblock(ctx context.Context, c Change) (Changed, error) {
	return s.changeAccount(ctx, c, events.UnblockUser, (*user.User).Unblock)
}

// ResetSecurity clears a user's secrets, lockout and codes, and ends their sessions. It also mends a damaged account.
func (s *Service) ResetSecurity(ctx context.Context, c Change) (Changed, error) {
	changed, err := s.changeAccount(ctx, c, events.ResetSecurity, (*user.User).ResetSecurity)
	if err == nil && !changed.Replayed {
		s.acknowledgeDamage(ctx, c)
	}
	return changed, err
}

// Archive closes an account.
func (s *Service) Archive(ctx context.Context, c Change) (Changed, error) {
	return s.changeAccount(ctx, c, events.ArchiveUser, (*user.User).Archive)
}

// Erase forgets a person. The event comes first, so after a crash a replay or
// the projector deletes the key. The other order would lose a key with no record of why.
func (s *Service) Erase(ctx context.Context, c Change) (Changed, error) {
	changed, err := s.changeAccount(ctx, c, events.EraseUser, (*user.User).Erase)
	if err != nil {
		return Changed{}, err
	}
	s.acknowledgeDamage(ctx, c)
	return changed, s.Vault.Forget(ctx, c.User)
}

// acknowledgeDamage ends the alert for an account that has been dealt with. If it fails, the alert only stays.
func (s *Service) acknowledgeDamage(ctx context.Context, c Change) {
	if _, _, err := s.Journal.Read(ctx, anonymously(c.User)); err == nil {
		_, _ = s.Damage.Acknowledge(ctx, events.UserStream(c.User))
	}
}

type accountRule func(*user.User, user.AdminRequest, time.Time) []events.Event

func (s *Service) changeAccount(ctx context.Context, c Change, name events.Operation, rule accountRule) (Changed, error) {
	decide := func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return rule(u, c.request(), now), nil
	}
	changed, err := s.change(ctx, c, operation{name: name, decide: decide})
	if err == nil && !changed.Replayed {
		s.Log.InfoContext(ctx, "admin-user-changed",
			"operation", name, "userId", c.User, "count", len(changed.RevokedSessionIDs), "adminUserId", c.Admin.ID)
	}
	return changed, err
}
