package user

import (
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// "This wasn't me" ends a device, forgets it, and marks what it knows and has added.
// A device on probation, or a link, may be an intruder's. So it takes nothing from a trusted device but its sessions.

// LinkLife is how long the link in a message about a device works.
const LinkLife = 30 * day

// Why a device is not disowned.
var (
	ErrOwnDevice = fmt.Errorf("%w: the session is the caller's own device's", fault.Validation)
	ErrLinkSpent = fmt.Errorf("%w: the link is used or too old", fault.NotFound)
)

// Disowner is who says that a device is not the owner's.
type Disowner struct {
	kind    events.Disowner
	session Session
	// proven says that it has a recent proof, and so is more than a stolen token.
	proven bool
}

// ByLink is whoever holds the link of a message.
var ByLink = Disowner{kind: events.NoticeLink}

// Disowner returns what a signed-in device counts as.
func (u *User) Disowner(by Caller, now time.Time) (Disowner, error) {
	session, active := u.ActiveSession(by.Session, now)
	switch {
	case !active:
		return Disowner{}, fault.Unauthorized
	case u.isTrusted(session.KnownDevice, now):
		return Disowner{events.TrustedDevice, session, u.IsRecent(by, now)}, nil
	}
	return Disowner{kind: events.NewDevice, session: session}, nil
}

func (by Disowner) isOn(device Session) bool {
	return by.kind != events.NoticeLink && by.session.IsOn(device)
}

// Stop is the part of Disown that needs no Footprint. It does nothing if the state does not know the session's device.
func (u *User) Stop(by Disowner, target id.Session, now time.Time) ([]events.Event, error) {
	device, found := u.deviceBehind(target, now)
	f := Footprint{signIn: Session{Via: u.deviceOf(target), KnownDevice: device}}
	switch {
	case !found:
		return nil, nil
	case by.isOn(f.signIn):
		return nil, ErrOwnDevice
	}
	return u.stop(by, f, now), nil
}

func (u *User) mayForget(by Disowner, f Footprint, now time.Time) bool {
	return by.kind == events.TrustedDevice || !f.wasTrusted && !f.signIn.KnownDevice.IsZero() && !u.isTrusted(f.signIn.KnownDevice, now)
}

func (u *User) stop(by Disowner, f Footprint, now time.Time) []events.Event {
	why := cause{reason: events.Disowned, by: u.profile.ID, untrusted: !u.mayForget(by, f, now)}
	decided := u.dismiss(func(p probation) bool { return p.Device == f.signIn.KnownDevice }, now)
	if decided = append(decided, u.revoke(u.sessionsOn(f.signIn, now), why, now)...); decided != nil && by.kind == events.TrustedDevice {
		return append(u.cancelCodes(now), decided...)
	}
	return decided
}

// ErrLinkUsed is the ErrLinkSpent of a link that has done its work.
var ErrLinkUsed = fmt.Errorf("%w: it is used", ErrLinkSpent)

// CheckLink refuses the link of a sign-in once it is used or old. Otherwise its holder could sign a trusted device out again and again.
func (f Footprint) CheckLink(now time.Time) error {
	if now.Sub(f.At) > LinkLife {
		return ErrLinkSpent
	} else if !f.linkUsedAt.Before(f.At) {
		return ErrLinkUsed
	}
	return nil
}

// reach adds a device to a list, with those that it has let in. A link also takes the twins, as one message has stood for them all.
func (f Footprint) reach(by Disowner, all []Footprint) []Footprint {
	if by.isOn(f.signIn) || slices.ContainsFunc(all, func(other Footprint) bool { return other.signIn.IsOn(f.signIn) }) {
		return all
	}
	all, others := append(all, f), f.admitted
	if by.kind == events.NoticeLink {
		others = slices.Concat(others, f.twins)
	}
	for _, other := range others {
		all = other.reach(by, all)
	}
	return all
}

// Disown ends the devices that a Footprint leads to. Saying it again adds nothing, while what they have added is still marked.
func (u *User) Disown(by Disowner, named Footprint, now time.Time) (decided []events.Event, _ error) {
	if by.isOn(named.signIn) {
		return nil, ErrOwnDevice
	}
	for _, f := range named.reach(by, nil) {
		more := u.stop(by, f, now)
		e := u.After(more, now).disowned(by, f, now)
		wasSaid := slices.ContainsFunc(f.disowned, func(said events.DeviceDisowned) bool { return said.Firm || said.By == e.By && !e.Firm })
		isUnmarked := slices.ContainsFunc(e.Added, func(s events.Setting) bool { return !slices.Contains(u.plantedSettings(now), s) })
		spendsLink := by.kind == events.NoticeLink && f.signIn.ID == named.signIn.ID
		if !u.profile.Erased && (!wasSaid || isUnmarked || spendsLink) {
			more = append(more, e)
		}
		decided, u = append(decided, more...), u.After(more, now)
	}
	return decided, nil
}

func (u *User) disowned(by Disowner, f Footprint, now time.Time) *events.DeviceDisowned {
	e := &events.DeviceDisowned{
		SessionID: id.SessionOf(id.FamilyOf(f.signIn.ID), 0), Device: events.Private(f.From), KnownDevice: f.signIn.KnownDevice,
		By: by.kind, Forgets: u.mayForget(by, f, now), Firm: by.proven,
	}
	if !e.Forgets {
		return e
	}
	var secrets []events.KnownSecret
	for _, known := range f.secrets {
		if u.stillHas(known) {
			e.Exposed = append(e.Exposed, secretSettings[known.Method])
		}
		if u.stillHas(known) || by.kind == events.TrustedDevice { // or an intruder could bar any PIN, by filling it in
			secrets = append(secrets, known)
		}
	}
	if secrets != nil {
		e.Secrets = events.Private(&secrets)
	}
	for _, setting := range f.added {
		if !u.lacks(setting) {
			e.Added = append(e.Added, setting)
		}
	}
	if e.Passkeys = f.passkeys; e.Passkeys != nil {
		e.Added = append(e.Added, events.PasskeysSetting)
	}
	return e
}

// Disowning is what came of it.
type Disowning struct {
	Revoked []id.Session
	// Forgotten is false for a trusted device that an untrusted caller has named. It can sign in again as before.
	Forgotten bool
	// Withdrawn is what it had filled in. Exposed is what it knows, and Added what it has put on the account and is still there.
	Withdrawn, Exposed, Added []events.Setting
	// Along counts the devices that have gone with it, and OtherNewDevices those that still wait.
	Along, OtherNewDevices int
}

// Disowning is asked of the user after the events.
func (u *User) Disowning(by Disowner, named Footprint, decided []events.Event, now time.Time) Disowning {
	all := named.reach(by, nil)
	d := Disowning{Forgotten: true, Along: len(all) - 1}
	for _, f := range all {
		e, device := u.disowned(by, f, now), f.signIn.KnownDevice
		d.Forgotten = d.Forgotten && (e.Forgets || !device.IsZero() && !u.isKnown(device, now))
		d.Exposed, d.Added = union(d.Exposed, e.Exposed), union(d.Added, e.Added)
	}
	for _, event := range decided {
		if revoked, ok := event.(*events.SessionRevoked); ok {
			d.Revoked = append(d.Revoked, revoked.SessionID)
		} else if dismissed, ok := event.(*events.DeviceDismissed); ok {
			d.Withdrawn = union(d.Withdrawn, dismissed.Withdrawn)
		}
	}
	for _, p := range u.probations {
		if p.Device != by.session.KnownDevice && u.isWaiting(p, now) {
			d.OtherNewDevices++
		}
	}
	return d
}

func union[T comparable](all, more []T) []T {
	return append(all, slices.DeleteFunc(slices.Clone(more), func(one T) bool { return slices.Contains(all, one) })...)
}

func (u *User) applyDisowning(e *events.DeviceDisowned, at time.Time) {
	u.forgetLikenesses()
	if !e.Forgets {
		return
	}
	if u.forget(e.KnownDevice); e.Secrets.Value != nil {
		for _, known := range *e.Secrets.Value {
			u.expose(exposure{known, e.Firm})
		}
	}
	u.plant(e, at)
}
