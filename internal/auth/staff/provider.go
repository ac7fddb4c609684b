package staff

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/oauth2"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/outbound"
)

// Why a sign-in through the provider fails.
var (
	ErrProviderAway = fmt.Errorf("%w: the staff's provider does not answer", fault.Unavailable)
	ErrNotVouched   = fmt.Errorf("%w: the staff's provider did not vouch for the person", fault.Unauthorized)
)

var providerClient = &http.Client{Transport: outbound.Named(http.DefaultTransport), Timeout: 4 * time.Second}

// Provider is the company's OpenID provider.
type Provider struct {
	Issuer, ClientID string
	ClientSecret     secret.Text
	Scopes           []string
	// GroupsClaim is the ID token's claim that lists a person's groups.
	GroupsClaim string
	Roles       map[string][]Role
}

// Attempt is what a browser keeps while it is at the provider. The provider decides which redirect URIs it takes.
type Attempt struct {
	RedirectURI string `json:"redirectUri"`
	State       string `json:"state"`
	Nonce       string `json:"nonce"`
	Verifier    string `json:"verifier"`
}

// connect reads the provider's metadata each time, which is seldom. So the service starts and runs while the provider is away.
func (p *Provider) connect(ctx context.Context, a Attempt) (rp.RelyingParty, error) {
	party, err := rp.NewRelyingPartyOIDC(ctx, p.Issuer, p.ClientID, p.ClientSecret.Reveal(), a.RedirectURI, p.Scopes,
		rp.WithHTTPClient(providerClient), rp.WithSigningAlgsFromDiscovery(),
		rp.WithVerifierOpts(rp.WithNonce(func(context.Context) string { return a.Nonce }), rp.WithIssuedAtOffset(5*time.Second)))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrProviderAway, err)
	}
	return party, nil
}

// Begin returns where to send a browser.
func (p *Provider) Begin(ctx context.Context, redirectURI string) (string, Attempt, error) {
	a := Attempt{redirectURI, rand.Text(), rand.Text(), oauth2.GenerateVerifier()}
	party, err := p.connect(ctx, a)
	if err != nil {
		return "", a, err
	}
	return rp.AuthURL(a.State, party, rp.WithCodeChallenge(oidc.NewSHACodeChallenge(a.Verifier)),
		rp.AuthURLOpt(rp.WithURLParam("nonce", a.Nonce))), a, nil
}

// Finish returns whom the provider vouches for. They may have no role.
func (p *Provider) Finish(ctx context.Context, a Attempt, code secret.Text) (Session, error) {
	party, err := p.connect(ctx, a)
	if err != nil {
		return Session{}, err
	}
	tokens, err := rp.CodeExchange[*oidc.IDTokenClaims](ctx, code.Reveal(), party, rp.WithCodeVerifier(a.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its body may repeat the code
		return Session{}, fmt.Errorf("%w: %.40q", ErrNotVouched, refusal.ErrorCode)
	} else if err != nil {
		return Session{}, fmt.Errorf("%w: %w", ErrNotVouched, err)
	}
	claims := tokens.IDTokenClaims
	session := Session{ClientID: clients.Console, Person: events.Person{
		ID:   id.User(uuid.NewSHA1(uuid.NameSpaceURL, []byte(p.Issuer+"#"+claims.Subject))),
		Name: fmt.Sprintf("%.128s", cmp.Or(claims.PreferredUsername, claims.Email, claims.Subject)), Verified: true,
	}}
	groups, isList := claims.Claims[p.GroupsClaim].([]any)
	if !isList {
		groups = []any{claims.Claims[p.GroupsClaim]}
	}
	for _, group := range groups {
		name, _ := group.(string)
		session.Roles = append(session.Roles, p.Roles[name]...)
	}
	session.Roles = slices.Compact(slices.Sorted(slices.Values(session.Roles)))
	session.Powers = PowersOf(session.Roles...)
	return session, nil
}
