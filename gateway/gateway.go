// Package gateway is net/http middleware for services that accept PIN Identity's access tokens.
//
// It verifies each token's signature and checks its session against the
// revoked ones, all in memory. In the background it follows the service's keys
// and its feed of revocations. It refuses every request until it has both, and
// again if it loses touch for longer than MaxStaleness.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/dpop"
)

// The reasons for a refusal. Verify's errors wrap one of them.
var (
	ErrInvalid = errors.New("gateway: the token is not valid")
	ErrRevoked = errors.New("gateway: the token's session is revoked")
	// ErrStale says nothing of the token: the gateway is out of touch with the service.
	ErrStale = errors.New("gateway: not in sync with the identity service")
)

// Config says how to reach the service. URL, ClientID and ClientSecret are required.
type Config struct {
	// URL is the service's base URL.
	URL string
	// ClientID and ClientSecret belong to a client with the scope sessions:read. Spend needs the scope approvals too.
	ClientID, ClientSecret string
	// Issuer is the iss to demand. The default is URL, without a trailing slash.
	Issuer string
	// Audience is the aud to demand. The default is "pin".
	Audience string
	// PublicURL is where callers reach this server, such as https://example.com/api, if a proxy changes the host or takes a prefix
	// off the path. The proof of a bound token must name it. By default the proof must name the request's Host.
	PublicURL string
	// MaxStaleness is how long the gateway goes on without hearing from the service.
	// The default is a minute, and the least is 4 seconds.
	MaxStaleness time.Duration
	// FailOpen keeps accepting tokens after MaxStaleness, revoked ones perhaps among them.
	FailOpen bool
	// HTTPClient calls the service. It must allow a request 30 seconds.
	HTTPClient *http.Client
	// Log hears of failures to reach the service. The default is slog.Default.
	Log *slog.Logger
	// Now is the clock. The default is time.Now.
	Now func() time.Time
}

// Identity is who a token speaks for.
type Identity struct {
	UserID    string
	SessionID string
	// FamilyID names the device. Unlike SessionID it stays the same over refreshes.
	FamilyID string
	// SignedInAt is when the person last proved who they are: at the sign-in, or in a step-up. Level is how well.
	SignedInAt time.Time
	ExpiresAt  time.Time
	Level      Level
	// Probation says that the device is new, and has shown one proof only. It may be an intruder's.
	Probation bool
	// Bound says that the token is bound to a key, which the request has proved.
	Bound bool
	// ClientID is the app that the token was given to, or OwnApp. Scope is what it may do, separated by spaces.
	ClientID, Scope string
	// Ext holds the operator's own claims about the person.
	Ext Claims
}

// OwnApp is the ClientID of a token from the service's own sign-in routes. Such a token has no scope.
const OwnApp = "pin-investor-app"

// HasScope reports whether the token holds a scope.
func (i Identity) HasScope(scope string) bool { return slices.Contains(strings.Fields(i.Scope), scope) }

// Claims is a JSON object, or empty.
type Claims string

// Decode reads them as json.Unmarshal does. If there are none, it leaves into as it is.
func (c Claims) Decode(into any) error { return json.Unmarshal([]byte(cmp.Or(c, "{}")), into) }

// Gateway checks tokens. It is safe for concurrent use.
type Gateway struct {
	config   Config
	verifier accesstoken.Verifier
	proofs   *dpop.Checker
	copies   chan http.Header
	keys     keySet
	revoked  revokedSet
	spender  atomic.Pointer[oauth2.Token]
	ready    chan struct{}
	setReady func()
}

// Start returns a Gateway that keeps itself in sync until ctx ends. It does not wait for the service.
func Start(ctx context.Context, config Config) (*Gateway, error) {
	config.URL = strings.TrimSuffix(config.URL, "/")
	config.Issuer = cmp.Or(config.Issuer, config.URL)
	config.Audience, config.MaxStaleness = cmp.Or(config.Audience, "pin"), cmp.Or(config.MaxStaleness, time.Minute)
	config.HTTPClient, config.Log = cmp.Or(config.HTTPClient, http.DefaultClient), cmp.Or(config.Log, slog.Default())
	if config.Now == nil {
		config.Now = time.Now
	}
	switch {
	case !isBaseURL(config.URL):
		return nil, errors.New("gateway: URL must be the service's base URL, such as https://id.example.com")
	case config.PublicURL != "" && !isBaseURL(config.PublicURL):
		return nil, errors.New("gateway: PublicURL must be this server's base URL, such as https://api.example.com")
	case config.ClientID == "" || config.ClientSecret == "":
		return nil, errors.New("gateway: ClientID and ClientSecret are required")
	case config.MaxStaleness < pollsPerStaleness*time.Second:
		return nil, fmt.Errorf("gateway: MaxStaleness must be at least %d seconds", pollsPerStaleness)
	}

	g := &Gateway{
		config: config, verifier: accesstoken.NewVerifier(config.Issuer, config.Audience, config.Now), ready: make(chan struct{}),
		proofs: dpop.NewChecker([]byte(config.ClientSecret), config.Now), copies: make(chan http.Header, waitingCopies),
	}
	g.setReady = sync.OnceFunc(func() { close(g.ready) })
	go g.followKeys(ctx)
	go g.followRevocations(ctx)
	go g.reportCopies(ctx)
	return g, nil
}

func isBaseURL(text string) bool {
	base, err := url.Parse(text)
	return err == nil && base.Host != ""
}

// Ready is closed after the first sync.
func (g *Gateway) Ready() <-chan struct{} { return g.ready }

// Check returns ErrStale while the gateway would refuse every token. It suits a readiness probe.
func (g *Gateway) Check() error {
	now := g.config.Now()
	for _, synced := range []*atomic.Pointer[time.Time]{&g.keys.syncedAt, &g.revoked.syncedAt} {
		if at := synced.Load(); at == nil || !g.config.FailOpen && now.Sub(*at) >= g.config.MaxStaleness {
			return ErrStale
		}
	}
	return nil
}

// Verify returns who a user's access token speaks for. It calls the service
// only for a key that it has not seen, and then at most once a second.
// It refuses a token that is bound to a key, which only VerifyRequest can check.
func (g *Gateway) Verify(ctx context.Context, token string) (Identity, error) {
	claims, err := g.liveClaims(ctx, token)
	if err != nil {
		return Identity{}, err
	} else if claims.Binding.Key != "" {
		return Identity{}, fmt.Errorf("%w: it is bound to a key, so check its whole request", ErrInvalid)
	}
	return identityOf(claims), nil
}

func (g *Gateway) liveClaims(ctx context.Context, token string) (*accesstoken.Claims, error) {
	if err := g.Check(); err != nil {
		return nil, err
	}
	claims, err := g.verifier.Verify(token, g.keysFor(ctx))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	case claims.SessionID == "":
		return nil, fmt.Errorf("%w: it has no sid, so it could not be revoked", ErrInvalid)
	case g.revoked.has(claims.SessionID):
		return nil, ErrRevoked
	}
	return claims, nil
}

func identityOf(claims *accesstoken.Claims) Identity {
	return Identity{
		UserID: claims.Subject, SessionID: claims.SessionID, FamilyID: claims.FamilyID,
		SignedInAt: time.Unix(claims.AuthTime, 0), ExpiresAt: claims.ExpiresAt.Time, Level: cmp.Or(Level(claims.Level), AAL1),
		Probation: claims.Probation, ClientID: claims.ClientID, Scope: claims.Scope, Ext: Claims(claims.Ext),
		Bound: claims.Binding.Key != "",
	}
}

func (g *Gateway) markSynced(synced *atomic.Pointer[time.Time], at time.Time) {
	synced.Store(&at)
	if g.keys.syncedAt.Load() != nil && g.revoked.syncedAt.Load() != nil {
		g.setReady()
	}
}
