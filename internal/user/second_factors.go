package user

import (
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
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
	step := stepOf(u.second.Authenticator, t.now)
	if step > u.second.LastStep {
		return events.Proof{Strong: events.StrongProof{Method: events.TOTP, Step: step}}, nil, nil
	}
	none, failure, err := u.fail(events.TOTP, t)
	if step != 0 {
		err = ErrUsedCode
	}
	return none, failure, err
}

// ErrUsedCode means that the app does show the code, but that it or a later one has worked already.
var ErrUsedCode = fmt.Errorf("%w: the code is used", fault.ConfirmationInvalid)

// StrongMethods returns those that the account has.
func (u *User) StrongMethods() (methods []events.Method) {
	if len(u.passkeys) > 0 {
		methods = append(methods, events.Passkey)
	}
	if u.profile.HasTOTP {
		methods = append(methods, events.TOTP)
	}
	if u.RecoveryCodesLeft() > 0 {
		methods = append(methods, events.RecoveryCode)
	}
	return methods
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
	Method        events.Method
	Ticket        events.Ticket
	Epoch         int
	AfterPassword bool
}

// FirstFactor returns what a claim has just earned.
func (u *User) FirstFactor(proof events.Proof, ticket id.Ticket, now time.Time) FirstFactor {
	return FirstFactor{proof.Method, events.Ticket{ID: ticket, ExpiresAt: now.Add(TicketLife)}, u.epoch, proof.AfterPassword}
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
	proof.Method, proof.Strong.Ticket, proof.AfterPassword = b.First.Method, b.First.Ticket, b.First.AfterPassword
	return proof, failure, err
}
