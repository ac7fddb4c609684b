package staff

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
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

// ErrProviderAway means that nobody can sign in through the provider now.
var ErrProviderAway = fmt.Errorf("%w: the staff's provider does not answer", fault.Unavailable)

// NotVouched says why the provider's answer was not accepted. It holds no secret.
type NotVouched string

func (why NotVouched) Error() string { return string(why) }

// OtherIssuer is how the provider spells its issuer, if the setting spells it otherwise.
type OtherIssuer struct{ Setting, Provider string }

func (o OtherIssuer) Error() string {
	return fmt.Sprintf("the setting has the issuer %q, and the provider %q", o.Setting, o.Provider)
}

var providerClient = &http.Client{Transport: outbound.Named(http.DefaultTransport), Timeout: 4 * time.Second}

// Provider is the company's OpenID provider.
type Provider struct {
	Issuer, ClientID string
	ClientSecret     secret.Text
	Scopes           []string
	// GroupsClaim names the claim that lists a person's groups. Dots lead into a nested one.
	GroupsClaim string
	Roles       GroupRoles
}

// Attempt is what a browser keeps while it is at the provider. The provider decides which redirect URIs it takes.
type Attempt struct {
	RedirectURI string `json:"redirectUri"`
	State       string `json:"state"`
	Nonce       string `json:"nonce"`
	Verifier    string `json:"verifier"`
}

type metadata struct {
	Issuer        string   `json:"issuer"`
	Authorization string   `json:"authorization_endpoint"`
	Token         string   `json:"token_endpoint"`
	Userinfo      string   `json:"userinfo_endpoint"`
	Keys          string   `json:"jwks_uri"`
	Algorithms    []string `json:"id_token_signing_alg_values_supported"`
}

// discover reads the provider's metadata each time, which is seldom. So the service starts and runs while the provider is away.
func (p *Provider) discover(ctx context.Context, a Attempt) (m metadata, _ *oauth2.Config, _ error) {
	err := get(ctx, providerClient, strings.TrimSuffix(p.Issuer, "/")+oidc.DiscoveryEndpoint, &m)
	if refusal, ok := errors.AsType[NotVouched](err); ok {
		return m, nil, refusal + ". Check IDENTITY_STAFF_ISSUER"
	} else if err != nil {
		return m, nil, fmt.Errorf("%w: %w", ErrProviderAway, err)
	}
	if m.Issuer != p.Issuer {
		return m, nil, OtherIssuer{p.Issuer, m.Issuer}
	}
	return m, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret.Reveal(), RedirectURL: a.RedirectURI, Scopes: p.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: m.Authorization, TokenURL: m.Token},
	}, nil
}

func get[Answer any](ctx context.Context, client *http.Client, url string, into *Answer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	answer, err := client.Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	switch refusal := fmt.Sprintf("%s answers %d", url, answer.StatusCode); { // its body may repeat the token
	case answer.StatusCode >= http.StatusInternalServerError:
		return errors.New(refusal)
	case answer.StatusCode != http.StatusOK:
		return NotVouched(refusal)
	}
	if err := json.NewDecoder(io.LimitReader(answer.Body, 1<<20)).Decode(into); err != nil {
		return fmt.Errorf("%s does not answer in plain JSON: %w", url, err)
	}
	return nil
}

// Begin returns where to send a browser.
func (p *Provider) Begin(ctx context.Context, redirectURI string) (string, Attempt, error) {
	a := Attempt{redirectURI, rand.Text(), rand.Text(), oauth2.GenerateVerifier()}
	_, client, err := p.discover(ctx, a)
	if err != nil {
		return "", a, err
	}
	return client.AuthCodeURL(a.State, oauth2.S256ChallengeOption(a.Verifier), oauth2.SetAuthURLParam("nonce", a.Nonce)), a, nil
}

// Finish returns whom the provider vouches for, and what it says of their groups. They may have no role.
func (p *Provider) Finish(ctx context.Context, a Attempt, code secret.Text) (Session, Groups, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, providerClient)
	m, client, err := p.discover(ctx, a)
	if err != nil {
		return Session{}, Groups{}, err
	}
	tokens, err := client.Exchange(ctx, code.Reveal(), oauth2.VerifierOption(a.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its body may repeat the code
		why := fmt.Sprintf("its token endpoint answers %d %.40q", refusal.Response.StatusCode, refusal.ErrorCode)
		return Session{}, Groups{}, NotVouched(why)
	} else if err != nil {
		return Session{}, Groups{}, fmt.Errorf("%w: %w", ErrProviderAway, err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	verifier := rp.NewIDTokenVerifier(p.Issuer, p.ClientID, rp.NewRemoteKeySet(providerClient, m.Keys),
		rp.WithSupportedSigningAlgorithms(m.Algorithms...), rp.WithNonce(func(context.Context) string { return a.Nonce }))
	token, err := rp.VerifyIDToken[*idToken](ctx, signed, verifier)
	if err != nil {
		return Session{}, Groups{}, NotVouched("its ID token is not valid: " + err.Error())
	}

	var more claims
	groups := token.claims.groups(p.GroupsClaim)
	if m.Userinfo != "" {
		groups.UserinfoErr = get(ctx, oauth2.NewClient(ctx, oauth2.StaticTokenSource(tokens)), m.Userinfo, &more)
		if groups.UserinfoErr == nil && more.exactly("sub") != token.Subject {
			groups.UserinfoErr = NotVouched("its sub is missing, or of someone else")
		}
		if groups.UserinfoErr != nil {
			more = nil
		}
		groups.add(more.groups(p.GroupsClaim))
	}
	roles := p.Roles.of(groups.Names)
	return Session{
		ClientID: clients.Console, Roles: roles, Powers: PowersOf(roles...),
		FullName: fmt.Sprintf("%.128s", cmp.Or(token.claims.text("name"), more.text("name"))),
		Person: events.Person{
			ID:   id.User(uuid.NewSHA1(uuid.NameSpaceURL, []byte(p.Issuer+"#"+token.Subject))),
			Name: fmt.Sprintf("%.128s", cmp.Or(token.claims.name(), more.name(), token.Subject)), Verified: true,
		},
	}, groups, nil
}
