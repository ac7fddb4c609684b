package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Block bars a user from signing in and ends their sessions.
func (s *Changes) Block(ctx context.Context, c Change) (Changed, error) {
	return s.changeAccount(ctx, c, c.operation(events.BlockUser, (*user.User).Block))
}

// Unblock lifts a block.
func (s *Changes) Unblock(ctx context.Context, c Change) (Changed, error) {
	decide := func(u *user.User, _ time.Time, _ *events.AdminResult) ([]events.Event, error) { return u.Unblock() }
	return s.changeAccount(ctx, c, operation{name: events.UnblockUser, decide: decide})
}

// Reopen opens a closed account again.
func (s *Changes) Reopen(ctx context.Context, c Change) (Changed, error) {
	decide := func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.Reopen(c.request(), now)
	}
	return s.changeAccount(ctx, c, operation{name: events.ReopenUser, decide: decide})
}

// EndProbation trusts a device that is signed in.
func (s *Changes) EndProbation(ctx context.Context, c Change, session id.Session) (Changed, error) {
	decide := func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.EndProbation(session, now)
	}
	return s.change(ctx, c, operation{name: events.EndProbation, session: session, decide: decide})
}

// Unlock clears a user's lockouts, counts of failures and allowances of codes.
func (s *Changes) Unlock(ctx context.Context, c Change) (Changed, error) {
	return s.change(ctx, c, c.operation(events.UnlockUser, (*user.User).Unlock))
}

// Archive closes an account.
func (s *Changes) Archive(ctx context.Context, c Change) (Changed, error) {
	return s.changeAccount(ctx, c, c.operation(events.ArchiveUser, (*user.User).Archive))
}

// Hold keeps a user from being erased.
func (s *Changes) Hold(ctx context.Context, c Change) (Changed, error) {
	return s.setHold(ctx, c, events.HoldUser)
}

// ReleaseHold lets a user be erased again.
func (s *Changes) ReleaseHold(ctx context.Context, c Change) (Changed, error) {
	return s.setHold(ctx, c, events.ReleaseHold)
}

func (s *Changes) setHold(ctx context.Context, c Change, name events.Operation) (Changed, error) {
	decide := func(u *user.User, _ time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.SetHold(name == events.HoldUser)
	}
	return s.changeAccount(ctx, c, operation{name: name, decide: decide})
}

// Erase forgets a person. The event comes first, so after a crash a replay or
// the projector deletes the key. The other order would lose a key with no record of why.
func (s *Changes) Erase(ctx context.Context, c Change) (Changed, error) {
	decide := func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.Erase(c.request(), now)
	}
	changed, err := s.changeAccount(ctx, c, operation{name: events.EraseUser, decide: decide})
	if err != nil {
		return Changed{}, err
	}
	s.acknowledgeDamage(ctx, c)
	return changed, s.Vault.Forget(ctx, c.User)
}

// acknowledgeDamage ends the alert for an account that has been dealt with. If it fails, the alert only stays.
func (s *Changes) acknowledgeDamage(ctx context.Context, c Change) {
	if _, _, err := s.Journal.Read(ctx, anonymously(c.User)); err == nil {
		_, _ = s.Damage.Acknowledge(ctx, events.UserStream(c.User))
	}
}

// operation makes one of a rule that cannot refuse.
func (c Change) operation(name events.Operation, rule func(*user.User, user.AdminRequest, time.Time) []events.Event) operation {
	return operation{name: name, decide: func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return rule(u, c.request(), now), nil
	}}
}

// changeAccount also logs the change.
func (s *Changes) changeAccount(ctx context.Context, c Change, op operation) (Changed, error) {
	changed, err := s.change(ctx, c, op)
	if err == nil && !changed.Replayed {
		s.Log.InfoContext(ctx, "admin-user-changed", "operation", op.name, "parameters", op.parameters,
			"userId", c.User, "count", len(changed.RevokedSessionIDs), "adminUserId", c.Admin.ID)
	}
	return changed, err
}
