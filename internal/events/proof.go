package events

import (
	"slices"
	"time"

	"pin.internal/identity/internal/platform/id"
)

// Proof is what someone showed to be the owner, and so has used up.
type Proof struct {
	// Method is empty in a step-up by a second factor alone.
	Method         Method         `json:"method,omitempty"`
	RequestID      id.CodeRequest `json:"requestId,omitzero"`
	LaterRequestID id.CodeRequest `json:"laterRequestId,omitzero"`
	Strong         StrongProof    `json:"strong,omitzero"`
	// AfterPassword says that the SMS code was earned by the password.
	AfterPassword bool `json:"afterPassword,omitzero"`
}

// Methods lists what was shown, in order.
func (p Proof) Methods() []Method {
	shown := []Method{"", p.Method, p.Strong.Method}
	if p.AfterPassword {
		shown[0] = Password
	}
	return slices.DeleteFunc(slices.Compact(shown), func(m Method) bool { return m == "" })
}

// StrongProof is a passkey's signature, an authenticator app's code or a recovery code.
type StrongProof struct {
	Method Method `json:"method"`
	// Ticket is the passkey's challenge, or the token that the first factor earned.
	Ticket  Ticket     `json:"ticket,omitzero"`
	Passkey id.Passkey `json:"passkey,omitzero"`
	Counter uint32     `json:"counter,omitzero"`
	// Step is the time step of the app's code.
	Step int64 `json:"step,omitzero"`
	// RecoveryCode counts from 1.
	RecoveryCode int `json:"recoveryCode,omitzero"`
}

// Ticket is given out sealed, so nothing is stored until it is used.
type Ticket struct {
	ID        id.Ticket `json:"id"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// FirstFactorPassed is a right code, PIN or password that did not sign in, because the account wants a second factor.
type FirstFactorPassed struct {
	Proof    Proof    `json:"proof"`
	RetryKey RetryKey `json:"retryKey,omitzero"`
}

// SteppedUp is a fresh proof by a device that is signed in.
type SteppedUp struct {
	SessionID id.Session `json:"sessionId"`
	Proof     Proof      `json:"proof"`
	// For is the app that asked a browser for it. Without one, it is for the session itself.
	For          App               `json:"for,omitzero"`
	Registration Registration      `json:"registration,omitzero"`
	Network      Personal[Network] `json:"network,omitzero"`
	RetryKey     RetryKey          `json:"retryKey,omitzero"`
}

func (*FirstFactorPassed) about() About {
	return About{"FirstFactorPassedEvent", Attempt, "FirstFactorPassed"}
}
func (*SteppedUp) about() About { return About{"SteppedUpEvent", Attempt, noNotice} }

func init() { register(&FirstFactorPassed{}, &SteppedUp{}) }
