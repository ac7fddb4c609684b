package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// A device is on probation unless it is in the list of trusted ones. Its record here only says what could make it trusted.

// dormancy is how long an account must lie unused for its number to have, quite likely, a new owner.
const dormancy = 180 * day

// probation is how far a device has come that has shown one proof only.
type probation struct {
	Device id.KnownDevice
	// Family and Arrival are those of its latest sign-in.
	Family  id.Family
	Arrival Arrival `json:",omitzero"`
	Terms   events.Probation
	// SMS and Secret say what it has proved so far.
	SMS, Secret bool `json:",omitzero"`
}

// Probation is what a device is told of its own. It is also the refusal of what the device may not do.
type Probation struct {
	// Until is zero if time alone does not end it.
	Until time.Time
	// Proofs are those that a step-up would bring its end nearer with.
	Proofs []events.Method
	// HasVoucher says that the account has a trusted device, which could vouch for this one.
	HasVoucher bool
	// Tried is what a refused change was for, if that is a way into the account.
	Tried events.Setting
}

func (*Probation) Error() string { return string(fault.OnProbation) }
func (*Probation) Unwrap() error { return fault.OnProbation }

// ProbationOf returns nil for a session whose device is trusted.
func (u *User) ProbationOf(session Session, now time.Time) *Probation {
	if u.isTrusted(session.KnownDevice, now) {
		return nil
	}
	p := u.probationOn(session.KnownDevice)
	told := &Probation{Proofs: []events.Method{}, HasVoucher: slices.ContainsFunc(u.trusted, func(d id.KnownDevice) bool {
		return u.isAround(d, now)
	})}
	if u.isSignedIn(p.Device, now) {
		told.Until = p.Terms.Until
	}
	offer := func(method events.Method, helps bool) {
		if helps {
			told.Proofs = append(told.Proofs, method)
		}
	}
	counts := func(secret events.Method) bool {
		return u.isOwnersSecret(secret, now) && !u.isBarredAsExposed(secret, p.Device, now)
	}
	offer(events.Passkey, len(u.passkeys) > 0)
	offer(events.TOTP, u.profile.HasTOTP)
	if pin, password := counts(events.PinCode), counts(events.Password); !p.Terms.NeedsStrong && (pin || password) {
		offer(events.SMS, !p.SMS)
		offer(events.PinCode, !p.Secret && pin)
		offer(events.Password, !p.Secret && password)
	}
	return told
}

// isTrusted also sees a probation whose time has come since the last event. The zero id is the device of format 1's sessions.
func (u *User) isTrusted(device id.KnownDevice, now time.Time) bool {
	return slices.Contains(u.trusted, device) || u.isServed(u.probationOn(device), now)
}

// isServed reports whether time has ended a probation. A device that signs in after a break gets a new Until.
func (u *User) isServed(p probation, now time.Time) bool {
	until := p.Terms.Until
	return !until.IsZero() && !now.Before(until) && (!p.Terms.IfSignedIn || u.isSignedIn(p.Device, until))
}

// probationOn gives a device without a record the hardest terms.
func (u *User) probationOn(device id.KnownDevice) probation {
	if p := u.probation(device); p != nil {
		return *p
	}
	return probation{Device: device, Terms: events.Probation{Prolonged: true, NeedsStrong: true}}
}

func (u *User) probation(device id.KnownDevice) *probation {
	if i := slices.IndexFunc(u.probations, func(p probation) bool { return p.Device == device }); i >= 0 {
		return &u.probations[i]
	}
	return nil
}

// EndProbation is an admin's word that a signed-in device is the owner's.
func (u *User) EndProbation(target id.Session, now time.Time) ([]events.Event, error) {
	session, active := u.ActiveSession(target, now)
	switch {
	case !active:
		return nil, fault.SessionNotFound
	case u.isTrusted(session.KnownDevice, now):
		return nil, nil
	}
	return []events.Event{&events.ProbationEnded{SessionID: session.ID, KnownDevice: session.KnownDevice}}, nil
}

// Vouch is a trusted device's word that another is the owner's too.
func (u *User) Vouch(by Caller, target id.Session, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil {
		return nil, err
	}
	device, found := u.deviceBehind(target, now)
	switch {
	case !found:
		return nil, fault.SessionNotFound
	case u.isTrusted(device, now):
		return nil, nil
	}
	return []events.Event{&events.ProbationEnded{SessionID: target, KnownDevice: device, Vouched: true}}, nil
}

// deviceBehind finds the device of a session that is active, or was the last of a known device on probation.
func (u *User) deviceBehind(sid id.Session, now time.Time) (_ id.KnownDevice, found bool) {
	if session, active := u.ActiveSession(sid, now); active {
		return session.KnownDevice, true
	}
	for _, p := range u.probations {
		if p.Family == id.FamilyOf(sid) && u.isKnown(p.Device, now) {
			return p.Device, true
		}
	}
	return id.KnownDevice{}, false
}

// termsFor returns the probation that a device is on once it has signed in with a proof.
func (u *User) termsFor(proof events.Proof, t trial) events.Probation {
	var p probation
	switch returning := !t.device.IsZero(); {
	case t.Probation == 0 || returning && u.isTrusted(t.device, t.now):
		return events.Probation{}
	case u.profile.Status == events.Invited && !u.profile.Imported: // an SMS code is all that such an account has
		return events.Probation{}
	case returning:
		p = u.probationOn(t.device)
	}
	if endless := p.Terms.Dormant || p.Terms.Prolonged; t.device.IsZero() || !endless && !u.isSignedIn(t.device, t.now) {
		p.Terms = events.Probation{Until: t.now.Add(t.Probation), IfSignedIn: true, NeedsStrong: u.hasStrongFactor()}
		if t.now.Sub(u.usedAt) >= dormancy && (u.hasStrongFactor() || u.hasOwnersSecret(t.now)) {
			p.Terms = events.Probation{Dormant: true, NeedsStrong: u.hasStrongFactor()}
		}
	}
	if u.passes(p, proof, t.now) {
		return events.Probation{}
	}
	return p.Terms
}

// endIfProved ends a session's probation if a proof is all that it lacked.
func (u *User) endIfProved(session Session, proof events.Proof, now time.Time) []events.Event {
	if !u.isTrusted(session.KnownDevice, now) && u.passes(u.probationOn(session.KnownDevice), proof, now) {
		return []events.Event{&events.ProbationEnded{SessionID: session.ID, KnownDevice: session.KnownDevice}}
	}
	return nil
}

func (u *User) passes(p probation, proof events.Proof, now time.Time) bool {
	u.credit(&p, proof, now)
	return proof.Strong.Method != "" || !p.Terms.NeedsStrong && p.SMS && p.Secret
}

func (u *User) credit(p *probation, proof events.Proof, now time.Time) {
	p.SMS = p.SMS || proof.Method == events.SMS
	p.Secret = p.Secret || proof.AfterPassword || u.isOwnersSecret(proof.Method, now)
}

func (u *User) hasStrongFactor() bool { return len(u.passkeys) > 0 || u.profile.HasTOTP }

func (p probation) hasEnd() bool { return !p.Terms.Until.IsZero() }

// prolong takes the end off some probations.
func (u *User) prolong(which func(probation) bool) []events.Event {
	var devices []id.KnownDevice
	for _, p := range u.probations {
		if p.hasEnd() && which(p) {
			devices = append(devices, p.Device)
		}
	}
	if devices == nil {
		return nil
	}
	return []events.Event{&events.ProbationProlonged{KnownDevices: devices}}
}

func (u *User) applyProlonging(e *events.ProbationProlonged) {
	for _, device := range e.KnownDevices {
		if p := u.probation(device); p != nil {
			p.Terms = events.Probation{Prolonged: true, NeedsStrong: p.Terms.NeedsStrong}
		}
	}
}

func (u *User) applyTerms(e *events.UserSignedIn, at time.Time) {
	device := e.KnownDevice
	u.trusted = slices.DeleteFunc(slices.Clone(u.trusted), func(d id.KnownDevice) bool { return d == device || !u.isAround(d, at) })
	u.ages.Devices = slices.DeleteFunc(slices.Clone(u.ages.Devices), func(t datedTrust) bool {
		return !slices.Contains(u.trusted, t.Device) && (t.Device != device || !e.Returning || !e.Probation.IsZero())
	})
	if e.Probation.IsZero() {
		u.trust(device, at)
		return
	}
	if !e.Returning { // a browser that sends the same form again gets the id of a device that may have been thrown out
		u.probations = slices.DeleteFunc(u.probations, func(p probation) bool { return p.Device == device })
	}
	if u.probation(device) == nil {
		u.probations = append(u.probations, probation{Device: device})
	}
	p := u.probation(device)
	p.Family, p.Terms, p.Arrival = id.FamilyOf(e.SessionID), e.Probation, arrivalOf(e, at)
}

// applyProof counts a proof towards the end of its device's probation.
func (u *User) applyProof(device id.KnownDevice, proof events.Proof, at time.Time) {
	if p := u.probation(device); p != nil {
		if u.credit(p, proof, at); u.isOwnersSecret(proof.Method, at) {
			u.untrustedFailures = 0
		}
	}
	u.noteUse(device, at)
}

// noteUse leaves a dormant account so, or the number's new owner could wake it and come again on another device.
func (u *User) noteUse(device id.KnownDevice, at time.Time) {
	if p := u.probation(device); p == nil || !p.Terms.Dormant {
		u.usedAt = at
	}
	if u.contest != (contest{}) && u.isTrusted(device, at) {
		u.contest = contest{}
	}
}

// trust ends a device's probation, if it has one, and makes what it has filled in the owner's.
func (u *User) trust(device id.KnownDevice, since time.Time) {
	if u.probation(device) != nil {
		u.probations = slices.DeleteFunc(u.probations, func(p probation) bool { return p.Device == device })
		u.untrustedFailures = 0
	}
	u.contest = contest{}
	u.dateTrust(device, since)
	if u.adoptFills(device); !slices.Contains(u.trusted, device) {
		u.trusted = append(u.trusted, device)
	}
}

// settleProbations trusts those that are served, and drops those of which nothing is left.
func (u *User) settleProbations(now time.Time) {
	for _, p := range slices.Clone(u.probations) {
		if u.isServed(p, now) {
			u.trust(p.Device, p.Terms.Until)
		} else if !u.isAround(p.Device, now) {
			u.fills = slices.DeleteFunc(u.fills, func(f fill) bool { return f.Device == p.Device && f.isSecret() })
			u.probations = slices.DeleteFunc(u.probations, func(q probation) bool { return q.Device == p.Device && !u.hasFills(q) })
		}
	}
}
