// Package admin holds what staff do to any account, and the audit of it.
package admin

import (
	"context"
	"log/slog"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// Changes makes an admin's changes to accounts.
type Changes struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Keys       *keyring.Keyring
	Vault      *vault.Vault
	Damage     *damage.Register
	Numbers    commands.Numbers
	Audit      Audit
	Metrics    *telemetry.Metrics
	Log        *slog.Logger

	keysInUse keyQueue
}

// Change is what every change by an admin comes with.
type Change struct {
	Admin   commands.Admin
	Key     id.IdempotencyKey
	User    id.User
	Comment string
	// OnlyAt, if set, is how the account must stand.
	OnlyAt *user.Standing
	// UnlessBarredAfter, if set, is a count of the account's AdminChanges. A later block or closure stops the change.
	UnlessBarredAfter *int
}

func (c Change) checkStanding(u *user.User) error {
	if c.OnlyAt != nil && *c.OnlyAt != u.Standing() || c.UnlessBarredAfter != nil && u.WasBarredAfter(*c.UnlessBarredAfter) {
		return fault.AccountChanged
	}
	return nil
}

func (c Change) request() user.AdminRequest {
	return user.AdminRequest{Admin: c.Admin.ID, Comment: c.Comment}
}

// Changed is the answer to a Change.
type Changed struct {
	events.AdminResult
	User     id.User
	Replayed bool
}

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

// Unlock clears a user's lockouts, counts of failures and allowances of codes. An agent alone must not be able to guess on and on.
func (s *Changes) Unlock(ctx context.Context, c Change) (Changed, error) {
	decide := func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		if c.Admin.Desk != nil && u.WasUnlockedLately(now) {
			return nil, fault.ApprovalRequired
		}
		return u.Unlock(c.request(), now), nil
	}
	return s.change(ctx, c, operation{name: events.UnlockUser, decide: decide})
}

// Close closes an account.
func (s *Changes) Close(ctx context.Context, c Change) (Changed, error) {
	return s.changeAccount(ctx, c, c.operation(events.CloseUser, (*user.User).CloseFor))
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

// SetClaims replaces the operator's own claims.
func (s *Changes) SetClaims(ctx context.Context, c Change, claims events.Claims) (Changed, error) {
	decide := func(u *user.User, _ time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.SetClaims(claims)
	}
	return s.changeAccount(ctx, c, operation{name: events.SetClaims, variant: string(claims), decide: decide})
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
	if _, _, err := s.Journal.Read(ctx, commands.Anonymously(c.User)); err == nil {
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

// Invite registers a number as Invited. It sends no SMS.
func (s *Changes) Invite(ctx context.Context, c Change, number phone.Number) (changed Changed, err error) {
	if err := s.checkInviteKey(ctx, c.Key, number); err != nil {
		return Changed{}, s.Audit.record(ctx, c.Admin, events.AdminAccessed{Operation: events.InviteUser}, err)
	}
	decide := func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.Invite(number, now)
	}
	err = s.Numbers.WithOwnerOf(ctx, number, func(userID id.User) (err error) {
		c.User = userID
		changed, err = s.change(ctx, c, operation{name: events.InviteUser, decide: decide})
		return err
	})
	return changed, err
}

// MovePhone is an admin's move, for someone who lost their number.
func (s *Changes) MovePhone(ctx context.Context, c Change, to phone.Number) (Changed, error) {
	return s.changeAccount(ctx, c, operation{
		name: events.ChangePhone, variant: to.Canonical().E164(),
		check: func(u *user.User, _ time.Time) error {
			if u.Profile().Erased {
				return fault.UserNotFound
			}
			return s.Numbers.Claim(ctx, to, c.User)
		},
		decide: func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
			return u.MoveFor(c.request(), to, now)
		},
	})
}
