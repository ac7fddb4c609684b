package user

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// An app with the scope account shares in her sign-in, so it could set a factor, or let in a device that does, and approve with that.
// So such a factor approves nothing until she has had time to hear of the app's change.
const (
	appsFactorWait  = 3 * day
	maxYoungFactors = 64
	// everyFactor stands in for more than that many. None may be forgotten early, since an undo could bring it back.
	everyFactor events.Digest = "*"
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
type YoungFactor struct {
	Until time.Time
	// All says that every factor of hers waits, even one that she sets now.
	All bool
}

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

func (u *User) checkAge(method events.Method, passkey id.Passkey, now time.Time) error {
	return u.checkDigest(u.digestOf(method, passkey, now), now)
}

func (u *User) checkDigest(factor events.Digest, now time.Time) error {
	for _, young := range u.approvals.ByApps.Young {
		if all := young.Factor == everyFactor; now.Before(young.Until) && (all || young.Factor == factor) {
			return YoungFactor{young.Until, all}
		}
	}
	return nil
}

// YoungFactor returns the refusal of one of her factors that must wait, or zero if none must.
func (u *User) YoungFactor(now time.Time) YoungFactor {
	refusal := u.checkDigest(everyFactor, now)
	for _, passkey := range u.passkeys {
		refusal = cmp.Or(refusal, u.checkAge(events.Passkey, passkey.ID, now))
	}
	for _, method := range u.typedFactors(now) {
		refusal = cmp.Or(refusal, u.checkAge(method, id.Passkey{}, now))
	}
	young, _ := errors.AsType[YoungFactor](refusal)
	return young
}

// ApprovingPasskeys returns those that need not wait.
func (u *User) ApprovingPasskeys(now time.Time) []Passkey {
	return slices.DeleteFunc(u.Passkeys(), func(p Passkey) bool { return u.checkAge(events.Passkey, p.ID, now) != nil })
}

// DoubtedUntil returns until when a factor from a session's device would wait, since an app may have let that in. It is zero for none.
func (u *User) DoubtedUntil(session Session, now time.Time) time.Time {
	run, since := u.approvals.ByApps, u.trustedSince(session.KnownDevice, now)
	if now.Before(run.Until) && !since.Before(run.First) && now.Sub(since) < appsFactorWait {
		return run.Until
	}
	return time.Time{}
}

func (u *User) mayBeApps(session Session, now time.Time) bool {
	return !session.Via.IsZero() || !u.DoubtedUntil(session, now).IsZero()
}

// noteAppChange returns the event for a request that has opened a way in, and is or may be an app's.
func (u *User) noteAppChange(decided []events.Event, by id.Session, now time.Time) []events.Event {
	set, opens := factorsSetBy(decided)
	session, active := u.ActiveSession(by, now)
	if !opens || !active || !u.mayBeApps(session, now) {
		return nil
	}
	changed := &events.ChangedByApp{Factors: set}
	if !session.Via.IsZero() {
		changed.App = session.App
	}
	for _, f := range u.fills { // the app may go on to have their devices trusted
		if f.isSecret() {
			changed.Factors = append(changed.Factors, events.DigestOf(string(f.Hash)))
		}
	}
	return []events.Event{changed}
}

func (u *User) applyAppChange(e *events.ChangedByApp, at time.Time) {
	run := &u.approvals.ByApps
	if e.App != "" && !at.Before(run.Until) {
		run.First = at
	}
	if e.App != "" {
		run.Until = at.Add(appsFactorWait)
	}
	run.Young = slices.DeleteFunc(slices.Clone(run.Young), func(young youngFactor) bool {
		return !at.Before(young.Until) || slices.Contains(e.Factors, young.Factor)
	})
	for _, factor := range e.Factors {
		run.Young = append(run.Young, youngFactor{factor, run.Until})
	}
	if len(run.Young) > maxYoungFactors {
		run.Young = []youngFactor{{everyFactor, run.Until}}
	}
}
