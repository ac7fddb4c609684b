package user

import (
	"cmp"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
)

// IsBarred reports whether the account's status forbids signing in.
func (u *User) IsBarred() bool {
	return u.profile.Status == events.Blocked || u.profile.Status == events.Closed
}

// ErrClosed is the refusal of a closed account. To a program, that is a blocked one.
var ErrClosed = fmt.Errorf("%w: the account is closed", fault.UserBlocked)

// Bar returns why the account's status forbids signing in, or nil.
func (u *User) Bar() error {
	if u.profile.Status == events.Closed {
		return ErrClosed
	} else if u.IsBarred() {
		return fault.UserBlocked
	}
	return nil
}

// Block bars the user from signing in and ends every session.
func (u *User) Block(request AdminRequest, now time.Time) []events.Event {
	if u.IsBarred() {
		return u.RevokeAll(request, now)
	}
	return u.endAllAfter(u.changeStatus(events.Blocked), request.cause(events.AdminBlock), now)
}

// Unblock restores the status from before the block. It does not reopen a closed account.
func (u *User) Unblock() ([]events.Event, error) {
	switch {
	case u.profile.Status != events.Blocked:
		return nil, nil
	case len(u.undoLeft) > 0:
		return nil, UndoIncomplete{Remaining: u.undoLeft}
	}
	return u.changeStatus(u.unblocked), nil
}

// AdminChanges counts them, and so marks a point in the account's history without a clock.
func (u *User) AdminChanges() int { return u.answerCount }

// WasBarredAfter reports whether an admin has blocked or closed the account since it had so many AdminChanges.
func (u *User) WasBarredAfter(adminChanges int) bool { return u.barredBy > adminChanges }

// CloseFor closes the account, and keeps its data and its number.
func (u *User) CloseFor(request AdminRequest, now time.Time) []events.Event {
	if u.profile.Status == events.Closed {
		return nil
	}
	return u.endAllAfter(u.changeStatus(events.Closed), request.cause(events.UserDeleted), now)
}

// Reopen undoes a closing. A block from before or since stays.
func (u *User) Reopen(request AdminRequest, now time.Time) ([]events.Event, error) {
	switch {
	case u.profile.Erased:
		return nil, fault.UserNotFound
	case u.profile.Status != events.Closed:
		return nil, nil
	case len(u.undoLeft) > 0:
		return nil, UndoIncomplete{Remaining: u.undoLeft}
	}
	return u.endAllAfter(u.changeStatus(u.statusIfOpen()), request.cause(events.AdminBlock), now), nil
}

func (u *User) statusIfOpen() events.Status {
	if u.blocked || len(u.undoLeft) > 0 {
		return events.Blocked
	}
	return cmp.Or(u.unblocked, events.Active)
}

func (u *User) changeStatus(status events.Status) []events.Event {
	if status == u.profile.Status {
		return nil
	}
	return []events.Event{&events.UserStatusChanged{
		Status: status, Public: events.Private(u.profile.Public), Reopens: u.profile.Status == events.Closed,
	}}
}

func (u *User) setStatus(status events.Status) {
	if !u.IsBarred() {
		u.unblocked = u.profile.Status
	}
	switch u.profile.Status = status; status {
	case events.Blocked:
		u.blocked = u.blocked || len(u.undoLeft) == 0
	case events.Invited, events.Active:
		u.blocked = false
	case events.Closed:
	}
}

// applyAdminsWord notes what an admin meant, even if it changed nothing at the time or its event is lost.
func (u *User) applyAdminsWord(e *events.AdminActed) {
	if status := e.Result.Status; status != "" && status != u.profile.Status {
		u.setStatus(status)
	}
	if e.Operation == events.BlockUser || e.Operation == events.CloseUser {
		u.barredBy = u.answerCount
	}
	switch e.Operation { // the events of the other operations say it all
	case events.BlockUser, events.UnblockUser:
		u.blocked = e.Operation == events.BlockUser
	case events.HoldUser, events.ReleaseHold:
		u.profile.Held = e.Operation == events.HoldUser
	case events.ChangePhone:
		u.undoLeft = nil
	}
}
