package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// An app with the scope account shares in her sign-in, so it could set a factor, or let in a device that does, and approve with that.
// So such a factor approves nothing until she has had time to hear of the app's change.
const (
	appsFactorWait = 3 * day
	// maxYoungFactors is more than an account can hold, so that it also covers those which an undo could bring back.
	maxYoungFactors = 64
)

// appChanges is what apps may have done lately.
type appChanges struct {
	// First begins a run of changes that lasts Until. A device that was not trusted before that may be an app's.
	First, Until time.Time
	Young        []youngFactor `json:",omitempty"`
}

// youngFactor goes by the factor's digest, so that it follows one through a probation or an undo.
type youngFactor struct {
	Factor events.Digest
	Until  time.Time
}

// YoungFactor refuses a factor that an app may have set.
type YoungFactor struct{ Until time.Time }

func (YoungFactor) Error() string { return string(fault.Forbidden) }

func (YoungFactor) Unwrap() error { return fault.Forbidden }

// factorsSetBy returns the digests of those that some events set, and whether the events open any way in at all.
func factorsSetBy(decided []events.Event) (set []events.Digest, opens bool) {
	for _, event := range decided {
		switch e := event.(type) {
		case *events.CredentialSet:
			set = append(set, events.DigestOf(string(e.Hash.Value)))
		case *events.PasskeyAdded:
			set = append(set, events.DigestOf(e.Credential.Value.PublicKey))
		case *events.TOTPSet:
			set = append(set, events.DigestOf(e.Authenticator.Value.Secret))
		case *events.StrongSignInSet, *events.PhoneChanged:
			opens = true
		case *events.ProbationEnded:
			opens = opens || e.Vouched
		default:
		}
	}
	return set, opens || set != nil
}

// digestOf returns that of a factor which she has.
func (u *User) digestOf(method events.Method, passkey id.Passkey, now time.Time) events.Digest {
	if p := u.passkey(passkey); p != nil {
		return events.DigestOf(p.Credential.PublicKey)
	} else if method == events.TOTP {
		return events.DigestOf(u.second.Authenticator.Secret)
	}
	return events.DigestOf(string(u.credentialOn(id.KnownDevice{}, method, now)))
}

// heldFactors counts in the fills, which may yet become hers.
func (u *User) heldFactors(now time.Time) (all []events.Digest) {
	for _, passkey := range u.passkeys {
		all = append(all, u.digestOf(events.Passkey, passkey.ID, now))
	}
	for _, method := range u.typedFactors(now) {
		all = append(all, u.digestOf(method, id.Passkey{}, now))
	}
	for _, f := range u.fills {
		all = append(all, events.DigestOf(string(f.Hash)))
	}
	return all
}

func (u *User) checkAge(method events.Method, passkey id.Passkey, now time.Time) error {
	for _, young := range u.approvals.ByApps.Young {
		if now.Before(young.Until) && young.Factor == u.digestOf(method, passkey, now) {
			return YoungFactor{young.Until}
		}
	}
	return nil
}

// YoungFactorUntil returns when the next of her factors that must wait can approve, or zero if none must.
func (u *User) YoungFactorUntil(now time.Time) time.Time {
	for _, young := range u.approvals.ByApps.Young {
		if now.Before(young.Until) && slices.Contains(u.heldFactors(now), young.Factor) {
			return young.Until
		}
	}
	return time.Time{}
}

// ApprovingPasskeys returns those that need not wait.
func (u *User) ApprovingPasskeys(now time.Time) []Passkey {
	return slices.DeleteFunc(u.Passkeys(), func(p Passkey) bool { return u.checkAge(events.Passkey, p.ID, now) != nil })
}

// DoubtedUntil returns until when a factor from a session's device would wait, since an app may have let that in. It is zero for none.
func (u *User) DoubtedUntil(session Session, now time.Time) time.Time {
	if run := u.approvals.ByApps; now.Before(run.Until) && !u.trustedSince(session.KnownDevice, now).Before(run.First) {
		return run.Until
	}
	return time.Time{}
}

// noteAppChange returns the event for a request that has opened a way in, and is or may be an app's.
func (u *User) noteAppChange(decided []events.Event, by id.Session, now time.Time) []events.Event {
	set, opens := factorsSetBy(decided)
	switch session, active := u.ActiveSession(by, now); {
	case !opens || !active:
	case !session.Via.IsZero():
		return []events.Event{&events.ChangedByApp{App: session.App, Factors: set}}
	case set != nil && !u.DoubtedUntil(session, now).IsZero():
		return []events.Event{&events.ChangedByApp{Factors: set}}
	}
	return nil
}

func (u *User) applyAppChange(e *events.ChangedByApp, at time.Time) {
	run := &u.approvals.ByApps
	if e.App != "" && !at.Before(run.Until) {
		run.First = at
	}
	if e.App != "" {
		run.Until = at.Add(appsFactorWait)
	}
	held, spare := u.heldFactors(at), maxYoungFactors-len(run.Young)
	run.Young = slices.DeleteFunc(slices.Clone(run.Young), func(young youngFactor) bool {
		goes := !at.Before(young.Until) || spare <= 0 && !slices.Contains(held, young.Factor)
		if goes {
			spare++
		}
		return goes
	})
	for _, factor := range e.Factors {
		run.Young = append(run.Young, youngFactor{factor, run.Until})
	}
}

// endAppChanges follows a reset or an undo. Unless that has kept a young factor, no app can let a device in any more.
func (u *User) endAppChanges(at time.Time) {
	if u.YoungFactorUntil(at).IsZero() {
		u.approvals.ByApps.First, u.approvals.ByApps.Until = time.Time{}, time.Time{}
	}
}
