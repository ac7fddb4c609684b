// Package commands holds the use cases; only close variants share a file. Each
// gathers what a rule of the aggregate needs, runs it through the journal, and reports.
package commands

import (
	"log/slog"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/sms"
	"pin.internal/identity/internal/telemetry"
	"pin.internal/identity/internal/throttle"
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
	Courier    sms.Courier
	PerFamily  *throttle.Limiter[id.Family]
	Metrics    *telemetry.Metrics
	Log        *slog.Logger

	keysInUse keyQueue
}

var anonymous = events.Actor{Kind: events.Anonymous}

func owner(b token.Bearer) events.Actor { return events.Actor{Kind: events.Owner, ID: b.User} }
