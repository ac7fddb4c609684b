// Package commands holds the use cases; only close variants share a file. Each
// gathers what a rule of the aggregate needs, runs it through the journal, and reports.
package commands

import (
	"context"
	"log/slog"
	"time"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// Numbers keeps each phone number to one account.
type Numbers struct {
	Journal *journal.Journal
	Vault   *vault.Vault
	Courier sms.Courier
	Now     func() time.Time
}

// Codes makes, sends and compares SMS codes.
type Codes struct {
	Journal *journal.Journal
	Keys    *keyring.Keyring
	Courier sms.Courier
	Policy  user.Policy
}

// Attempts judges those who sign in or step up.
type Attempts struct {
	Journal  *journal.Journal
	Vault    *vault.Vault
	Proofs   Proofs
	Codes    Codes
	Sessions Sessions
	Refusals *Refusals
	Policy   user.Policy
	Metrics  *telemetry.Metrics
	Log      *slog.Logger
}

// CodeRequests answers those who ask for a code to sign in.
type CodeRequests struct {
	Journal  *journal.Journal
	Codes    Codes
	Numbers  Numbers
	Refusals *Refusals
	Policy   user.Policy
}

// Proofs turns what a caller has shown into claims that a rule can judge.
type Proofs struct {
	Journal *journal.Journal
	Codes   Codes
	Hasher  *secret.Hasher
	// Site is nil while passkeys are off.
	Site   *passkey.Site
	Keys   *keyring.Keyring
	Policy user.Policy
	Log    *slog.Logger
	Now    func() time.Time
}

// Sessions issues tokens, rotates sessions and signs out.
type Sessions struct {
	Journal   *journal.Journal
	Keys      *keyring.Keyring
	Tokens    *token.Authority
	PerFamily *throttle.Limiter[id.Family]
	Policy    user.Policy
	Metrics   *telemetry.Metrics
	Log       *slog.Logger
	Now       func() time.Time
}

// Refusals puts on record the attempts that were turned away without an event.
type Refusals struct {
	Journal *journal.Journal
	Now     func() time.Time

	refusals refusalTally
}

// Profiles reads and changes a signed-in user's name, email and standing.
type Profiles struct{ Journal *journal.Journal }

// Devices ends a user's own sessions.
type Devices struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
}

// Factors sets a user's PIN, password, two-factor and strong sign-in.
type Factors struct {
	Journal *journal.Journal
	Hasher  *secret.Hasher
	// AuthenticatorName is what an authenticator app lists its codes under.
	AuthenticatorName string
}

// Passkeys manages a user's passkeys.
type Passkeys struct {
	Journal *journal.Journal
	Keys    *keyring.Keyring
	// Site is nil while passkeys are off.
	Site *passkey.Site
	Log  *slog.Logger
}

// Moves takes a user to a new number.
type Moves struct {
	Journal *journal.Journal
	Codes   Codes
	Numbers Numbers
	Policy  user.Policy
}

// Audit records what staff and machines read, and what they were refused.
type Audit struct {
	Journal    *journal.Journal
	FeedAudits *throttle.Limiter[FeedReader]
	Metrics    *telemetry.Metrics
}

// Changes makes an admin's changes to accounts.
type Changes struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Keys       *keyring.Keyring
	Vault      *vault.Vault
	Damage     *damage.Register
	Numbers    Numbers
	Audit      Audit
	Metrics    *telemetry.Metrics
	Log        *slog.Logger

	keysInUse keyQueue
}

// Directory finds and lists accounts as they are now. It changes nothing, so call it inside Audit.Audited.
type Directory struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Numbers    Numbers
}

// Imports opens accounts for users of other systems.
type Imports struct {
	Journal *journal.Journal
	Vault   *vault.Vault
	Numbers Numbers
	Audit   Audit
	Now     func() time.Time
}

// Forgetter erases the numbers that asked for a code and never signed in.
type Forgetter struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Metrics    *telemetry.Metrics
	Now        func() time.Time
}

// WithOrigin says where a request came from. Each event that a command appends under ctx records it.
func WithOrigin(ctx context.Context, from events.Device) context.Context {
	return journal.WithOrigin(ctx, from)
}

// anonymously is a request by whoever signs in or presents a refresh token.
func anonymously(userID id.User) journal.Request {
	return journal.Request{User: userID, Actor: events.Actor{Kind: events.Anonymous}}
}

func byOwner(b token.Bearer) journal.Request {
	return journal.Request{User: b.User, Actor: events.Actor{Kind: events.Owner, ID: b.User}, Session: b.Session}
}

// toEndSessions is a request by the owner that goes before their others.
func toEndSessions(b token.Bearer) journal.Request {
	r := byOwner(b)
	r.Priority = journal.EndsSessions
	return r
}

func byAdmin(admin Admin, userID id.User) journal.Request {
	return journal.Request{User: userID, Actor: admin.actor(), Priority: journal.ByAdmin}
}
