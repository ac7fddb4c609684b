package events

import (
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Method is a way to sign in.
type Method string

// IsSecret reports whether the method is a PIN or a password.
func (m Method) IsSecret() bool { return m == PinCode || m == Password }

// The ways to sign in. The last two come only after one of the first three.
const (
	SMS          Method = "Sms"
	Password     Method = "Password"
	PinCode      Method = "PinCode"
	Passkey      Method = "Passkey"
	TOTP         Method = "Totp"
	RecoveryCode Method = "RecoveryCode"
)

// Platform is the kind of client.
type Platform string

// The platforms.
const (
	Web             Platform = "web"
	IOS             Platform = "ios"
	Android         Platform = "android"
	UnknownPlatform Platform = "unknown"
)

// Attribution ties a sign-in to what the person did before it.
type Attribution struct {
	AnonymousID string `json:"anonymousId,omitempty"`
	ReferrerURL string `json:"referrerUrl,omitempty"`
}

// CodeHash is the keyed hash of an SMS code and its request, in hex.
type CodeHash string

// CodeRequested counts against the number's budgets. Without a hash no SMS was due.
type CodeRequested struct {
	RequestID id.CodeRequest     `json:"requestId"`
	ExpiresAt time.Time          `json:"expiresAt"`
	Hash      Personal[CodeHash] `json:"hash,omitzero"`
	Device    Personal[Device]   `json:"device,omitzero"`
	// Fixed says that the number is a test number, which has one code and gets no SMS.
	Fixed bool `json:"fixed,omitzero"`
	// KnownDevice, here and below, is the one whose allowance this counts against. Without one it is the strangers'.
	KnownDevice id.KnownDevice `json:"knownDevice,omitzero"`
	// AfterPassword says that the caller has just shown the password.
	AfterPassword bool `json:"afterPassword,omitzero"`
}

// CodesCancelled spends every code that was sent, and every first factor that waits for its second.
type CodesCancelled struct{}

// CodeNotSent withdraws a request whose SMS the provider surely did not take.
type CodeNotSent struct {
	RequestID id.CodeRequest `json:"requestId"`
}

// CodeInDoubt says that no provider has confirmed a request's SMS. The code works, since it may arrive.
type CodeInDoubt struct {
	RequestID id.CodeRequest `json:"requestId"`
}

// SignInFailed counts a wrong code, PIN or password.
type SignInFailed struct {
	Method    Method           `json:"method"`
	RequestID id.CodeRequest   `json:"requestId,omitzero"`
	Platform  Platform         `json:"platform"`
	Device    Personal[Device] `json:"device,omitzero"`
	// AlsoTried holds the earlier requests whose codes the guess was compared with. It costs each a try.
	AlsoTried   []id.CodeRequest `json:"alsoTried,omitempty"`
	KnownDevice id.KnownDevice   `json:"knownDevice,omitzero"`
}

// Refusal returns the code for a wrong secret of this method.
func (e *SignInFailed) Refusal() fault.Code {
	if e.Method.IsSecret() {
		return fault.SignInFailed
	}
	return fault.ConfirmationInvalid
}

// SignInRefused counts alike attempts that were turned away before any secret was judged. They change nothing.
// Those at a number that has no account are in the service's own stream, without the number.
type SignInRefused struct {
	Method  Method     `json:"method"`
	Refusal fault.Code `json:"refusal"`
	// AskedForCode says that the attempts were requests for an SMS code.
	AskedForCode bool `json:"askedForCode,omitzero"`
	Count        int  `json:"count"`
	// LastAt is when the last of them came. A count is stored up to a minute later.
	LastAt time.Time `json:"lastAt"`
	// Platform and Device are left out, in part or whole, when a flood varies them.
	Platform Platform         `json:"platform,omitempty"`
	Device   Personal[Device] `json:"device,omitzero"`
	// OverBudget says that the source, or everyone together, had guessed too often across accounts.
	OverBudget bool `json:"overBudget,omitzero"`
	// NewNumber marks a guess at a number without an account, which its source had not tried that day.
	NewNumber bool `json:"newNumber,omitzero"`
}

// UserLockedOut suspends every way of signing in but a passkey, for one known device or for all strangers.
type UserLockedOut struct {
	Until       time.Time      `json:"until"`
	KnownDevice id.KnownDevice `json:"knownDevice,omitzero"`
}

// UserUnlocked clears every lockout, count of failures and allowance of codes.
type UserUnlocked struct{}

// ShortcutKept lets a known device's PIN be checked without the slow hash, for as long as the PIN is the same.
type ShortcutKept struct {
	KnownDevice id.KnownDevice            `json:"knownDevice"`
	Shortcut    Personal[secret.Shortcut] `json:"shortcut,omitzero"`
}

// UserSignedIn starts a family of sessions.
type UserSignedIn struct {
	SessionID   id.Session            `json:"sessionId"`
	Method      Method                `json:"method"`
	RequestID   id.CodeRequest        `json:"requestId,omitzero"`
	ExpiresAt   time.Time             `json:"expiresAt"`
	Platform    Platform              `json:"platform"`
	Device      Personal[Device]      `json:"device,omitzero"`
	Attribution Personal[Attribution] `json:"attribution,omitzero"`
	// LaterRequestID is the request that the caller named, if the code was that of an earlier one. Both are used up.
	LaterRequestID id.CodeRequest `json:"laterRequestId,omitzero"`
	Strong         StrongProof    `json:"strong,omitzero"`
	// KnownDevice is what the device is known as from now on, and Returning says that it was known already.
	KnownDevice   id.KnownDevice `json:"knownDevice,omitzero"`
	Returning     bool           `json:"returning,omitzero"`
	AfterPassword bool           `json:"afterPassword,omitzero"`
	// Probation is what the device is on from now, whether it begins here or goes on.
	Probation Probation `json:"probation,omitzero"`
	// App is whose session it is. Unless that is HostedPages, the code in Code has given it the proofs of the family Via.
	App      App       `json:"app,omitzero"`
	Via      id.Family `json:"via,omitzero"`
	Code     Ticket    `json:"code,omitzero"`
	Scope    string    `json:"scope,omitzero"`
	RetryKey RetryKey  `json:"retryKey,omitzero"`
	// Registration is the app's. Resources, if any, are the only audiences that its tokens may have.
	Registration Registration `json:"registration,omitzero"`
	Resources    []string     `json:"resources,omitempty"`
	// SteppedUpAt names a step-up that the browser made for the app, which the app gets in place of the browser's sign-in.
	SteppedUpAt time.Time `json:"steppedUpAt,omitzero"`
	// Key, if there is one, is needed to use the family's tokens. Unless this is an app's family, the device token needs it too.
	Key Personal[Thumbprint] `json:"key,omitzero"`
}

// Thumbprint names a public key, as an access token does.
type Thumbprint = accesstoken.Thumbprint

// Registration tells an app from an earlier or later one of the same name. It is empty for those of format 3.
type Registration string

// App is the client id of an app that signs people in by OpenID Connect. It is empty for one that calls the API itself.
type App string

// HostedPages is the App of a browser's own session, from which the other apps get theirs.
const HostedPages App = "pin-account"

// OwnApp is what a token names for the empty App.
const OwnApp App = "pin-investor-app"

// Proof returns what was shown.
func (e *UserSignedIn) Proof() Proof {
	return Proof{e.Method, e.RequestID, e.LaterRequestID, e.Strong, e.AfterPassword}
}

func (*CodeRequested) about() About { return About{"SignInCodeRequestedEvent", Attempt, noNotice} }
func (*CodesCancelled) about() About {
	return About{"SignInCodesCancelledEvent", Consequence, noNotice}
}
func (*CodeNotSent) about() About   { return About{"SignInCodeNotSentEvent", Consequence, noNotice} }
func (*CodeInDoubt) about() About   { return About{"SignInCodeInDoubtEvent", Consequence, noNotice} }
func (*SignInFailed) about() About  { return About{"SignInFailedEvent", Failure, noNotice} }
func (*SignInRefused) about() About { return About{"SignInRefusedEvent", Failure, noNotice} }
func (*UserLockedOut) about() About { return About{"UserLockedOutEvent", Consequence, "LockedOut"} }
func (*UserUnlocked) about() About  { return About{"UserUnlockedEvent", Consequence, "Unlocked"} }
func (*ShortcutKept) about() About  { return About{"ShortcutKeptEvent", Consequence, noNotice} }
func (*UserSignedIn) about() About  { return About{"UserSignedInEvent", SessionChange, noNotice} }

func init() {
	register(&CodeRequested{}, &CodesCancelled{}, &CodeNotSent{}, &CodeInDoubt{}, &SignInFailed{})
	register(&SignInRefused{}, &UserLockedOut{}, &UserUnlocked{}, &UserSignedIn{}, &ShortcutKept{})
}
