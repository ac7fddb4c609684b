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
	// The issuer names this service alone: userinfo, and the account.
	allowed := slices.Concat(app.Audiences, []string{s.Tokens.Issuer})
	if len(resources) > 0 {
		allowed = slices.DeleteFunc(allowed, func(r string) bool { return !slices.Contains(resources, r) })
	}
	if slices.ContainsFunc(asked.Resources, func(r string) bool { return !slices.Contains(allowed, r) }) {
		return clients.Reach{}, ErrResource
	} else if len(asked.Resources) > 0 {
		allowed = asked.Resources
	}
	reach := clients.Reach{Scope: scope, Audiences: allowed}
	// A library repeats the scopes of its sign-in. Those that the app may not have were ignored there, and so are here.
	for _, one := range clients.ParseScopes(app.Limit(clients.Reach{Scope: asked.Scope}).Scope) {
		if one != oidc.ScopeOfflineAccess && !clients.HasScope(scope, one) {
			return clients.Reach{}, ErrScope
		}
	}
	switch strings.TrimSpace(asked.Scope) {
	case "":
	case oidc.ScopeOpenID: // a library sends this to ask for an ID token, which must not cost the app its userinfo
		reach.Scope = clients.WithClaimsOf(oidc.ScopeOpenID, scope)
	default:
		reach.Scope = asked.Scope
	}
	// A token that is narrowed to other services must not let those into the account.
	if !slices.Contains(allowed, s.Tokens.Audience) && !slices.Contains(allowed, s.Tokens.Issuer) {
		reach.Scope = clients.FormatScopes(slices.DeleteFunc(clients.ParseScopes(reach.Scope),
			func(one clients.Scope) bool { return one == clients.Account }))
	}
	// An answer without a scope would mean that all of it was given.
	if reach = app.Limit(reach); reach.Scope == "" && scope != "" && asked.Scope != "" {
		return clients.Reach{}, ErrScope
	}
	return reach, nil
}
