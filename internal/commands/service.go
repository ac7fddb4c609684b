// Package commands holds the use cases, one to a file. Each gathers what a
// rule of the aggregate needs, runs it through the journal, and reports.
package commands

import (
	"log/slog"
	"sync"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keyring"
	"pin.internal/identity/internal/metrics"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/secret"
	"pin.internal/identity/internal/sms"
	"pin.internal/identity/internal/throttle"
	"pin.internal/identity/internal/token"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/vault"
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
	Metrics    *metrics.Metrics
	Log        *slog.Logger

	heldKeys sync.Map // see holdKey
}

// Grant is the pair of tokens of an active session.
type Grant struct {
	Access      token.Access
	Refresh     secret.Text
	RefreshLife time.Duration
	NextAction  user.NextAction
}

var anonymous = events.Actor{Kind: events.Anonymous}

func owner(b token.Bearer) events.Actor { return events.Actor{Kind: events.Owner, ID: b.User} }

// grant issues the tokens of the session that sid's family has after a successful decision.
func (s *Service) grant(outcome journal.Outcome, sid id.Session) (Grant, error) {
	profile := outcome.User.Profile()
	session, _ := outcome.User.ActiveSession(sid, outcome.At)
	access, err := s.Tokens.IssueUser(profile.ID, session, outcome.At)
	return Grant{
		Access:      access,
		Refresh:     token.Refresh(s.Keys.RefreshTokens, token.Bearer{User: profile.ID, Session: session.ID}),
		RefreshLife: session.ExpiresAt.Sub(outcome.At),
		NextAction:  profile.NextAction(),
	}, err
}
