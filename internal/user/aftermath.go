package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// Occasion is the request that a rule has run for.
type Occasion struct {
	Actor events.Actor
	// Session is the one whose token it showed, if any.
	Session id.Session
	// Unproved says that the token may be a copy which lacks its key, or that it was refused.
	Unproved bool
	From     events.Device
	// Language is empty if the request names none.
	Language events.Language
	// App is the one that a browser is signing in to, if any.
	App events.App
}

// Aftermath returns what follows from any request, even one that only reads. The journal adds it to what the rule has decided,
// so that no rule can forget to cancel an approval, to note that a trusted device is in use, or to tell the owner.
func (u *User) Aftermath(decided []events.Event, on Occasion, can Channels, now time.Time) []events.Event {
	return slices.Concat(u.aftermathForApprovals(decided, now), u.noteAppChange(decided, on.Session, now),
		u.aftermathForOwner(decided, on, can, now))
}

func (u *User) aftermathForApprovals(decided []events.Event, now time.Time) []events.Event {
	isVoid := func(a Approval) bool { return slices.ContainsFunc(decided, a.isVoidedBy) }
	mayPin := len(u.pinned) < len(u.passkeys) || slices.ContainsFunc(decided, setsWholePasskeys)
	if len(decided) == 0 || !mayPin && !slices.ContainsFunc(u.approvals.Recent, isVoid) {
		return nil
	}
	next := u.After(decided, now)
	return append(next.cancelApprovals(now, isVoid), next.pinPasskeys()...)
}

func (u *User) aftermathForOwner(decided []events.Event, on Occasion, can Channels, now time.Time) (more []events.Event) {
	hasNews := slices.ContainsFunc(decided, func(e events.Event) bool { return isArrival(e) || NewsIn(e) != "" })
	newLanguage := len(decided) > 0 && on.Language != "" && on.Language != u.language && !on.Actor.IsStaff()
	if !hasNews && !newLanguage && !slices.ContainsFunc(u.probations, probation.hasEnd) {
		return nil
	}
	next := u.After(decided, now)
	next.settleProbations(now)
	if i := slices.IndexFunc(decided, func(e events.Event) bool { _, is := e.(*events.UserSignedIn); return is }); i >= 0 {
		on.Session = decided[i].(*events.UserSignedIn).SessionID
	}
	actor, signedIn := next.ActiveSession(on.Session, now)
	mayBeCopy := on.Unproved && actor.App != events.HostedPages // the pages' cookie has no key
	trusted := signedIn && !mayBeCopy && next.isTrusted(actor.KnownDevice, now)
	if !signedIn {
		actor, _ = u.ActiveSession(on.Session, now)
	}
	isOwnerHere := trusted || next.contest.Tried
	if more = next.prolong(func(p probation) bool { return isOwnerHere || next.isSuspect(p) }); more != nil {
		next = next.After(more, now)
	}
	// An intruder must not choose the language that she is warned in.
	if newLanguage && (trusted || len(u.trusted) == 0 && u.language == "" && (signedIn || u.IsUnused())) {
		more, next.language = append(more, &events.LanguageUsed{Language: on.Language}), on.Language
	}
	if hasNews && on.Actor.Kind != events.Operator && !next.profile.Erased { // a restore only repeats what she was told of
		more = append(more, news{u, next, actor, on, can, now}.messages(decided)...)
	}
	return more
}
