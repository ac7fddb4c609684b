package user

import (
	"cmp"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

const maxSessions = 100

// Attempt is what comes with a sign-in, whatever its method.
type Attempt struct {
	// Phone is the number that led to the account, if one did.
	Phone phone.Number
	// Shown are the known devices that the caller has tokens of, in any account.
	Shown []id.KnownDevice
	// ShortcutKeys are those of the devices in Shown, as far as the caller's tokens give them.
	ShortcutKeys map[id.KnownDevice]secret.ShortcutKey
	// Key is the one that the caller has proved, if any. A sign-in is bound to it.
	Key events.Thumbprint
	// Family is started if it succeeds, and NewDevice becomes known unless one of Shown is.
	Family      id.Family
	NewDevice   id.KnownDevice
	Platform    events.Platform
	Device      events.Device
	Attribution events.Attribution
	FirstName   string
	// SignedIn says that it is a step-up.
	SignedIn bool
	// App is HostedPages for a sign-in on those. For a step-up there, it is the app that has asked for it, if any.
	App          events.App
	Registration events.Registration
	// RetryKey is the same only if the same browser sends the same proof again.
	RetryKey events.RetryKey
}

// On returns the attempt as one by a device that is signed in.
func (a Attempt) On(session Session) Attempt {
	a.Shown, a.Platform, a.SignedIn = []id.KnownDevice{session.KnownDevice}, session.Platform, true
	return a
}

// Claim is what a caller offers as proof.
type Claim interface {
	// judge returns the proof if the claim holds. Otherwise it returns a refusal, and the events that count it.
	judge(u *User, t trial) (events.Proof, []events.Event, error)
}

// trial is the circumstances in which a claim is judged.
type trial struct {
	Attempt
	Policy
	now time.Time
	// device is zero for a stranger.
	device id.KnownDevice
	// statement is what a passkey must have signed, if the claim is for an approval.
	statement events.Digest
}

func (u *User) trial(attempt Attempt, p Policy, now time.Time) trial {
	return trial{Attempt: attempt, Policy: p, now: now, device: u.deviceIn(attempt, now)}
}

func (t trial) failed(method events.Method) *events.SignInFailed {
	return &events.SignInFailed{Method: method, Platform: t.Platform, Device: events.Private(t.Device), KnownDevice: t.device}
}

// SignIn starts a session if a claim holds, and if the account wants no second factor.
func (u *User) SignIn(claim Claim, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	t := u.trial(attempt, p, now)
	if _, done := u.SessionOf(attempt, now); done && t.RetryKey != "" {
		return nil, nil
	}
	if t.RetryKey != "" && t.RetryKey == u.firstFactor.RetryKey && now.Sub(u.firstFactorAt) < TicketLife {
		return []events.Event{new(u.firstFactor)}, fault.SecondFactorRequired
	}
	proof, failure, err := claim.judge(u, t)
	switch {
	case err != nil:
		return failure, err
	case u.profile.Strong && proof.Strong.Method == "":
		return []events.Event{&events.FirstFactorPassed{Proof: proof, RetryKey: t.RetryKey}}, fault.SecondFactorRequired
	}
	return u.startSession(proof, t), nil
}

// SessionOf returns the session that an attempt has started. So a retry whose answer was lost gets it, though its code is spent.
func (u *User) SessionOf(attempt Attempt, now time.Time) (Session, bool) {
	for _, s := range u.sessions {
		isRetry := attempt.RetryKey != "" && attempt.RetryKey == s.RetryKey && now.Sub(s.SignedInAt) < TicketLife
		if s.activeAt(now) && (isRetry || !attempt.Family.IsZero() && id.FamilyOf(s.ID) == attempt.Family) {
			return s, true
		}
	}
	return Session{}, false
}

// StepUp renews a signed-in device's proof. Its wrong guesses count as that device's.
func (u *User) StepUp(current id.Session, claim Claim, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	session, active := u.ActiveSession(current, now)
	if !active {
		return nil, fault.Unauthorized
	} else if p.rulesOut(session, now) {
		return u.endRuledOut(session, now), fault.Unauthorized
	}
	switch claim.(type) {
	case Guess, Comparison:
		if u.profile.Strong || p.NeedsStrong {
			return nil, fault.SecondFactorRequired
		}
	}
	proof, failure, err := claim.judge(u, u.trial(attempt.On(session), p, now))
	if err != nil {
		return failure, err
	}
	steppedUp := []events.Event{&events.SteppedUp{
		SessionID: session.ID, Proof: proof, For: attempt.App, Registration: attempt.Registration,
		Network: events.Private(attempt.Device.Network()), RetryKey: attempt.RetryKey,
	}}
	return append(steppedUp, u.endIfProved(session, proof, now)...), nil
}

func (u *User) mayGuess(t trial) error {
	switch {
	case !u.answersTo(t.Phone):
		return fault.SignInFailed
	case u.IsBarred():
		return u.Bar()
	}
	return u.allowanceOf(t.device).lockout(t.now)
}

func (u *User) startSession(proof events.Proof, t trial) []events.Event {
	outcome := u.revoke(u.displacedBy(t), cause{reason: events.SessionLimit}, t.now)

	// The referrer counts until the name is filled: that is when referral hears of the person.
	public := u.profile.Public
	if public.FirstName != "" {
		t.FirstName, t.Attribution.ReferrerURL = "", ""
	} else if t.Attribution.ReferrerURL != "" {
		public.ReferrerURL = t.Attribution.ReferrerURL
	}

	signedIn := &events.UserSignedIn{
		SessionID: id.SessionOf(t.Family, 0), ExpiresAt: t.sessionEnd(t.now, t.now),
		Method: proof.Method, RequestID: proof.RequestID, LaterRequestID: proof.LaterRequestID, Strong: proof.Strong,
		Platform: t.Platform, Device: events.Private(t.Device), Attribution: events.Private(t.Attribution),
		KnownDevice: cmp.Or(t.device, t.NewDevice), Returning: !t.device.IsZero(),
		AfterPassword: proof.AfterPassword, Probation: u.termsFor(proof, t), App: t.App, RetryKey: t.RetryKey, Key: events.Private(t.Key),
	}
	if outcome = append(outcome, signedIn); signedIn.Returning && signedIn.Probation.IsZero() && !u.isTrusted(t.device, t.now) {
		outcome = append(outcome, &events.ProbationEnded{SessionID: signedIn.SessionID, KnownDevice: t.device})
	}
	if t.FirstName != "" {
		public.FirstName = t.FirstName
		renamed := &events.UserRenamed{Status: events.Active, Public: events.Private(public)}
		if !signedIn.Probation.IsZero() {
			renamed.FilledBy = signedIn.KnownDevice
		}
		outcome = append(outcome, renamed)
	}
	return outcome
}

// displacedBy returns the same device's earlier session or, if there are too many, the idlest.
func (u *User) displacedBy(t trial) []Session {
	active := u.ActiveSessions(t.now)
	if i := slices.IndexFunc(active,
		func(s Session) bool { return !t.device.IsZero() && s.KnownDevice == t.device && s.Via.IsZero() }); i >= 0 {
		return active[i : i+1]
	}
	return idlestIfFull(active, maxSessions)
}

func idlestIfFull(active []Session, room int) []Session {
	if len(active) >= room {
		return []Session{slices.MinFunc(active, func(a, b Session) int { return a.CreatedAt.Compare(b.CreatedAt) })}
	}
	return nil
}

func (u *User) applySignIn(e *events.UserSignedIn, at time.Time) {
	if !e.Via.IsZero() {
		u.applyAppSignIn(e, at)
		return
	}
	if !e.Returning { // a known device's sign-in gives the strangers no more guesses
		u.strangers.Failures, u.strangers.SecondFailures, u.strangers.CooldownWaived = 0, 0, true
		if e.Probation.IsZero() {
			u.untrustedFailures = 0
		}
	}
	u.applyTerms(e, at)
	u.applyProof(e.KnownDevice, e.Proof(), at)
	u.remember(e.KnownDevice, e.Key.Value, at)
	u.useUp(e.Proof(), at)
	u.profile.Status, u.profile.LastSignInAt = events.Active, at
	if referrer := e.Attribution.Value.ReferrerURL; referrer != "" {
		u.profile.Public.ReferrerURL = referrer
	}
	u.addSession(e, at).Evidence = Evidence{}.with(e.Proof(), e.Device.Value.Network(), at)
}

func (u *User) addSession(e *events.UserSignedIn, at time.Time) *Session {
	u.signIns++
	u.sessions = append(slices.DeleteFunc(u.sessions, func(s Session) bool { return !s.activeAt(at) }), Session{
		ID: e.SessionID, Platform: e.Platform, Device: e.Device.Value, SignedInAt: at, CreatedAt: at, ExpiresAt: e.ExpiresAt,
		KnownDevice: e.KnownDevice, Number: u.signIns, RetryKey: e.RetryKey, Key: e.Key.Value,
		App: e.App, Via: e.Via, Registration: e.Registration, Scope: e.Scope, Resources: e.Resources,
	})
	return &u.sessions[len(u.sessions)-1]
}

func (u *User) applyStepUp(e *events.SteppedUp, at time.Time) {
	if session := u.family(id.FamilyOf(e.SessionID)); session != nil {
		session.applyStepUp(e, at)
	}
	u.acceptProof(e.SessionID, e.Proof, at)
}

// acceptProof takes a signed-in device's. It clears only the count of what was proved, or a passkey would buy more guesses at the PIN.
func (u *User) acceptProof(by id.Session, proof events.Proof, at time.Time) {
	u.useUp(proof, at)
	session := u.family(id.FamilyOf(by))
	if session == nil {
		return
	}
	u.applyProof(session.KnownDevice, proof, at)
	if device := u.known([]id.KnownDevice{session.KnownDevice}, at); !device.IsZero() {
		spent := u.allowanceOf(device)
		*spent.failuresOf(cmp.Or(proof.Strong.Method, proof.Method)), spent.CooldownWaived = 0, true
	}
}

func (u *User) useUp(proof events.Proof, at time.Time) {
	for i, code := range u.codes {
		if code.ID == proof.RequestID || code.ID == proof.LaterRequestID {
			u.codes[i].Spent = true
		}
	}
	if !proof.RequestID.IsZero() && u.profile.PhoneConfirmedAt.IsZero() {
		u.profile.PhoneConfirmedAt = at
	}
	u.tickets.add(proof.Strong.Ticket, at)
	u.second.useUp(proof.Strong)
	if passkey := u.passkey(proof.Strong.Passkey); passkey != nil {
		passkey.Counter, passkey.LastUsedAt = proof.Strong.Counter, at
	}
}
