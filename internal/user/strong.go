package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// secondFactors are what finishes a strong sign-in without a passkey.
type secondFactors struct {
	Authenticator events.Authenticator `json:",omitzero"`
	Offered       events.Authenticator `json:",omitzero"`
	// LastStep is that of the last code which worked. No code works that is not later.
	LastStep      int64                `json:",omitzero"`
	RecoveryCodes events.RecoveryCodes `json:",omitzero"`
}

func (s *secondFactors) useUp(proof events.StrongProof) {
	s.LastStep = max(s.LastStep, proof.Step)
	if proof.RecoveryCode > 0 && proof.RecoveryCode <= len(s.RecoveryCodes) {
		s.RecoveryCodes[proof.RecoveryCode-1] = id.RecoveryCode{}
	}
}

// TOTPGuess is the claim to hold the authenticator app. It returns the time step at which the app shows the typed code, or 0.
type TOTPGuess func(app events.Authenticator, now time.Time) (step int64)

func (stepOf TOTPGuess) judge(u *User, t trial) (events.Proof, []events.Event, error) {
	switch err := u.mayGuess(t); {
	case err != nil:
		return events.Proof{}, nil, err
	case !u.profile.HasTOTP:
		return events.Proof{}, nil, fault.ConfirmationInvalid
	case u.allowanceOf(t.device).SecondFailures >= maxFailures:
		return events.Proof{}, nil, fault.ConfirmationExhausted
	}
	if step := stepOf(u.second.Authenticator, t.now); step > u.second.LastStep {
		return events.Proof{Strong: events.StrongProof{Method: events.TOTP, Step: step}}, nil, nil
	}
	return u.fail(events.TOTP, t)
}

// RecoveryGuess is the claim to hold a recovery code. It is too long to guess, so it works even after the app's codes are refused.
type RecoveryGuess id.RecoveryCode

func (g RecoveryGuess) judge(u *User, t trial) (events.Proof, []events.Event, error) {
	if err := u.mayGuess(t); err != nil {
		return events.Proof{}, nil, err
	}
	if i := slices.Index(u.second.RecoveryCodes[:], id.RecoveryCode(g)); i >= 0 {
		return events.Proof{Strong: events.StrongProof{Method: events.RecoveryCode, RecoveryCode: i + 1}}, nil, nil
	}
	return u.fail(events.RecoveryCode, t)
}

// FirstFactor is what a caller holds between the two steps of a strong sign-in.
type FirstFactor struct {
	Method events.Method
	Ticket events.Ticket
	Epoch  int
}

// FirstFactor returns what a claim has just earned.
func (u *User) FirstFactor(method events.Method, ticket id.Ticket, now time.Time) FirstFactor {
	return FirstFactor{method, events.Ticket{ID: ticket, ExpiresAt: now.Add(TicketLife)}, u.epoch}
}

// BothFactors is a claim that finishes a strong sign-in.
type BothFactors struct {
	First  FirstFactor
	Second Claim
}

func (b BothFactors) judge(u *User, t trial) (events.Proof, []events.Event, error) {
	if b.First.Epoch != u.epoch || !u.tickets.accepts(b.First.Ticket, t.now) {
		return events.Proof{}, nil, fault.ConfirmationExpired
	}
	proof, failure, err := b.Second.judge(u, t)
	proof.Method, proof.Strong.Ticket = b.First.Method, b.First.Ticket
	return proof, failure, err
}

// OfferTOTP keeps a new secret until a code confirms it. An earlier app goes on working meanwhile.
func (u *User) OfferTOTP(by Caller, app events.Authenticator, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil {
		return nil, err
	}
	return []events.Event{&events.TOTPOffered{Authenticator: events.Private(app)}}, nil
}

// ConfirmTOTP sets the offered app, and turns strong sign-in on.
func (u *User) ConfirmTOTP(by Caller, stepOf TOTPGuess, recovery events.RecoveryCodes, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil {
		return nil, err
	}
	if u.second.Offered.Secret == "" {
		return nil, fault.ConfirmationExpired
	}
	step := stepOf(u.second.Offered, now)
	if step == 0 {
		return nil, fault.ConfirmationInvalid
	}
	set := &events.TOTPSet{Authenticator: events.Private(u.second.Offered), Step: step}
	return append([]events.Event{set}, u.turnStrongOn(by, recovery, now)...), nil
}

// SetStrongSignIn turns it off, or on with new recovery codes, even if it is on already.
func (u *User) SetStrongSignIn(by Caller, enabled bool, recovery events.RecoveryCodes, now time.Time) ([]events.Event, error) {
	switch err := u.AuthorizeSensitive(by, now); {
	case err != nil || !enabled && !u.profile.Strong:
		return nil, err
	case !enabled:
		return []events.Event{&events.StrongSignInSet{}}, nil
	case len(u.passkeys) == 0 && !u.profile.HasTOTP:
		return nil, fault.StrongFactorNeeded
	}
	return u.turnStrongOn(by, recovery, now), nil
}

// turnStrongOn signs out the other devices, which an SMS alone may have let in.
func (u *User) turnStrongOn(by Caller, recovery events.RecoveryCodes, now time.Time) []events.Event {
	on := &events.StrongSignInSet{Enabled: true, RecoveryCodes: events.Private(recovery)}
	return append([]events.Event{on}, u.endOthers(by.Session, now)...)
}

func (u *User) applyStrongSignIn(e *events.StrongSignInSet) {
	if !e.Enabled {
		u.second, u.profile.HasTOTP = secondFactors{}, false
	}
	u.profile.Strong, u.second.RecoveryCodes, u.second.Offered = e.Enabled, e.RecoveryCodes.Value, events.Authenticator{}
	u.epoch++
}
