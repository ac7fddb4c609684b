package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// An app with the scope account shares in her sign-in, so it could set a factor, or let in a device that does, and approve with that.
// So such a factor approves nothing until she has had time to hear of it.
const appsFactorWait = 3 * day

// appChanges is what apps may have done lately.
type appChanges struct {
	// First and Last are those of a run of changes. A device that was not trusted before that may be an app's.
	First, Last time.Time
	// FactorsSetAt holds the times at which the factors were set that may be an app's.
	FactorsSetAt []time.Time `json:",omitempty"`
}

func (c appChanges) areRecent(now time.Time) bool { return now.Sub(c.Last) < appsFactorWait }

// YoungFactor refuses a factor that an app may have set.
type YoungFactor struct{ Until time.Time }

func (YoungFactor) Error() string { return string(fault.Forbidden) }

func (YoungFactor) Unwrap() error { return fault.Forbidden }

func (u *User) checkAge(setAt, now time.Time) error {
	if until := setAt.Add(appsFactorWait); now.Before(until) && slices.ContainsFunc(u.approvals.ByApps.FactorsSetAt, setAt.Equal) {
		return YoungFactor{until}
	}
	return nil
}

// youngFactors returns when each factor was set that must still wait, the oldest first.
func (u *User) youngFactors(now time.Time) []time.Time {
	var all []time.Time
	for _, passkey := range u.passkeys {
		all = append(all, passkey.AddedAt)
	}
	for _, method := range u.typedFactors(now) {
		all = append(all, u.factorSetAt(method, id.Passkey{}, now))
	}
	slices.SortFunc(all, time.Time.Compare)
	return slices.DeleteFunc(all, func(setAt time.Time) bool { return u.checkAge(setAt, now) == nil })
}

// YoungFactorUntil returns when the next of those can approve, or zero if there is none.
func (u *User) YoungFactorUntil(now time.Time) time.Time {
	if young := u.youngFactors(now); len(young) > 0 {
		return young[0].Add(appsFactorWait)
	}
	return time.Time{}
}

// ApprovingPasskeys returns those that need not wait.
func (u *User) ApprovingPasskeys(now time.Time) []Passkey {
	return slices.DeleteFunc(u.Passkeys(), func(p Passkey) bool { return u.checkAge(p.AddedAt, now) != nil })
}

// noteAppChange returns the event for a request that may be an app's, if that has given a way in or has made a device trusted.
func (u *User) noteAppChange(decided []events.Event, on Occasion, now time.Time) []events.Event {
	if on.Actor.IsStaff() || !slices.ContainsFunc(decided, opensWayIn) {
		return nil
	}
	session, active := u.ActiveSession(on.Session, now)
	run := u.approvals.ByApps
	isOld := active && u.trustedSince(session.KnownDevice, now).Before(run.First)
	if !session.Via.IsZero() || run.areRecent(now) && !isOld {
		return []events.Event{&events.ChangedByApp{}}
	}
	return nil
}

func opensWayIn(event events.Event) bool {
	switch event.(type) {
	case *events.CredentialSet, *events.PasskeyAdded, *events.TOTPSet, *events.StrongSignInSet, *events.PhoneChanged,
		*events.ProbationEnded:
		return true
	default:
		return false
	}
}

func (u *User) applyAppChange(at time.Time) {
	run := &u.approvals.ByApps
	if !run.areRecent(at) {
		run.First = at
	}
	run.Last, run.FactorsSetAt = at, append(slices.Clip(run.FactorsSetAt), at)
	run.FactorsSetAt = u.youngFactors(at)
}
