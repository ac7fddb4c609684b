package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// secretsPerFootprint keeps the latest.
const secretsPerFootprint = 4

// Footprint is what one device has shown and done on an account.
type Footprint struct {
	// signIn is the one by which the device was named. Only its id, its browser and its device are set.
	signIn Session
	Arrival
	deeds
	added    []events.Setting
	passkeys []id.Passkey
	// admitted are the devices that owe it their trust. twins have come since and look the same, and nobody has vouched for them.
	admitted, twins []Footprint
	newcomersBefore int
}

type deeds struct {
	wasTrusted, isVouchedFor bool
	secrets                  []events.KnownSecret
	letIn                    []id.Session
	// disowned is since its last sign-in, and linkUsedAt is the last time that a link has disowned it.
	disowned   []events.DeviceDisowned
	linkUsedAt time.Time
}

// Trail follows a user's stream to give the Footprint of any session's device. The state forgets a device, and so cannot.
type Trail struct {
	base     *User
	user     *User
	signIns  map[id.Family]Footprint
	deeds    map[deviceKey]*deeds
	setBy    map[events.Setting]*deeds
	passkeys map[id.Passkey]*deeds
	// newcomers are the sign-ins of devices that were unknown or on probation, in order.
	newcomers []Footprint
}

// deviceKey is a known device's id or, since format 1 has none, a family's.
type deviceKey [16]byte

// NewTrail starts from a user's base, or from nil at the start of the stream.
func NewTrail(base *User) *Trail {
	base = cmp.Or(base, New(id.User{}))
	return &Trail{
		base: base, user: base.Clone(), signIns: make(map[id.Family]Footprint), deeds: make(map[deviceKey]*deeds),
		setBy: make(map[events.Setting]*deeds), passkeys: make(map[id.Passkey]*deeds),
	}
}

// Follow takes the next event. by is the session whose token its request showed.
func (t *Trail) Follow(event events.Event, by id.Session, at time.Time) {
	before := t.user.second.Authenticator
	t.user.Apply(event, at)
	switch e := event.(type) {
	case *events.SessionRotated:
		return
	case *events.UserSignedIn:
		t.arrive(Session{ID: e.SessionID, Via: e.Via, KnownDevice: e.KnownDevice}, arrivalOf(e, at))
		if e.Via.IsZero() {
			t.noteSecrets(e.SessionID, e.Proof().Methods(), at)
			t.noteAdmission(t.giverOf(e.Strong), e.SessionID)
		}
	case *events.SteppedUp:
		t.noteSecrets(e.SessionID, e.Proof.Methods(), at)
		t.noteAdmission(t.giverOf(e.Proof.Strong), e.SessionID)
	case *events.ApprovalGiven:
		t.noteSecrets(e.SessionID, e.Proof.Methods(), at)
	case *events.ProbationEnded:
		if e.Vouched {
			t.noteAdmission(t.deedsOf(by), e.SessionID)
			t.deedsOf(e.SessionID).isVouchedFor = true
		}
	case *events.CredentialSet:
		t.noteSecrets(by, []events.Method{e.Method}, at)
	case *events.PasskeyAdded:
		t.passkeys[e.ID] = t.deedsOf(by)
	case *events.SecurityReset:
		if before != t.user.second.Authenticator {
			delete(t.setBy, events.TOTPSetting)
		}
	case *events.DeviceDisowned:
		d := t.deedsOf(e.SessionID)
		if d.disowned = append(d.disowned, *e); e.By == events.NoticeLink {
			d.linkUsedAt = at
		}
	default:
		if setting := settingOf(event); setting != "" {
			t.setBy[setting] = t.deedsOf(by)
		}
	}
	for _, device := range t.user.trusted {
		if d := t.deeds[deviceKey(device)]; d != nil {
			d.wasTrusted = true
		}
	}
}

// Footprint returns that of a session's device. It is not found if any of it may lie before the trail's start.
func (t *Trail) Footprint(session id.Session) (_ Footprint, found bool) {
	f, found := t.footprint(session)
	for _, other := range t.newcomers[f.newcomersBefore:] {
		if t.isAround(other) && other.looksLike(f.Arrival) && !t.deedsOf(other.signIn.ID).isVouchedFor {
			twin, whole := t.footprint(other.signIn.ID)
			f.twins, found = append(f.twins, twin), found && whole
		}
	}
	return f, found
}

func (t *Trail) footprint(session id.Session) (_ Footprint, found bool) {
	f, found := t.signIns[id.FamilyOf(session)]
	d := t.deedsOf(session)
	for _, setting := range plantable {
		if t.setBy[setting] == d {
			f.added = append(f.added, setting)
		}
	}
	for _, passkey := range t.user.passkeys {
		if t.passkeys[passkey.ID] == d {
			f.passkeys = append(f.passkeys, passkey.ID)
		}
	}
	f.deeds = *d
	f.secrets = slices.Clone(d.secrets)
	for _, other := range d.letIn {
		admitted, whole := t.footprint(other)
		if found = found && whole; t.isAround(admitted) || admitted.added != nil || admitted.passkeys != nil {
			f.admitted = append(f.admitted, admitted)
		} else { // there may be thousands of these
			f.admitted = append(f.admitted, admitted.admitted...)
			inForce := slices.DeleteFunc(admitted.secrets, func(k events.KnownSecret) bool { return !t.user.stillHas(k) })
			f.secrets = union(f.secrets, inForce)
		}
	}
	return f, found && !slices.Contains(t.base.trusted, f.signIn.KnownDevice) && t.base.probation(f.signIn.KnownDevice) == nil
}

func (t *Trail) isAround(f Footprint) bool {
	return t.user.isAround(f.signIn.KnownDevice, t.user.latestAt)
}

// giverOf returns the device that has added the factor behind a proof, if any.
func (t *Trail) giverOf(proof events.StrongProof) *deeds {
	switch proof.Method { //nolint:exhaustive // the others are not strong
	case events.Passkey:
		return t.passkeys[proof.Passkey]
	case events.TOTP:
		return t.setBy[events.TOTPSetting]
	case events.RecoveryCode:
		return t.setBy[events.RecoverySetting]
	}
	return nil
}

// noteAdmission leads only from a trusted device to one that never was, so there is no cycle.
func (t *Trail) noteAdmission(by *deeds, session id.Session) {
	if by != nil && by.wasTrusted && !t.deedsOf(session).wasTrusted {
		by.letIn = append(by.letIn, session)
	}
}

func keyOf(s Session) deviceKey { return cmp.Or(deviceKey(s.KnownDevice), deviceKey(s.DeviceFamily())) }

func (t *Trail) arrive(s Session, how Arrival) {
	f := Footprint{signIn: s, Arrival: how, newcomersBefore: len(t.newcomers)}
	if t.signIns[id.FamilyOf(s.ID)] = f; t.deeds[keyOf(s)] == nil {
		t.deeds[keyOf(s)] = &deeds{wasTrusted: s.KnownDevice.IsZero()}
	}
	if !t.deeds[keyOf(s)].wasTrusted && s.Via.IsZero() {
		t.newcomers = append(t.newcomers, f)
	}
	t.deeds[keyOf(s)].disowned = nil
}

// deedsOf returns a throwaway for staff, and for a session that the trail has not met.
func (t *Trail) deedsOf(session id.Session) *deeds {
	return cmp.Or(t.deeds[keyOf(t.signIns[id.FamilyOf(session)].signIn)], &deeds{})
}

func (t *Trail) noteSecrets(session id.Session, methods []events.Method, at time.Time) {
	d, device := t.deedsOf(session), t.signIns[id.FamilyOf(session)].signIn.KnownDevice
	for _, method := range methods {
		known := events.KnownSecret{Method: method, Hash: cmp.Or(t.user.lastingHash(method), t.user.credentialOn(device, method, at))}
		if known.Hash != "" {
			d.secrets = append(slices.DeleteFunc(d.secrets, func(k events.KnownSecret) bool { return k == known }), known)
		}
	}
	if len(d.secrets) > secretsPerFootprint {
		i := slices.IndexFunc(d.secrets, func(k events.KnownSecret) bool { return !t.user.stillHas(k) })
		d.secrets = slices.Delete(d.secrets, i, i+1)
	}
}
