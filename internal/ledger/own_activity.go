package ledger

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Activity is a kind of thing that an owner is shown of her account's past.
type Activity int

// The activities. A device that SignedOut did so itself. One is TrustedByWord of a trusted device or of staff.
const (
	SignedIn Activity = iota + 1
	TriedWrongly
	LockedOut
	SignedOut
	WasSignedOut
	WasCopied
	WasDisowned
	TrustedByProof
	TrustedByWord
	TrustedByTime
	Changed
	Approved
)

// SeenDevice is one as it appeared at the time. It has no Session unless it was signed in.
type SeenDevice struct {
	Platform events.Platform
	Device   events.Device
	Session  id.Session
	Known    id.KnownDevice
}

// Happening is one line of an owner's activity. It stands for Count alike events, from Since until At.
type Happening struct {
	Occurrence
	Since, At time.Time
	Count     int
	// FromMany says that wrong tries came from more devices than the one in On.
	FromMany bool
}

// Occurrence is what has happened, to which device and by whom.
type Occurrence struct {
	What   Activity
	Method events.Method
	Change events.Notice
	Act    events.Act
	// On is the device that it is about. By is another, which has brought it about.
	On, By  SeenDevice
	ByStaff bool
}

// OwnActivity returns what an owner should know of some time until now, the newest first.
func (l *Ledger) OwnActivity(ctx context.Context, userID id.User, since, now time.Time) ([]Happening, error) {
	if _, already := l.inHand.LoadOrStore(userID, nil); already {
		return nil, errInHand
	}
	defer l.inHand.Delete(userID)
	a := activity{since: since, seen: map[id.Family]SeenDevice{}}
	end, err := l.replay(ctx, l.ownHistories, userID, replayed{}, since, func(before *user.User, s events.Step) bool {
		if s.Event != nil && s.Damage == nil {
			a.noteServed(before, s.At)
			a.note(before, s.Stored)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	a.noteServed(end.user, now)
	slices.SortStableFunc(a.lines, func(a, b Happening) int { return a.At.Compare(b.At) })
	slices.Reverse(a.lines)
	return a.lines, nil
}

type activity struct {
	since time.Time
	lines []Happening
	seen  map[id.Family]SeenDevice
	// lastProof is that of the latest sign-in or step-up, which is what a probation ends by.
	lastProof events.Method
	// waiting are the probations that time may end, which leaves no event.
	waiting []Happening
}

func (a *activity) note(before *user.User, s events.Stored) {
	o := Occurrence{On: a.device(before, s.BySession, s.At), ByStaff: s.Actor.IsStaff()}
	if o.On.Device = s.Origin().Value; o.ByStaff {
		o.On = SeenDevice{}
	}
	isAbout := func(what Activity, session id.Session) {
		o.What, o.On, o.By = what, a.device(before, session, s.At), o.On
	}
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		if e.Via.IsZero() {
			a.lastProof = cmp.Or(e.Strong.Method, e.Method)
			o.What, o.Method, o.On = SignedIn, a.lastProof, SeenDevice{e.Platform, e.Device.Value, e.SessionID, e.KnownDevice}
			a.seen[id.FamilyOf(e.SessionID)] = o.On
			a.await(o.On, e.Probation.Until)
		}
	case *events.SteppedUp:
		a.lastProof = cmp.Or(e.Proof.Strong.Method, e.Proof.Method)
	case *events.ApprovalGiven:
		given, _ := before.Approval(e.ID, s.At)
		o.What, o.Method, o.Act = Approved, e.Assent.Method, given.Act()
	case *events.SignInFailed:
		o.What, o.Method, o.On = TriedWrongly, e.Method, SeenDevice{Platform: e.Platform, Device: e.Device.Value}
	case *events.UserLockedOut:
		o.What, o.On = LockedOut, SeenDevice{}
	case *events.SessionRevoked:
		isAbout(revocationOf(e), e.SessionID)
		if o.What == WasSignedOut && o.On.is(o.By) {
			o.What, o.By = SignedOut, SeenDevice{}
		}
	case *events.DeviceDisowned:
		isAbout(WasDisowned, e.SessionID)
		o.On.Device, o.By.Device = e.Device.Value, s.From.Value
	case *events.ProbationEnded:
		isAbout(TrustedByWord, e.SessionID)
		if a.await(SeenDevice{Known: e.KnownDevice}, time.Time{}); !e.Vouched && !o.ByStaff {
			o.What, o.Method, o.By = TrustedByProof, a.lastProof, SeenDevice{}
		}
	default:
		if o.Change = user.NewsIn(s.Event); o.Change != "" {
			o.What = Changed
		}
	}
	a.add(o, s.At)
}

// revocationOf leaves out what is routine: an app's session that ends with its browser's, and one that a sign-in replaces.
func revocationOf(e *events.SessionRevoked) Activity {
	switch {
	case e.Reason == events.TokenReuse:
		return WasCopied
	case e.Reason == events.SessionLimit || e.App != "" && e.App != events.HostedPages:
		return 0
	}
	return WasSignedOut
}

// device returns the one that has a session or, if that has ended, had it last. An app's session stands for its browser's.
func (a *activity) device(u *user.User, session id.Session, at time.Time) SeenDevice {
	if s, active := u.ActiveSession(session, at); active {
		a.seen[id.FamilyOf(session)] = SeenDevice{s.Platform, s.Device, id.SessionOf(s.DeviceFamily(), 0), s.KnownDevice}
	}
	return a.seen[id.FamilyOf(session)]
}

func (d SeenDevice) is(other SeenDevice) bool {
	return !d.Session.IsZero() && d.Session == other.Session
}

// await replaces the time at which a device's probation may end.
func (a *activity) await(d SeenDevice, until time.Time) {
	a.waiting = slices.DeleteFunc(a.waiting, func(w Happening) bool { return w.On.Known == d.Known })
	if !until.IsZero() {
		a.waiting = append(a.waiting, Happening{Occurrence: Occurrence{What: TrustedByTime, On: d}, At: until})
	}
}

func (a *activity) noteServed(u *user.User, now time.Time) {
	a.waiting = slices.DeleteFunc(a.waiting, func(w Happening) bool {
		if !now.Before(w.At) && u.ProbationOf(user.Session{KnownDevice: w.On.Known}, w.At) == nil {
			a.add(w.Occurrence, w.At)
		}
		return !now.Before(w.At)
	})
}

// add joins a repeat to the line before it.
// Anyone can make wrong tries, so a run of those has one line for each kind, wherever they came from.
func (a *activity) add(o Occurrence, at time.Time) {
	if o.What == 0 || at.Before(a.since) {
		return
	}
	for i := range slices.Backward(a.lines) {
		line := &a.lines[i]
		if line.Occurrence == o || o.isTry() && line.What == o.What && line.Method == o.Method {
			line.At, line.Count, line.FromMany, line.On = at, line.Count+1, line.FromMany || line.On != o.On, o.On
			return
		}
		if !o.isTry() || !line.isTry() {
			break
		}
	}
	a.lines = append(a.lines, Happening{Occurrence: o, Since: at, At: at, Count: 1})
}

func (o Occurrence) isTry() bool { return o.What == TriedWrongly || o.What == LockedOut }
