package signin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/platform/fault"
)

// Why an app gets no such token as it asks for.
var (
	ErrScope    = fmt.Errorf("%w: the scope is wider than the session's", fault.Validation)
	ErrResource = fmt.Errorf("%w: a resource is not among the session's audiences", fault.Validation)
)

// Narrowing is what an app asks of one token. Without it, the token has all that the session does.
type Narrowing struct {
	Scope     string
	Resources []string
}

// reachOf returns what a token of an app's session is for: what its sign-in asked for, as far as the app is registered with that today.
func (s Sessions) reachOf(app clients.Client, scope string, resources []string, asked Narrowing) (clients.Reach, error) {
	if app.ID == "" {
		return clients.Reach{}, nil
	}
	whole := clients.Reach{Scope: scope, Audiences: app.Audiences}
	if len(resources) > 0 {
		whole.Audiences = resources
	}
	reach := app.Limit(whole)
	if slices.ContainsFunc(asked.Resources, func(r string) bool { return !slices.Contains(reach.Audiences, r) }) {
		return clients.Reach{}, ErrResource
	} else if len(asked.Resources) > 0 {
		reach.Audiences, resources = asked.Resources, asked.Resources
	}
	// A library repeats the scopes of its sign-in. Those that the app may not have were ignored there, and so are here.
	for _, one := range clients.ParseScopes(app.Limit(clients.Reach{Scope: asked.Scope}).Scope) {
		if one != oidc.ScopeOfflineAccess && !clients.HasScope(scope, one) {
			return clients.Reach{}, ErrScope
		}
	}
	switch strings.TrimSpace(asked.Scope) {
	case "":
	case oidc.ScopeOpenID: // this is how a refresh asks for an ID token, which must not cost the app its userinfo
		reach.Scope = clients.WithClaimsOf(oidc.ScopeOpenID, scope)
	default:
		reach.Scope = asked.Scope
	}
	// A token that is narrowed to other services must not let those into the account.
	if len(resources) > 0 && !slices.Contains(resources, s.Tokens.Audience) {
		reach.Scope = clients.FormatScopes(slices.DeleteFunc(clients.ParseScopes(reach.Scope),
			func(one clients.Scope) bool { return one == clients.Account }))
	}
	return app.Limit(reach), nil
}
