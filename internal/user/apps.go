package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// A browser that signs in on the hosted pages has a session of its own, and each app gets one through that.
// Together they are one device: they share its sign-in and its probation, and are thrown out together.

const (
	// sessionsPerApp lets a few tabs of one browser each sign in to the same app.
	sessionsPerApp = 5
	// A sign-in to an app takes no proof. So a browser may make only so many at once, and then one at this pace.
	appSignInBurst, appSignInPace = 30, 20 * time.Second
)

// AppCode is what an authorization code stands for.
type AppCode struct {
	Ticket       events.Ticket
	App          events.App
	Registration events.Registration
	Scope        string
	Resources    []string
	// SteppedUpAt names the step-up for this app that the cookie had when it got the code. A later one is not the code's.
	SteppedUpAt time.Time
	// Via is the browser's session, and Family the one that the code starts.
	Via    id.Session
	Family id.Family
	// Key is the one that the app has proved as it redeems the code, if any.
	Key events.Thumbprint `json:"-"`
}

// CodeFor returns what a browser, as its cookie holds it, may give an app.
func (s Session) CodeFor(app events.App, registration events.Registration, now time.Time) (AppCode, error) {
	up, _ := s.lastStepUp(func(up stepUp) bool { return up.isFor(app, registration) })
	return AppCode{App: app, Registration: registration, SteppedUpAt: up.Assurance.At, Via: s.ID}, s.maySignInToApp(now)
}

// evidenceAt returns that of the step-up which a code names, or of the sign-in if it names none.
func (s Session) evidenceAt(app events.App, steppedUpAt time.Time) (_ Evidence, found bool) {
	if steppedUpAt.IsZero() {
		return s.Evidence, true
	}
	up, found := s.lastStepUp(func(up stepUp) bool { return up.For == app && up.Assurance.At.Equal(steppedUpAt) })
	return up.Evidence, found
}

func (s Session) maySignInToApp(now time.Time) error {
	if wait := s.AppsSpentUntil.Sub(now.Add((appSignInBurst - 1) * appSignInPace)); wait > 0 {
		return fault.RateLimited.RetryAfter(wait)
	}
	return nil
}

// SignInToApp starts an app's session. A code that comes again has two holders, so that ends the session which it gave.
func (u *User) SignInToApp(code AppCode, from events.Device, p Policy, now time.Time) ([]events.Event, error) {
	if given, used := u.ActiveSession(id.SessionOf(code.Family, 0), now); used {
		return u.revoke([]Session{given}, cause{reason: events.TokenReuse}, now), fault.RefreshInvalid
	}
	browser, active := u.ActiveSession(code.Via, now)
	expiresAt := p.sessionEnd(browser.SignedInAt, now)
	evidence, found := browser.evidenceAt(code.App, code.SteppedUpAt)
	tooWeak := p.NeedsStrong && evidence.Assurance.Strong == ""
	if !active || !found || tooWeak || !u.tickets.accepts(code.Ticket, now) || !now.Before(expiresAt) {
		return nil, fault.RefreshInvalid
	}
	if err := browser.maySignInToApp(now); err != nil {
		return nil, err
	}
	via := id.FamilyOf(browser.ID)
	others := slices.DeleteFunc(u.ActiveSessions(now), func(s Session) bool { return s.ID == browser.ID })
	displaced := idlestIfFull(slices.DeleteFunc(slices.Clone(others), func(s Session) bool { return s.Via != via || s.App != code.App }),
		sessionsPerApp)
	if displaced == nil {
		displaced = idlestIfFull(others, maxSessions-1)
	}
	signedIn := &events.UserSignedIn{
		SessionID: id.SessionOf(code.Family, 0), ExpiresAt: expiresAt, Method: evidence.Assurance.Method, SteppedUpAt: code.SteppedUpAt,
		Platform: browser.Platform, Device: events.Private(from), KnownDevice: browser.KnownDevice, Returning: true,
		App: code.App, Via: via, Code: code.Ticket, Registration: code.Registration, Scope: code.Scope, Resources: code.Resources,
		Key: events.Private(code.Key),
	}
	if !u.isTrusted(browser.KnownDevice, now) {
		signedIn.Probation = u.probationOn(browser.KnownDevice).Terms
	}
	return append(u.revoke(displaced, cause{reason: events.SessionLimit}, now), signedIn), nil
}

// applyAppSignIn proves nothing, so it refills no allowance. Nor does it let the sign-in outlive its longest life.
func (u *User) applyAppSignIn(e *events.UserSignedIn, at time.Time) {
	u.tickets.add(e.Code, at)
	u.noteUse(e.KnownDevice, at)
	session := u.addSession(e, at)
	browser := u.family(e.Via)
	if browser == nil {
		return
	}
	session.SignedInAt, session.Evidence = browser.SignedInAt, browser.Evidence
	if given, _ := browser.evidenceAt(e.App, e.SteppedUpAt); !e.SteppedUpAt.IsZero() {
		session.StepUps = []stepUp{{Evidence: given, Inherited: true}}
	}
	if start := session.Latest(); start.Assurance.Strong != "" {
		session.StrongStart = &start
	}
	spent := min(max(browser.AppsSpentUntil.Sub(at), 0)+appSignInPace, appSignInBurst*appSignInPace)
	browser.AppsSpentUntil = at.Add(spent)
}

// endRuledOut makes a refusal last, and has the app told. Otherwise the session would be back if the rules were eased again.
func (u *User) endRuledOut(session Session, now time.Time) []events.Event {
	if session.Via.IsZero() {
		return nil
	}
	return u.revoke([]Session{session}, cause{reason: events.RulesTightened, untrusted: true}, now)
}

// EndApp ends the sessions of an app that is removed. Their devices stay known.
func (u *User) EndApp(app events.App, request AdminRequest, now time.Time) []events.Event {
	why := request.cause(events.AdminBlock)
	why.untrusted = true
	return u.revoke(slices.DeleteFunc(u.ActiveSessions(now), func(s Session) bool { return s.App != app || s.Via.IsZero() }), why, now)
}

// SignOutOfBrowser ends the device that a session belongs to, with all its apps. The device stays known.
func (u *User) SignOutOfBrowser(session id.Session, now time.Time) []events.Event {
	own := u.sessionsOf(u.deviceOf(session), now)
	if len(own) == 0 { // a sign-in that has wholly ended has no say over a later one
		return nil
	}
	return u.revoke(u.sessionsOn(own[0], now), cause{reason: events.UserLogout, by: u.profile.ID, untrusted: true}, now)
}

// deviceOf returns the family that stands for a session's device: its own, or that of its browser.
func (u *User) deviceOf(session id.Session) id.Family {
	if s := u.family(id.FamilyOf(session)); s != nil {
		return s.DeviceFamily()
	}
	return id.FamilyOf(session)
}

// DeviceFamily is the same for a browser's session and for those of its apps.
func (s Session) DeviceFamily() id.Family { return cmp.Or(s.Via, id.FamilyOf(s.ID)) }

// IsOn reports whether two sessions are of one device, though perhaps of different sign-ins.
func (s Session) IsOn(other Session) bool {
	return s.DeviceFamily() == other.DeviceFamily() || !s.KnownDevice.IsZero() && s.KnownDevice == other.KnownDevice
}

// sessionsOn returns all that a session's device has, such as an app's that has outlived the browser's earlier sign-in.
func (u *User) sessionsOn(device Session, now time.Time) []Session {
	return slices.DeleteFunc(u.ActiveSessions(now), func(s Session) bool { return !s.IsOn(device) })
}

func (u *User) sessionsOf(device id.Family, now time.Time) []Session {
	return slices.DeleteFunc(u.ActiveSessions(now), func(s Session) bool { return s.DeviceFamily() != device })
}

// withTheirApps adds the sessions that some have given, so that none outlives the end of its browser's.
func (u *User) withTheirApps(sessions []Session, now time.Time) []Session {
	all := slices.Clone(sessions)
	for _, app := range u.sessions {
		if app.activeAt(now) && !app.Via.IsZero() && hasFamily(sessions, app.Via) && !hasFamily(sessions, id.FamilyOf(app.ID)) {
			all = append(all, app)
		}
	}
	return all
}

func hasFamily(sessions []Session, family id.Family) bool {
	return slices.ContainsFunc(sessions, func(s Session) bool { return id.FamilyOf(s.ID) == family })
}
