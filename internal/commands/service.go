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

// Service runs the use cases.
type Service struct {
	Policy     user.Policy
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Vault      *vault.Vault
	Keys       *keyring.Keyring
	Tokens     *token.Authority
	Hasher     *secret.Hasher
	// Passkeys is nil while they are off.
	Passkeys *passkey.Site
	// AuthenticatorName is what an authenticator app lists its codes under.
	AuthenticatorName string
	Courier           sms.Courier
	PerFamily         *throttle.Limiter[id.Family]
	FeedAudits        *throttle.Limiter[FeedReader]
	Now               func() time.Time
	Damage            *damage.Register
	Metrics           *telemetry.Metrics
	Log               *slog.Logger

	keysInUse keyQueue
	refusals  refusalTally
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

// fingerprints hashes a request to be recognised later: under the current key to store, and then under the others to compare.
func (s *Service) fingerprints(parts ...[]byte) [][]byte {
	current := s.Keys.Current()
	sums := [][]byte{current.Fingerprints.Sum(parts...)}
	for _, keys := range s.Keys.All() {
		if keys != current {
			sums = append(sums, keys.Fingerprints.Sum(parts...))
		}
	}
	return sums
}
