package user

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
)

// AdminRequest says which admin wants a change, and why.
type AdminRequest struct {
	Admin   id.User
	Comment string
}

// RevokeAll ends every session, whatever the account's status, which it leaves alone.
func (u *User) RevokeAll(request AdminRequest, now time.Time) []events.Event {
	return u.endAll(u.ActiveSessions(now), request.cause(events.AdminBlock), now)
}

// RevokeOne ends a session if it is active. For a rotated one it ends the
// device's active session under followRotation, and otherwise only names it.
func (u *User) RevokeOne(
	target id.Session, followRotation bool, request AdminRequest, now time.Time,
) (revoked []events.Event, successor id.Session) {
	session, active := u.ActiveSession(target, now)
	if active && (id.Generation(target) >= id.Generation(session.ID) || followRotation) {
		return u.revoke([]Session{session}, request.cause(events.AdminBlock)), id.Session{}
	}
	return nil, session.ID
}

// Block bars the user from signing in and ends every session.
func (u *User) Block(request AdminRequest, now time.Time) []events.Event {
	if u.IsBarred() {
		return u.RevokeAll(request, now)
	}
	return append(u.changeStatus(events.Blocked), u.RevokeAll(request, now)...)
}

// Unblock restores the status from before the block. It does not undo an archive.
func (u *User) Unblock(AdminRequest, time.Time) []events.Event {
	if u.profile.Status != events.Blocked {
		return nil
	}
	return u.changeStatus(u.unblocked)
}

// ResetSecurity clears every way in but a new SMS code, and ends every session.
func (u *User) ResetSecurity(request AdminRequest, now time.Time) []events.Event {
	if u.profile.Erased {
		return nil
	}
	return append([]events.Event{&events.SecurityReset{}}, u.revoke(u.ActiveSessions(now), request.cause(events.SecurityWasReset))...)
}

// Archive closes the account for good, and keeps its data and its number.
func (u *User) Archive(request AdminRequest, now time.Time) []events.Event {
	if u.profile.Status == events.Archived {
		return nil
	}
	return append(u.changeStatus(events.Archived), u.revoke(u.ActiveSessions(now), request.cause(events.UserDeleted))...)
}

// Erase ends every session and orders the person to be forgotten, unless they are under a legal hold.
func (u *User) Erase(request AdminRequest, now time.Time) ([]events.Event, error) {
	switch {
	case u.profile.Erased:
		return nil, nil
	case u.profile.Held:
		return nil, fault.LegalHold
	}
	return append(u.revoke(u.ActiveSessions(now), request.cause(events.UserDeleted)), &events.UserErased{}), nil
}

// SetHold places or releases a legal hold. It is too late to hold someone who is erased.
func (u *User) SetHold(held bool) ([]events.Event, error) {
	switch {
	case held && u.profile.Erased:
		return nil, fault.UserNotFound
	case held == u.profile.Held:
		return nil, nil
	}
	return []events.Event{&events.LegalHoldSet{Held: held}}, nil
}

// Invite registers a number that has no account yet.
func (u *User) Invite(number phone.Number) ([]events.Event, error) {
	if u.profile.Erased {
		return nil, ErrErased
	}
	if u.Exists() {
		return nil, fault.PhoneTaken
	}
	return u.register(number), nil
}

func (u *User) changeStatus(status events.Status) []events.Event {
	return []events.Event{&events.UserStatusChanged{Status: status, Public: events.Private(u.profile.Public)}}
}

func (r AdminRequest) cause(reason events.Reason) cause {
	return cause{reason: reason, by: r.Admin, comment: r.Comment}
}
