// Package admin holds what staff do to any account, and the audit of it.
package admin

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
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
	Words      *words.Catalogue
	Metrics    *telemetry.Metrics
	Log        *slog.Logger

	keysInUse keyQueue
}

// Change is an action's input, and who gives it.
type Change struct {
	wire.Change
	Admin commands.Admin
	// OnlyAt, if set, is how the account must stand.
	OnlyAt *user.Standing
	// UnlessBarredAfter, if set, is a count of the account's AdminChanges. A later block or closure stops the change.
	UnlessBarredAfter *int
}

func (c Change) isOvertaken(u *user.User) bool {
	return c.OnlyAt != nil && *c.OnlyAt != u.Standing() || c.UnlessBarredAfter != nil && u.WasBarredAfter(*c.UnlessBarredAfter)
}

func (c Change) request() user.AdminRequest {
	return user.AdminRequest{Admin: c.Admin.ID, Comment: c.Reason}
}

func (c Change) session() id.Session { return *cmp.Or(c.SessionID, &id.Session{}) }

// Changed is the answer to a Change.
type Changed struct {
	events.AdminResult
	User     id.User
	Replayed bool
}

// attempt is one run of an action on one account, be it real or a preview.
type attempt struct {
	*Changes
	Change
	action Action
	now    time.Time
	// result takes what a rule has to say beyond its events.
	result events.AdminResult

	// A preview stores nothing. Its earlier events are those of the steps before it.
	isPreview bool
	earlier   []events.Event

	// These are what the actions gather.
	appSession *user.Session
	baseline   *user.Baseline
	hasNumber  bool
	takenBy    id.User
}

// acted is the attempt's audit, without its outcome.
func (a *attempt) acted() *events.AdminActed {
	acted := &events.AdminActed{Operation: a.action.Audit, SessionID: a.session(), Comment: events.Private(a.Reason)}
	if a.action.Mode == undoing {
		acted.Parameters = events.Parameters{events.UndoSince: undoStamp(a.Change.Change)}
	}
	return acted
}

// Do carries an action out. It is idempotent and audited: its events, its answer and its audit are one append.
func (s *Changes) Do(ctx context.Context, action Action, c Change) (Changed, error) {
	a := &attempt{Changes: s, Change: c, action: action}
	changed, err := a.once(ctx)
	if err != nil {
		tried := events.AdminAccessed{Operation: action.Audit, UserID: c.UserID, SessionID: c.session(), Parameters: a.acted().Parameters}
		return Changed{}, s.Audit.record(ctx, c.Admin, tried, err)
	}
	if !changed.Replayed {
		a.report(ctx, len(changed.RevokedSessionIDs))
	}
	if action.finish != nil {
		err = action.finish(ctx, a, &changed)
	}
	return changed, err
}

func (a *attempt) report(ctx context.Context, revoked int) {
	a.Metrics.AdminOperations.WithLabelValues(string(a.action.Audit)).Inc()
	log := a.Log.With("userId", a.UserID, "count", revoked, "adminUserId", a.Admin.ID)
	switch {
	case a.action.Audit != events.RevokeSessions:
		log.InfoContext(ctx, "admin-user-changed", "operation", a.action.Audit, "parameters", a.acted().Parameters)
	case a.SessionID == nil:
		log.InfoContext(ctx, "admin-sessions-revoked", "sessionId", "all")
	default:
		log.InfoContext(ctx, "admin-sessions-revoked", "sessionId", a.SessionID.String())
	}
}

// acknowledgeDamage ends the alert for an account that has been dealt with. If it fails, the alert only stays.
func (a *attempt) acknowledgeDamage(ctx context.Context) {
	if _, _, err := a.Journal.Read(ctx, commands.Anonymously(a.UserID)); err == nil {
		_, _ = a.Damage.Acknowledge(ctx, events.UserStream(a.UserID))
	}
}

// invite is not among the Actions, since it has no account to act on until Invite has made one.
var invite = Action{
	Audit: events.InviteUser,
	rule:  func(u *user.User, a *attempt) ([]events.Event, error) { return u.Invite(a.PhoneNumber, a.now) },
}

// Invite registers a number as Invited. It sends no SMS.
func (s *Changes) Invite(ctx context.Context, c Change) (changed Changed, err error) {
	if err := s.checkInviteKey(ctx, c.IdempotencyKey, c.PhoneNumber); err != nil {
		return Changed{}, s.Audit.record(ctx, c.Admin, events.AdminAccessed{Operation: events.InviteUser}, err)
	}
	err = s.Numbers.WithOwnerOf(ctx, c.PhoneNumber, func(userID id.User) (err error) {
		c.UserID = userID
		changed, err = s.Do(ctx, invite, c)
		return err
	})
	return changed, err
}
