package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// An app with the scope account shares in her sign-in, so it can set a factor, or let in a device that does, and then approve with that.
// So what follows an app's change of a way in approves nothing until she has had time to hear of it.
const appsFactorWait = 3 * day

// appChanges is when the first and the last of a run of such changes came.
type appChanges struct{ First, Last time.Time }

// YoungFactor refuses a factor that an app may have set.
type YoungFactor struct{ Until time.Time }

func (YoungFactor) Error() string { return string(fault.Forbidden) }

func (YoungFactor) Unwrap() error { return fault.Forbidden }

// NewFactorsApproveFrom returns the time until which a new factor is of no use for an approval, or zero.
func (u *User) NewFactorsApproveFrom(now time.Time) time.Time {
	if until := u.approvals.ByApps.Last.Add(appsFactorWait); now.Before(until) {
		return until
	}
	return time.Time{}
}

func (u *User) checkAge(setAt, now time.Time) error {
	if until := u.NewFactorsApproveFrom(now); !until.IsZero() && !setAt.Before(u.approvals.ByApps.First) {
		return YoungFactor{until}
	}
	return nil
}

// ApprovingPasskeys returns those that are old enough.
func (u *User) ApprovingPasskeys(now time.Time) []Passkey {
	return slices.DeleteFunc(u.Passkeys(), func(p Passkey) bool { return u.checkAge(p.AddedAt, now) != nil })
}

// noteAppChange returns the event for a request by an app that has changed a way in, or has vouched for a device.
func (u *User) noteAppChange(decided []events.Event, by id.Session, now time.Time) []events.Event {
	opens := func(event events.Event) bool {
		ended, is := event.(*events.ProbationEnded)
		return is && ended.Vouched || changeIn(event) != ""
	}
	if session, _ := u.ActiveSession(by, now); !session.Via.IsZero() && slices.ContainsFunc(decided, opens) {
		return []events.Event{&events.ChangedByApp{App: session.App}}
	}
	return nil
}

func (u *User) applyAppChange(at time.Time) {
	if u.NewFactorsApproveFrom(at).IsZero() {
		u.approvals.ByApps.First = at
	}
	u.approvals.ByApps.Last = at
}
