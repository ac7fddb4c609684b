package requests

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// Approve starts a request. It is carried out only for the accounts that are then as the approver has seen them.
func (s Requests) Approve(ctx context.Context, by commands.Admin, request id.Request, seen string) (wire.Request, error) {
	r, err := s.loadFor(ctx, by, request)
	access := r.access(events.ApproveRequest)
	switch {
	case err != nil:
	case r.Asker.ID == by.ID:
		err = fault.ApprovalRequired
	case r.Decider.ID == by.ID && r.Status != wire.Declined: // it is a retry
		return r.shown(s.Now()), s.Changes.Audit.Note(ctx, by, r.access(events.ReadRequests))
	case !r.waitsAt(s.Now()):
		err = fault.RequestClosed
	default:
		r.Standings, err = s.standingsIn(ctx, by, r, seen)
	}
	if err != nil {
		return wire.Request{}, s.Changes.Audit.Record(ctx, by, access, err)
	}
	defer s.wake()
	return s.decide(ctx, by, r, wire.Running, access)
}

// seenIn is sealed, since a standing could be used to guess a masked number.
func (s Requests) seenIn(r *record, states []*user.User) string {
	var all []byte
	for _, u := range states {
		standing := u.Standing()
		all = append(all, standing[:]...)
	}
	return base64.RawURLEncoding.EncodeToString(s.Changes.Keys.Tickets().Seal(all, r.seenLabel(states)))
}

// seenLabel makes a supervisor look again, once the owner has said that a caller was not her.
func (r *record) seenLabel(states []*user.User) string {
	return fmt.Sprint("seen", r.ID, r.isDeniedIn(states))
}

// standingsIn reads what seenIn wrote. An account that has changed since stops only itself, so it fails only if nothing would be done.
func (s Requests) standingsIn(ctx context.Context, by commands.Admin, r *record, seen string) (standings []user.Standing, err error) {
	var states []*user.User
	if r.needsStanding() || r.Caller != nil {
		if states, err = s.statesOf(ctx, by, r.Wish); err != nil {
			return nil, err
		}
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(seen)
	all, err := s.Changes.Keys.Tickets().Open(sealed, r.seenLabel(states))
	if err != nil {
		return nil, fault.AccountChanged
	}
	for standing := range slices.Chunk(all, len(user.Standing{})) {
		standings = append(standings, user.Standing(standing))
	}
	if r.needsStanding() && slices.EqualFunc(states, standings, func(u *user.User, was user.Standing) bool { return u.Standing() != was }) {
		err = fault.AccountChanged
	}
	return standings, err
}

// Decline is a supervisor's no, or the asker's taking it back.
func (s Requests) Decline(ctx context.Context, by commands.Admin, request id.Request, note string) (wire.Request, error) {
	r, err := s.loadFor(ctx, by, request)
	switch isLink := by.Desk.SecretID != ""; {
	case err != nil:
	case isLink && !by.Desk.Has(staff.Help) && r.Session != by.Desk.ID: // it may only read, and may bear anyone's name
		err = fault.Forbidden
	case !r.mayBeDeclinedAt(s.Now()):
		err = fault.RequestClosed
	}
	if err != nil {
		return wire.Request{}, s.Changes.Audit.Record(ctx, by, r.access(events.DeclineRequest), err)
	}
	return s.decline(ctx, by, r, note)
}

func (r *record) mayBeDeclinedAt(now time.Time) bool {
	return r.waitsAt(now) || r.allowsDownloadAt(now)
}

func (s Requests) decline(ctx context.Context, by commands.Admin, r *record, note string) (wire.Request, error) {
	access := r.access(events.DeclineRequest)
	r.Note, access.Comment = note, events.Private(note)
	return s.decide(ctx, by, r, wire.Declined, access)
}

func (s Requests) decide(
	ctx context.Context, by commands.Admin, r *record, status wire.RequestStatus, access events.AdminAccessed,
) (wire.Request, error) {
	if r.Caller != nil { // the request keeps the owner's denial, which her account soon forgets
		states, err := s.statesOf(ctx, by, r.Wish)
		if err != nil {
			return wire.Request{}, err
		}
		r.Caller = r.callerIn(states)
	}
	r.Status, r.Decider, r.DecidedAt = status, by.Person, s.Now().UTC()
	return r.shown(s.Now()), s.Changes.Audit.Before(ctx, by, access, func() error { return s.replace(ctx, r) })
}

// loadFor gives a request to its asker or a supervisor. If it fails, it still returns enough of one for the audit.
func (s Requests) loadFor(ctx context.Context, by commands.Admin, request id.Request) (*record, error) {
	r, err := s.load(ctx, request)
	if err != nil || !r.isOf(by) && !by.Desk.Has(staff.Supervise) {
		return &record{ID: request}, cmp.Or[error](err, fault.NotFound)
	}
	return r, nil
}

// isOf takes more than the name, which a client can give to any link.
func (r *record) isOf(by commands.Admin) bool {
	return r.Asker.ID == by.ID && r.ClientID == by.ClientID && r.isAllowedTo(by.Desk)
}

// EndStaffSession may be called by a machine client too.
// Unless the session is the caller's own, it takes back all that its person has asked for.
func (s Requests) EndStaffSession(ctx context.Context, by commands.Admin, session id.StaffSession, reason string) error {
	access := events.AdminAccessed{
		Operation: events.EndStaffSession, Comment: events.Private(reason),
		Parameters: events.Parameters{events.StaffSessionID: session.String()},
	}
	isOwn := by.Desk != nil && by.Desk.ID == session
	if !isOwn && !by.May(staff.Supervise) {
		return s.Changes.Audit.Record(ctx, by, access, fault.Forbidden)
	}
	return s.Changes.Audit.Before(ctx, by, access, func() error {
		person, err := s.Staff.End(ctx, session)
		if err != nil || isOwn {
			return err
		}
		if person.IsZero() { // it had ended before
			person, err = s.Changes.ReadModels.PersonOf(ctx, session)
		}
		if err != nil {
			return err
		}
		return s.declineAllOf(ctx, by, person)
	})
}

func (s Requests) declineAllOf(ctx context.Context, by commands.Admin, asker id.User) error {
	recent, err := s.recentOf(ctx, asker)
	for _, r := range recent {
		if err == nil && r.mayBeDeclinedAt(s.Now()) {
			if _, err = s.decline(ctx, by, r, "The asker's session was ended"); errors.Is(err, fault.RequestClosed) {
				return s.declineAllOf(ctx, by, asker) // it has just been decided, and may now be an approved download
			}
		}
	}
	return err
}
