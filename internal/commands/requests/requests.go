// Package requests has two people make the changes that could give an account away: one asks, and a supervisor approves.
package requests

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// Life is how long a request waits, and how long an approved one is tried.
const Life = 24 * time.Hour

// Requests takes, shows and decides them. Whoever calls it must have a session in the console, unless a method says otherwise.
type Requests struct {
	// Turns is apart from DB, since each of its connections may be held while one person's turn lasts.
	DB, Turns *database.DB
	Changes   *admin.Changes
	Directory admin.Directory
	Defences  admin.Defences
	Staff     staff.Sessions
	Limits    staff.Limits
	Now       func() time.Time
	// Approved wakes CarryOut on this replica.
	Approved chan struct{}
}

// Preview says what a wish would do.
func (s Requests) Preview(ctx context.Context, by commands.Admin, w Wish) ([]wire.RequestAccount, error) {
	states, err := s.consider(ctx, by, w, events.AdminAccessed{Operation: events.PreviewChange, Parameters: events.Parameters{}})
	if err != nil {
		return nil, err
	}
	r := &record{Wish: w}
	accounts, err := s.effects(ctx, r, states)
	if err != nil {
		return nil, err
	}
	open, err := s.open(ctx)
	r.noteConflicts(accounts, open)
	return accounts, err
}

// consider returns the accounts as they are. It puts the access on record for each, so that each one's audit shows it.
func (s Requests) consider(ctx context.Context, by commands.Admin, w Wish, access events.AdminAccessed) ([]*user.User, error) {
	if access.Parameters["action"] = strings.Trim(fmt.Sprint(w.steps()), "[]"); !w.isAllowedTo(by.Desk) {
		return nil, s.Changes.Audit.Record(ctx, by, access, fault.Forbidden)
	}
	states, err := s.statesOf(ctx, by, w)
	if err != nil {
		return nil, s.Changes.Audit.Record(ctx, by, access, err)
	}
	if w.Action == wire.Deny {
		access.Sought, access.Parameters[events.DeniedBy] = events.Private(w.Denial.DeviceID+w.Denial.IPAddress), string(w.Denial.Kind())
	}
	for _, t := range w.targets() {
		if access.UserID = t.UserID; err == nil {
			err = s.Changes.Audit.Note(ctx, by, access)
		}
	}
	return states, err
}

func (s Requests) statesOf(ctx context.Context, by commands.Admin, w Wish) ([]*user.User, error) {
	states := make([]*user.User, len(w.Accounts))
	return states, w.forEach(func(i int, t wire.Target) (err error) {
		states[i], err = s.Directory.User(ctx, by, t.UserID)
		return err
	})
}

// forEach goes on past an account that fails.
func (w Wish) forEach(do func(int, wire.Target) error) error {
	var group errgroup.Group
	group.SetLimit(accountsAtOnce)
	for i, t := range w.Accounts {
		group.Go(func() error { return do(i, t) })
	}
	return group.Wait()
}

// Ask makes a request, whose id is its idempotency key. One that only throws people out is carried out before it returns.
func (s Requests) Ask(ctx context.Context, by commands.Admin, key id.IdempotencyKey, w Wish) (wire.Request, error) {
	stored, err := s.load(ctx, id.Request(key))
	if errors.Is(err, fault.NotFound) {
		stored, err = s.begin(ctx, by, &record{
			ID: id.Request(key), Wish: w, Status: wire.Waiting, AskedAt: s.Now().UTC(),
			Asker: by.Person, ClientID: by.ClientID, SecretID: by.Desk.SecretID, Session: by.Desk.ID, From: journal.OriginOf(ctx),
		})
	}
	if err != nil {
		return wire.Request{}, err
	}
	if stored.Asker.ID != by.ID || !stored.equals(w) {
		return wire.Request{}, fault.IdempotencyKeyReused
	}
	if stored.neverWaits() && stored.Status == wire.Running {
		s.finish(ctx, stored)
	}
	return stored.shown(s.Now()), nil
}

// begin returns the request that has r's id by now, which is another if two have raced.
func (s Requests) begin(ctx context.Context, by commands.Admin, r *record) (*record, error) {
	access := r.access(events.AskForChange)
	access.Comment = events.Private(r.Reason)
	states, err := s.consider(ctx, by, r.Wish, access)
	if err != nil {
		return nil, err
	}
	for _, u := range states {
		r.AdminChanges = append(r.AdminChanges, u.AdminChanges())
	}
	if len(r.Accounts) == 1 && !r.neverWaits() { // first, since ending the sessions would cancel it
		caller, err := s.Changes.UseCaller(ctx, by, r.Accounts[0].UserID, r.ID)
		if r.Caller = &caller; err != nil {
			return nil, err
		}
	}
	if r.Has(wire.Undo) {
		if states, err = s.endSessions(ctx, by, r); err != nil {
			return nil, err
		}
	}
	for _, u := range states {
		r.Standings = append(r.Standings, u.Standing())
	}
	if r.neverWaits() {
		r.Status, r.DecidedAt = wire.Running, r.AskedAt
	}
	if err := s.insert(ctx, r); err != nil {
		return nil, err
	}
	stored, err := s.load(ctx, r.ID)
	if errors.Is(err, fault.NotFound) { // the asker's session has just been ended
		err = fault.Unauthorized
	}
	return stored, err
}

// endSessions throws an intruder out while an undo waits for its approval.
func (s Requests) endSessions(ctx context.Context, by commands.Admin, r *record) ([]*user.User, error) {
	if err := r.forEach(func(_ int, t wire.Target) error {
		c := r.change(wire.Revoke, t)
		c.IdempotencyKey = id.NewIdempotencyKey() // he may have come back before a retry
		_, err := s.do(ctx, wire.Revoke, c, r.Wish)
		return err
	}); err != nil {
		return nil, err
	}
	return s.statesOf(ctx, by, r.Wish)
}
