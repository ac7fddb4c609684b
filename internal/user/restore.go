package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/phone"
)

// Lost is what an account did in a time that the database no longer has. Of two opposites, only the later is set.
type Lost struct {
	// New says that the account was opened in that time. Number is the last that it took, at NumberAt.
	New, Imported, Invited, Moved bool
	Number                        phone.Number
	NumberAt                      time.Time

	SignedIn, SignedOut, ThrownOut, Prolonged bool
	// ApprovalClosed says that one was declined or cancelled.
	ApprovalClosed, ApprovalSpent bool
	// These three are the changes since any Reset.
	PinSet, PasswordSet, FactorChanged bool
	Reset, ClaimsSet                   bool
	// These two say that a dismissal since any Reset took back what a device had filled in.
	PinWithdrawn, PasswordWithdrawn bool

	Blocked, Unblocked, Closed, Reopened, Held, Released, Erased bool
}

// IsHarmless reports whether all that was lost is a request for a code, or a sign-in to an account that is still there.
func (l Lost) IsHarmless() bool {
	l.Number, l.NumberAt = "", time.Time{}
	return l == Lost{New: true} || l == Lost{SignedIn: true}
}

// CanBeImportedAgain reports whether nothing has happened to the account but its import.
func (l Lost) CanBeImportedAgain() bool {
	return l == Lost{New: true, Imported: true, Number: l.Number, NumberAt: l.NumberAt}
}

// Need is why an account needs a person after a restore.
type Need string

// The needs.
const (
	NeedsIdentifying Need = "a way in was changed, so all are cleared and it is blocked: identify the owner, then unblock"
	NeedsNumber      Need = "its number is another account's, so it is blocked if it exists: settle the number, then unblock"
	NeedsImport      Need = "it was imported: import it again"
	NeedsMending     Need = "its key or its events are damaged: see the runbook for a damaged stream"
	NeedsUnblock     Need = "it was unblocked, and is blocked again: unblock it if that still holds"
	NeedsReopening   Need = "it was reopened, and is closed again: reopen it if that still holds"
	NeedsRelease     Need = "its hold was released, and is back: release it if that still holds"
	NeedsClaims      Need = "its claims were changed, so they are cleared: set them again"
	NeedsEvidence    Need = "an approval was spent, and the log has lost it: keep the spender's own record of it"
	NeedsErasure     Need = "it was erased, but is under a hold, so it is only blocked: erase it once the hold is released"
)

// Restore repeats what protected an account, and ends its sessions. It never repeats what would open the account further.
// hasNumber says that the lost number is reserved for it. Deciding again loses no need.
func (u *User) Restore(lost Lost, hasNumber bool, request AdminRequest, now time.Time) (decided []events.Event, needs []Need) {
	p := u.Profile()
	then := func(is bool, rule func(*User) []events.Event) {
		if is {
			decided = append(decided, rule(u.After(decided, now))...)
		}
	}
	need := func(is bool, what Need) bool {
		if is {
			needs = append(needs, what)
		}
		return is
	}
	switch {
	case p.Erased:
		return nil, nil
	case lost.Erased && (!p.Held || lost.Released):
		released, _ := u.SetHold(false)
		erased, _ := u.After(released, now).Erase(request, now) // only a hold refuses
		return append(released, erased...), nil
	case !u.Exists() && (need(lost.CanBeImportedAgain(), NeedsImport) || need(!hasNumber, NeedsNumber)):
		return nil, needs
	}
	need(p.Damaged, NeedsMending)
	need(lost.ApprovalSpent, NeedsEvidence)
	// The database cannot tell whether a probation was served in the lost time.
	then(lost.Prolonged || lost.SignedOut || lost.ThrownOut, func(u *User) []events.Event { return u.prolong(probation.hasEnd) })
	then(!u.Exists(), func(u *User) []events.Event { return u.register(lost.Number) })
	accepted := lost.SignedIn && cmp.Or(p.Status, events.Invited) == events.Invited
	then(accepted, func(u *User) []events.Event { return u.changeStatus(events.Active) })
	then(lost.Moved && hasNumber, func(u *User) []events.Event { return u.moveTo(lost.Number) })

	// A first PIN or password replaced nothing. But a barred account's may have been cleared by an earlier run of this.
	cleared := lost.Reset || u.IsBarred()
	replaced := lost.PinSet && (p.HasPinCode || cleared) || lost.PasswordSet && (p.HasPassword || cleared)
	// One that was withdrawn goes with its device again, unless the database has come to count it as the owner's.
	prolonged := u.After(decided, now)
	left := prolonged.After(prolonged.RevokeAll(request, now), now).Profile()
	isBack := lost.PinWithdrawn && (left.HasPinCode || cleared) || lost.PasswordWithdrawn && (left.HasPassword || cleared)
	unknown := need(replaced || isBack || lost.FactorChanged || lost.Imported && !lost.Reset, NeedsIdentifying)
	homeless, unerased := need(lost.Moved && !hasNumber, NeedsNumber), need(lost.Erased, NeedsErasure)
	shut := unknown || homeless || unerased
	then(unknown || homeless || lost.Reset, func(u *User) []events.Event { return u.ResetSecurity(request, now) })
	then(shut || lost.Blocked, func(u *User) []events.Event { return u.Block(request, now) })
	then(lost.Closed, func(u *User) []events.Event { return u.CloseFor(request, now) })
	then(lost.Held && !p.Held, func(*User) []events.Event { return []events.Event{&events.LegalHoldSet{Held: true}} })
	then(need(lost.ClaimsSet, NeedsClaims) && p.Claims != "", func(*User) []events.Event { return []events.Event{&events.ClaimsSet{}} })
	then(lost.ThrownOut || lost.Moved, func(u *User) []events.Event { return u.RevokeAll(request, now) })
	then(true, func(u *User) []events.Event { return u.EndUntrusted(request, now) })

	need(lost.Unblocked && p.Status == events.Blocked && !shut, NeedsUnblock)
	need(lost.Reopened && p.Status == events.Closed, NeedsReopening)
	need(lost.Released && p.Held, NeedsRelease)
	return decided, needs
}

// EndUntrusted ends every session, code and approval, after a restore or a leak of keys. The devices stay known.
func (u *User) EndUntrusted(request AdminRequest, now time.Time) []events.Event {
	why := request.cause(events.AdminBlock)
	why.untrusted = true
	return slices.Concat(u.cancelCodes(now), u.cancelApprovals(now, Approval.IsOpen), u.revokeAll(why, now))
}
