package signin

import (
	"cmp"
	"log/slog"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/shortlived"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
)

// Sessions issues tokens, rotates sessions and signs out.
type Sessions struct {
	Journal    *journal.Journal
	Keys       *keyring.Keyring
	Tokens     *token.Authority
	Clients    clients.Register
	ShortLived shortlived.Table
	// Passing seals the shortcut key in access tokens, which reach other services and their logs.
	Passing   shortlived.Passing
	Approvals approvals.Approvals
	Copies    commands.Copies
	PerFamily *throttle.Limiter[id.Family]
	Denied    *defence.DenyList
	Policy    user.Policy
	Metrics   *telemetry.Metrics
	Log       *slog.Logger
	Now       func() time.Time
}

// Grant is the pair of tokens of an active session.
type Grant struct {
	Access      token.Access
	Refresh     secret.Text
	RefreshLife time.Duration
	NextAction  user.NextAction
	// IDToken comes to an app with the scope openid.
	IDToken secret.Text
	// Approved is set if the tokens are an approval's, and so of no session.
	Approved *user.Approval
	// DeviceToken comes with a sign-in.
	DeviceToken secret.Text
	// User is the account as of the grant.
	User    *user.User
	Session user.Session
	// shortcut is the key that its tokens carry.
	shortcut secret.ShortcutKey
}

// grant issues the tokens of a session after a successful decision. Only an app's have a reach.
func (s Sessions) grant(
	outcome journal.Outcome, session user.Session, shortcut secret.ShortcutKey, reach clients.Reach,
) (grant Grant, err error) {
	grant = s.refreshable(outcome, session, shortcut)
	sealed := s.Passing.Seal([]byte(shortcut.Text), s.Keys.Current().Number)
	grant.Access, err = s.Tokens.IssueUser(outcome.User, session, sealed, reach, outcome.At)
	return grant, err
}

func (s Sessions) shortcutOf(bearer token.Bearer) secret.ShortcutKey {
	return cmp.Or(bearer.Shortcut, secret.ShortcutKey{Text: secret.Text(s.Passing.Open([]byte(bearer.SealedShortcut)))})
}

// policyFor returns the service's policy, with whatever an app has made stricter.
func (s Sessions) policyFor(app clients.Client) user.Policy {
	p := s.Policy
	if p.NeedsStrong = app.NeedsStrong(); app.SessionIdleTTL > 0 {
		p.SessionIdleTTL = min(p.SessionIdleTTL, time.Duration(app.SessionIdleTTL))
	}
	return p
}

// refreshable is a grant without an access token, which is all that a browser needs.
func (s Sessions) refreshable(outcome journal.Outcome, session user.Session, shortcut secret.ShortcutKey) Grant {
	profile := outcome.User.ProfileFor(session.ID, outcome.At)
	return Grant{
		Refresh:     token.Refresh(s.Keys.Current().RefreshTokens, token.Bearer{User: profile.ID, Session: session.ID, Shortcut: shortcut}),
		RefreshLife: session.ExpiresAt.Sub(outcome.At),
		NextAction:  profile.NextAction(),
		User:        outcome.User, Session: session, shortcut: shortcut,
	}
}
