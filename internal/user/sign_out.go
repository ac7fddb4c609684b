package user

import (
	"math"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

const (
	// endingLife is longer than an access token can outlive its session.
	endingLife = 17 * time.Minute
	maxEndings = 2 * maxSessions
)

// ending is a session that was revoked lately, when the account had had so many sign-ins.
type ending struct {
	Family  id.Family
	At      time.Time
	SignIns int
}

// SignOut ends the devices that the caller holds tokens of, or all devices. The first of held is the access token's.
// It cannot fail: a session that is already gone is the outcome that the caller wanted.
func (u *User) SignOut(held []id.Session, allDevices bool, now time.Time) []events.Event {
	if u.profile.Damaged { // a token proves a sign-in that may be lost
		u = u.Suspecting(held)
	}
	why, own, trusted := cause{reason: events.UserLogout, by: u.profile.ID}, []Session{}, false
	for _, sid := range held {
		if session, active := u.ActiveSession(sid, now); active && !slices.Contains(why.from, id.FamilyOf(sid)) {
			own, why.from = append(own, session), append(why.from, id.FamilyOf(sid))
			trusted = trusted || u.isTrusted(session.KnownDevice, now)
		}
	}
	if !allDevices {
		return u.revoke(own, why, now)
	}
	if why.reason, why.everywhere = events.UserRevokedAll, true; trusted {
		return u.endAll(u.ActiveSessions(now), why, now)
	}
	reach := math.MaxInt
	if len(own) == 0 && !held[0].IsZero() {
		reach = u.signInsWhenEnded(held[0])
	}
	why.untrusted = true
	ended := slices.DeleteFunc(u.ActiveSessions(now), func(s Session) bool { return s.Number > reach })
	return append(u.dismiss(func(p probation) bool {
		return u.hasFills(p) && !hasDevice(own, p.Device) && (len(own) > 0 || hasDevice(ended, p.Device))
	}, now), u.revoke(ended, why, now)...)
}

// EndDevice is SignOut from what may be another device.
func (u *User) EndDevice(current, target id.Session, now time.Time) ([]events.Event, error) {
	own, signedIn := u.ActiveSession(current, now)
	if !signedIn {
		return nil, fault.Unauthorized
	}
	if u.profile.Damaged {
		u = u.Suspecting([]id.Session{target})
	}
	session, active := u.ActiveSession(target, now)
	device, found := u.deviceBehind(target, now)
	why := cause{reason: events.UserLogout, by: u.profile.ID, untrusted: true}
	switch isOwn := u.deviceOf(target) == own.DeviceFamily() || session.IsOn(own); {
	case isOwn && active:
		return u.revoke([]Session{session}, why, now), nil
	case isOwn:
		return nil, nil
	case u.isTrusted(own.KnownDevice, now):
		why.untrusted = false
		return u.throwOut(target, why, now), nil
	case found && device != own.KnownDevice && !u.isTrusted(device, now) && u.filledBy(device) != nil:
		dismissed := u.dismiss(func(p probation) bool { return p.Device == device }, now)
		return append(dismissed, u.revoke(u.sessionsOn(Session{ID: target, KnownDevice: device}, now), why, now)...), nil
	case active:
		return u.SignOutOfBrowser(target, now), nil
	}
	return nil, nil
}

func hasDevice(sessions []Session, device id.KnownDevice) bool {
	return slices.ContainsFunc(sessions, func(s Session) bool { return s.KnownDevice == device })
}

type cause struct {
	reason    events.Reason
	by        id.User
	comment   string
	presenter events.Device
	// from holds the caller's own sessions. Their devices stay known, and so do all if the caller is untrusted.
	from      []id.Family
	untrusted bool
	// everywhere says that the act is aimed at all the account's sessions.
	everywhere bool
}

// revoke is the only way that a session ends early, so none ends without its event.
func (u *User) revoke(sessions []Session, why cause, now time.Time) []events.Event {
	var revocations []events.Event
	sessions = u.withTheirApps(sessions, now)
	for i, session := range sessions {
		revoked := &events.SessionRevoked{
			SessionID: session.ID, UserID: u.profile.ID, Reason: why.reason, By: why.by,
			Comment: events.Private(why.comment), Presenter: events.Private(why.presenter), LostEvents: session.LostEvents,
			Forgets: u.forgets(session, why, now), App: session.App, LiveFrom: session.liveFrom(now),
			EndsAll: why.everywhere && i == len(sessions)-1 && len(sessions) == len(u.ActiveSessions(now)),
		}
		if why.reason == events.TokenReuse {
			revoked.Holder = events.Private(session.Device)
		}
		revocations = append(revocations, revoked)
	}
	return revocations
}

func (u *User) revokeAll(why cause, now time.Time) []events.Event {
	why.everywhere = true
	return u.revoke(u.ActiveSessions(now), why, now)
}

// forgets reports whether a revocation makes the session's device unknown. For an app's, the browser's own decides while it lives.
func (u *User) forgets(session Session, why cause, now time.Time) bool {
	isCallers := slices.ContainsFunc(why.from, func(f id.Family) bool { return u.deviceOf(id.SessionOf(f, 0)) == session.DeviceFamily() })
	_, hasBrowser := u.ActiveSession(id.SessionOf(session.Via, 0), now)
	follows := !session.Via.IsZero() && (hasBrowser || why.reason == events.TokenReuse)
	return !session.KnownDevice.IsZero() && !why.untrusted && why.reason != events.SessionLimit && !isCallers && !follows
}

// throwOut ends one device and all that it has in hand. One on probation does not escape by signing out first.
func (u *User) throwOut(target id.Session, why cause, now time.Time) []events.Event {
	session, active := u.ActiveSession(target, now)
	if active && !session.Via.IsZero() && why.reason == events.TokenReuse { // an app's token does not lead to the browser's
		return u.revoke([]Session{session}, why, now)
	}
	device := u.deviceOf(target)
	known, found := u.deviceBehind(target, now)
	outcome := u.dismiss(func(p probation) bool { return found && p.Device == known || p.Family == device }, now)
	if _, lives := u.ActiveSession(id.SessionOf(device, 0), now); active || !lives {
		outcome = append(outcome, u.revoke(u.sessionsOn(Session{Via: device, KnownDevice: known}, now), why, now)...)
	}
	if outcome == nil || why.reason == events.TokenReuse { // whoever has an old token must not get in the way of a sign-in
		return outcome
	}
	return append(u.cancelCodes(now), outcome...)
}

// endAll throws out sessions, and the devices that have none: an intruder must not stay known by signing out.
func (u *User) endAll(sessions []Session, why cause, now time.Time) []events.Event {
	outcome := append(u.cancelCodes(now), u.dismiss(func(p probation) bool { return !slices.Contains(why.from, p.Family) }, now)...)
	if slices.ContainsFunc(u.devices, func(d knownDevice) bool { return !u.isSignedIn(d.ID, now) }) {
		outcome = append(outcome, &events.IdleDevicesForgotten{})
	}
	return append(outcome, u.revoke(sessions, why, now)...)
}

// endAllAfter adds to a change the end of every session.
func (u *User) endAllAfter(change []events.Event, why cause, now time.Time) []events.Event {
	why.everywhere = true
	return append(change, u.After(change, now).endAll(u.ActiveSessions(now), why, now)...)
}

// endOthersAfter adds to a change of a way in the end of every session but the caller's, and its browser's.
func (u *User) endOthersAfter(change []events.Event, current id.Session, now time.Time) []events.Event {
	why := cause{reason: events.CredentialsChanged, by: u.profile.ID, from: []id.Family{id.FamilyOf(current), u.deviceOf(current)}}
	others := slices.DeleteFunc(u.ActiveSessions(now), func(s Session) bool { return slices.Contains(why.from, id.FamilyOf(s.ID)) })
	return append(change, u.After(change, now).endAll(others, why, now)...)
}

func (u *User) applyRevocation(e *events.SessionRevoked, at time.Time) {
	family := id.FamilyOf(e.SessionID)
	if session := u.family(family); session != nil && e.Forgets {
		u.forget(session.KnownDevice)
		u.forgetLikenesses()
	} else if session != nil {
		u.noteSignOut(session.KnownDevice, at)
	}
	u.sessions = slices.DeleteFunc(u.sessions, func(s Session) bool { return id.FamilyOf(s.ID) == family })
	u.endings = append(u.endings, ending{family, at, u.signIns})
}

// signInsWhenEnded is negative for a session that did not end lately.
func (u *User) signInsWhenEnded(session id.Session) int {
	if i := slices.IndexFunc(u.endings, func(e ending) bool { return e.Family == id.FamilyOf(session) }); i >= 0 {
		return u.endings[i].SignIns
	}
	return -1
}

func (u *User) forgetOldEndings(now time.Time) {
	for len(u.endings) > maxEndings || len(u.endings) > 0 && now.Sub(u.endings[0].At) > endingLife {
		u.endings = u.endings[1:]
	}
}
