package user

import (
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

var byAdmin = AdminRequest{Admin: admin, Comment: "ticket 7"}

func asAdmin(change func(*User, AdminRequest, time.Time) []events.Event) rule {
	return func(u *User, now time.Time) ([]events.Event, error) { return change(u, byAdmin, now), nil }
}

func unblock(u *User, _ time.Time) ([]events.Event, error) { return u.Unblock() }

func reopen(u *User, now time.Time) ([]events.Event, error) { return u.Reopen(byAdmin, now) }

func reopened(status events.Status) events.Event {
	return &events.UserStatusChanged{Status: status, Reopens: true}
}

func erase(u *User, now time.Time) ([]events.Event, error) { return u.Erase(byAdmin, now) }

func revokedByAdmin(session id.Session, reason events.Reason) *events.SessionRevoked {
	event := revoked(session, reason, admin)
	event.Comment = events.Private(byAdmin.Comment)
	return event
}

func TestRevokingAllEndsEverySessionAndKeepsTheStatus(t *testing.T) {
	s := given(t, registered, signedIn(mobile), signedIn(laptop))
	s.when(asAdmin((*User).RevokeAll)).then(revokedByAdmin(mobile, events.AdminBlock), revokedByAdmin(laptop, events.AdminBlock))
	s.after(day).when(asAdmin((*User).RevokeAll)).then()
}

func TestRevokingARotatedSessionOnlyNamesItsSuccessorUnlessToldToFollow(t *testing.T) {
	var named id.Session
	revokeOne := func(target id.Session, followRotation bool) rule {
		return func(u *User, now time.Time) (decided []events.Event, _ error) {
			decided, named = u.RevokeOne(target, followRotation, byAdmin, now)
			return decided, nil
		}
	}
	s, current := given(t, registered, signedIn(mobile), rotated(mobile), signedIn(laptop)), id.Successor(mobile)
	s.when(revokeOne(current, false)).then(revokedByAdmin(current, events.AdminBlock))
	s.when(revokeOne(mobile, true)).then(revokedByAdmin(current, events.AdminBlock))
	s.when(revokeOne(mobile, false)).then()
	equal(t, named, current)
	s.and(signedOut(current)).when(revokeOne(mobile, true)).then()
	equal(t, named, id.Session{})
}

func TestABlockEndsEverySessionAndChangesNoBarredStatus(t *testing.T) {
	block := asAdmin((*User).Block)
	given(t, registered, signedIn(mobile)).when(block).then(statusSet(events.Blocked), revokedByAdmin(mobile, events.AdminBlock))
	given(t, registered, statusSet(events.Blocked)).when(block).then()
	given(t, registered, statusSet(events.Closed)).when(block).then()
}

func TestUnblockRestoresTheEarlierStatusButUndoesNoArchive(t *testing.T) {
	blocked := statusSet(events.Blocked)
	given(t, registered, blocked).when(unblock).then(statusSet(events.Invited))
	given(t, registered, signedIn(mobile), blocked).when(unblock).then(statusSet(events.Active))
	given(t, registered, blocked, statusSet(events.Closed)).when(unblock).then()
	given(t, registered).when(unblock).then()
}

func TestReopeningKeepsABlockFromBeforeOrSince(t *testing.T) {
	closed := statusSet(events.Closed)
	given(t, registered).when(reopen).then()
	given(t, registered, closed).when(reopen).then(reopened(events.Invited))
	given(t, registered, signedIn(mobile), signedOut(mobile), closed, &events.AdminActed{Operation: events.BlockUser}).
		when(reopen).then(reopened(events.Blocked))
	s := given(t, registered, signedIn(mobile), signedOut(mobile), statusSet(events.Blocked), closed)
	s.when(reopen).then(reopened(events.Blocked))
	s.and(s.decided...).when(unblock).then(statusSet(events.Active))
	s.and(erased).when(reopen).thenRefused(fault.UserNotFound)
}

func TestNoCodeOrFirstFactorOutlivesAnAdminsRevocation(t *testing.T) {
	for _, end := range []rule{asAdmin((*User).RevokeAll), asAdmin((*User).Block), asAdmin((*User).CloseFor)} {
		given(t, registered, codeRequested("right")).does(end).does(reopen).does(unblock).
			when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
		s := strongAccount(t).does(tryPin("hash", true))
		finish := s.finish(1, appCodeOf(2))
		s.does(end).does(reopen).does(unblock).when(finish).thenRefused(fault.ConfirmationExpired)
	}
}

func TestASecurityResetLeavesOnlyANewCode(t *testing.T) {
	s := given(t, registered, signedIn(mobile), pinSet("hash"), credentialSet(events.Password, "hash"), twoFactorOn, lockedOut,
		codeRequested("right"))
	s.when(asAdmin((*User).ResetSecurity)).then(&events.SecurityReset{}, revokedByAdmin(mobile, events.SecurityWasReset))

	s.and(s.decided...).when(tryCode("right")).thenRefused(fault.ConfirmationInvalid)
	s.when(tryPin("hash", true)).thenRefused(fault.SignInFailed)
	s.when(verifyPassword(true)).thenRefused(fault.SignInFailed)
	equal(t, s.user.Profile(), Profile{ID: anna, Status: events.Active, Phone: number, RegisteredAt: now, LastSignInAt: now})
	s.and(erased).when(asAdmin((*User).ResetSecurity)).then()
}

func TestAnArchiveEndsEverySessionOnce(t *testing.T) {
	s := given(t, registered, signedIn(mobile))
	s.when(asAdmin((*User).CloseFor)).then(statusSet(events.Closed), revokedByAdmin(mobile, events.UserDeleted))
	s.and(s.decided...).when(asAdmin((*User).CloseFor)).then()
}

func TestAnErasureEndsEverySessionAndLeavesNothingPersonal(t *testing.T) {
	s := given(t, registered, signedIn(mobile), named("Анна", "friend"), pinSet("hash"))
	s.when(erase).then(revokedByAdmin(mobile, events.UserDeleted), erased)
	s.and(s.decided...).when(erase).then()
	equal(t, s.user.Profile(), Profile{ID: anna, Status: events.Closed, Erased: true, RegisteredAt: now})
}

func TestOnlyANumberWithoutAnAccountIsInvited(t *testing.T) {
	invite := func(u *User, now time.Time) ([]events.Event, error) { return u.Invite(number, now) }
	given(t).when(invite).then(registered)
	given(t, registered).when(invite).thenRefused(fault.PhoneTaken)
	given(t, registered, erased).when(invite).thenRefused(ErrNumberFree)
}

func TestAHoldBarsErasureUntilItIsReleased(t *testing.T) {
	hold := func(held bool) rule {
		return func(u *User, _ time.Time) ([]events.Event, error) { return u.SetHold(held) }
	}
	s := given(t, registered)
	s.when(hold(false)).then()
	s.when(hold(true)).then(held)
	s.and(held).when(hold(true)).then()
	s.and(&events.SecurityReset{}, statusSet(events.Closed)).when(erase).thenRefused(fault.LegalHold)
	s.when(hold(false)).then(&events.LegalHoldSet{})
	s.and(s.decided...).when(erase).then(erased)
	s.and(erased).when(hold(true)).thenRefused(fault.UserNotFound)
	given(t, registered, &events.AdminActed{Operation: events.HoldUser}).when(erase).thenRefused(fault.LegalHold)
}
