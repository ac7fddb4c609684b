package requests

import (
	"context"
	"slices"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

const listed = 200

// Read shows a request to its asker or a supervisor. One that waits comes with what it would do now.
func (s Requests) Read(ctx context.Context, by commands.Admin, request id.Request) (shown wire.Request, _ error) {
	r, err := s.loadFor(ctx, by, request)
	if err == nil {
		shown, err = s.inFull(ctx, by, r)
	}
	return shown, s.Changes.Audit.Record(ctx, by, r.access(events.ReadRequests), err)
}

func (s Requests) inFull(ctx context.Context, by commands.Admin, r *record) (wire.Request, error) {
	shown := r.shown(s.Now())
	states, err := s.statesOf(ctx, by, r.Wish)
	if err != nil {
		return shown, err
	}
	if shown.Caller = r.Caller; r.Status == wire.Waiting { // even if it has lapsed
		shown.Caller = r.callerIn(states)
	}
	if shown.Status != wire.Waiting {
		for i, u := range states {
			shown.Accounts[i].Owner = new(r.ownerOf(u))
		}
		return shown, nil
	}
	if shown.Seen = s.seenIn(r, states); r.Action == wire.Deny {
		shown.Reach, err = s.Changes.ReadModels.Reach(ctx, projections.SourceOf(r.Denial.Source))
		return shown, err
	}
	if shown.Accounts, err = s.effects(ctx, r, states); err != nil {
		return shown, err
	}
	open, err := s.open(ctx)
	r.noteConflicts(shown.Accounts, open)
	return shown, err
}

func (r *record) callerIn(states []*user.User) *wire.Caller {
	if r.isDeniedIn(states) {
		return &wire.Caller{Status: wire.CallerDenied}
	}
	return r.Caller
}

// isDeniedIn reports whether the owner has said that a caller was not her, even after the request was made.
func (r *record) isDeniedIn(states []*user.User) bool {
	return r.Caller != nil && states[0].IsUnwanted(clients.Console, r.AskedAt)
}

// List returns the latest that someone may see, those that wait first. Like OpenFor, it leaves the audit to its caller.
func (s Requests) List(ctx context.Context, by commands.Admin) ([]wire.Request, error) {
	shown, supervises := []wire.Request{}, by.Desk.Has(staff.Supervise)
	found, err := s.query(ctx, `select id, sealed, results from staff_requests where $1 or asker = $2
		order by status = $3 and asked_at > $4 desc, asked_at desc limit $5`,
		supervises, by.ID, wire.Waiting, s.Now().Add(-Life), listed)
	if err != nil {
		return nil, err
	}
	open, err := s.open(ctx)
	for _, r := range found {
		if one := r.shown(s.Now()); supervises || r.isOf(by) {
			if shown = append(shown, one); one.Status == wire.Waiting {
				r.noteConflicts(one.Accounts, open)
			}
		}
	}
	return shown, err
}

// OpenFor returns anyone's requests that are still to change an account, the oldest first, and without their other accounts.
// Only its asker sees a download, since its reason may be counsel's.
func (s Requests) OpenFor(ctx context.Context, by commands.Admin, account id.User) ([]wire.Request, error) {
	if !by.Desk.Has(staff.Look) && !by.Desk.Has(staff.Supervise) {
		return nil, fault.Forbidden
	}
	shown := []wire.Request{}
	open, err := s.open(ctx)
	for _, r := range open {
		one := r.shown(s.Now())
		one.Accounts = slices.DeleteFunc(one.Accounts, func(a wire.RequestAccount) bool { return a.UserID != account || a.Result != nil })
		if r.noteConflicts(one.Accounts, open); len(one.Accounts) > 0 && (r.Action != wire.Download || r.isOf(by)) {
			shown = append(shown, one)
		}
	}
	return shown, err
}

// open returns the requests that wait or are being carried out.
func (s Requests) open(ctx context.Context) ([]*record, error) {
	found, err := s.query(ctx, `select id, sealed, results from staff_requests where status = any($1) and asked_at > $2 order by asked_at`,
		unfinished, s.Now().Add(-2*Life))
	return slices.DeleteFunc(found, func(r *record) bool { return r.Status != wire.Running && !r.waitsAt(s.Now()) }), err
}

// noteConflicts names the other requests that may give one of the same accounts away, since the order of any two matters.
func (r *record) noteConflicts(accounts []wire.RequestAccount, open []*record) {
	conflicts := map[id.User][]wire.Conflict{}
	for _, other := range open {
		for _, t := range other.Accounts {
			if r.mayGiveAway() && other.mayGiveAway() && other.ID != r.ID && other.results[t.UserID] == nil {
				conflicts[t.UserID] = append(conflicts[t.UserID], wire.Conflict{ID: other.ID, Steps: other.steps()})
			}
		}
	}
	for i := range accounts {
		accounts[i].Conflicts = conflicts[accounts[i].UserID]
	}
}
