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

// Stop is the part of Disown that needs no Footprint. It does nothing if the state does not know the session's device.
func (u *User) Stop(by Disowner, target id.Session, now time.Time) ([]events.Event, error) {
	device, found := u.deviceBehind(target, now)
	if !found {
		return nil, nil
	}
	return u.stop(by, Footprint{signIn: Session{Via: u.deviceOf(target), KnownDevice: device}}, now)
}

func (u *User) wasNeverTrusted(f Footprint, now time.Time) bool {
	return !f.wasTrusted && !f.signIn.KnownDevice.IsZero() && !u.isTrusted(f.signIn.KnownDevice, now)
}

func (u *User) mayForget(by Disowner, f Footprint, now time.Time) bool {
	return by.kind == events.TrustedDevice || u.wasNeverTrusted(f, now)
}

func (u *User) stop(by Disowner, f Footprint, now time.Time) (decided []events.Event, _ error) {
	if by.kind != events.NoticeLink && by.session.IsOn(f.signIn) {
		return nil, ErrOwnDevice
	}
	// One message stands for the sign-ins that looked the same, so its link ends those too.
	isTwin := func(p probation) bool {
		return by.kind == events.NoticeLink && p.Arrival.looksLike(f.Arrival) && !p.Arrival.At.Before(f.At) && !u.isServed(p, now) &&
			p.Device != f.signIn.KnownDevice
	}
	why := cause{reason: events.Disowned, by: u.profile.ID}
	decided = u.dismiss(func(p probation) bool { return p.Device == f.signIn.KnownDevice || isTwin(p) }, now)
	for _, p := range u.probations {
		if isTwin(p) {
			decided = append(decided, u.revoke(u.sessionsOn(Session{Via: p.Family, KnownDevice: p.Device}, now), why, now)...)
		}
	}
	why.untrusted = !u.mayForget(by, f, now)
	if decided = append(decided, u.revoke(u.sessionsOn(f.signIn, now), why, now)...); decided != nil && by.kind == events.TrustedDevice {
		decided = append(u.cancelCodes(now), decided...)
	}
	return decided, nil
}

// CheckLink refuses the link of a sign-in once it is used or old. Otherwise its holder could sign a trusted device out again and again.
func (f Footprint) CheckLink(now time.Time) error {
	if now.Sub(f.At) > LinkLife || !f.linkUsedAt.Before(f.At) {
		return ErrLinkSpent
	}
	return nil
}

// Disown ends the device of a Footprint. Saying it again adds nothing.
func (u *User) Disown(by Disowner, f Footprint, now time.Time) ([]events.Event, error) {
	decided, err := u.stop(by, f, now)
	if err != nil || u.profile.Erased {
		return decided, err
	}
	e := u.After(decided, now).disowned(by, f, now)
	if slices.ContainsFunc(f.disowned, func(said events.DeviceDisowned) bool { return said.Firm || said.By == e.By && !e.Firm }) {
		return decided, nil
	}
	return append(decided, e), nil
}

func (u *User) disowned(by Disowner, f Footprint, now time.Time) *events.DeviceDisowned {
	e := &events.DeviceDisowned{
		SessionID: id.SessionOf(id.FamilyOf(f.signIn.ID), 0), Device: events.Private(f.From), KnownDevice: f.signIn.KnownDevice,
		By: by.kind, Forgets: u.mayForget(by, f, now), Firm: by.kind == events.TrustedDevice && (by.proven || u.wasNeverTrusted(f, now)),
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
	// OtherNewDevices counts those on probation that are still signed in.
	OtherNewDevices int
}

// Disowning is asked of the user after the events.
func (u *User) Disowning(by Disowner, f Footprint, decided []events.Event, now time.Time) Disowning {
	e := u.disowned(by, f, now)
	d := Disowning{Forgotten: e.Forgets, Exposed: e.Exposed, Added: e.Added}
	for _, event := range decided {
		if revoked, ok := event.(*events.SessionRevoked); ok {
			d.Revoked = append(d.Revoked, revoked.SessionID)
		} else if dismissed, ok := event.(*events.DeviceDismissed); ok {
			d.Withdrawn = append(d.Withdrawn, dismissed.Withdrawn...)
		}
	}
	for _, p := range u.probations {
		if p.Device != by.session.KnownDevice && u.isSignedIn(p.Device, now) && !u.isServed(p, now) {
			d.OtherNewDevices++
		}
	}
	return d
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
