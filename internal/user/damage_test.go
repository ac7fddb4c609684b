package user

import (
	"math"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

func (s *scenario) lost(n uint64, suspects ...id.Family) *scenario {
	s.user.ApplyDamage(n, suspects...)
	return s
}

func revokedBeyond(session id.Session, lostEvents uint32) events.Event {
	event := revokedByAdmin(session, events.AdminBlock)
	event.LostEvents = lostEvents
	return event
}

func TestARevocationCoversWhatLostEventsMayHaveDone(t *testing.T) {
	revokeAll := asAdmin((*User).RevokeAll)
	// They may have rotated a session, and so put off its expiry.
	given(t, registered, signedIn(mobile)).lost(2).after(2 * day).when(revokeAll).then(revokedBeyond(mobile, 2))
	given(t, registered, signedIn(mobile)).lost(math.MaxUint64).when(revokeAll).then(revokedBeyond(mobile, maxLostEvents))
	// They may have started one.
	given(t, registered).lost(1, id.FamilyOf(mobile)).when(revokeAll).then(revokedBeyond(mobile, 1))
	given(t, registered).lost(1).and(rotated(mobile)).when(revokeAll).then(revokedBeyond(id.Successor(mobile), 0))
}

func TestASessionThatOnlyALostEventNamedCanBeEnded(t *testing.T) {
	unheardOf, loggedOut := id.Successor(mobile), revoked(mobile, events.UserLogout, anna)
	loggedOut.LostEvents = 1
	given(t, registered, signedIn(mobile)).lost(1).when(signOut(unheardOf, false)).then(loggedOut)
	given(t, registered, signedIn(mobile)).lost(1).when(func(u *User, now time.Time) ([]events.Event, error) {
		return u.SignOutByRefreshToken(Presented{Session: unheardOf}, Policy{}, now), nil
	}).then(loggedOut)
	given(t, registered, signedIn(mobile)).lost(1).when(asAdmin(func(u *User, request AdminRequest, now time.Time) []events.Event {
		revoked, _ := u.RevokeOne(unheardOf, false, request, now)
		return revoked
	})).then(revokedBeyond(mobile, 1))
	given(t, registered).lost(1).when(signOut(mobile, false)).then(signedOut(mobile))
}

func TestASuspectedSessionIsEndedOnce(t *testing.T) {
	s := given(t, registered, signedIn(mobile))
	s.user = s.user.Suspecting([]id.Session{mobile, laptop})
	s.when(asAdmin((*User).RevokeAll)).then(revokedBeyond(mobile, 0), revokedBeyond(laptop, 0))
}

func TestAResetMendsADamagedAccountWithNoSessionLeft(t *testing.T) {
	s := given(t).lost(1).and(signedIn(mobile))
	equal(t, []bool{s.user.Exists(), s.user.Profile().Damaged}, []bool{true, true})
	s.and(&events.SecurityReset{}).when(refresh(mobile)).thenRefused(fault.RefreshInvalid)
	equal(t, s.user.Profile().Damaged, false)
	s.when(requestCode).then(registered, codeRequested("right"))
	equal(t, s.and(s.decided...).user.Profile().Status, events.Active)
}

func TestALostBlockStillHoldsByItsAudit(t *testing.T) {
	s := given(t, registered, signedIn(mobile)).lost(1).
		and(&events.AdminActed{Result: events.AdminResult{Status: events.Blocked}}, &events.SecurityReset{}, codeRequested("right"))
	s.when(tryCode("right")).thenRefused(fault.UserBlocked)
	s.when(unblock).then(statusSet(events.Active))
}
