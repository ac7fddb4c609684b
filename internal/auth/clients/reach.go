package clients

import (
	"slices"
	"strings"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
)

// Account lets an app's token do what the API's own do: manage the account, step up, and sign out everywhere.
const Account Scope = "account"

// claimScopes open parts of userinfo. An app that is registered with none of them may ask for all.
var claimScopes = []Scope{oidc.ScopeProfile, oidc.ScopePhone, oidc.ScopeEmail}

// AppScopes are this service's scopes for people's tokens. Each app gets a refresh token, so offline_access changes nothing.
var AppScopes = slices.Concat([]Scope{oidc.ScopeOpenID}, claimScopes, []Scope{oidc.ScopeOfflineAccess, Account})

// Reach is what an app's access token is for. The zero value opens nothing.
type Reach struct {
	Scope     string
	Audiences []string
	// Life, if set, is the longest that the token may live.
	Life time.Duration
}

// Holder is the app behind a token, and what is left of that token's reach. It is zero for a token of the API's own.
type Holder struct {
	App   Client
	Reach Reach
}

// HasScope reports whether OAuth's space-separated list holds a scope.
func HasScope(list string, scope Scope) bool {
	return slices.Contains(strings.Fields(list), string(scope))
}

// Limit leaves of a reach what an app is registered with.
func (p Powers) Limit(asked Reach) Reach {
	held := slices.DeleteFunc(slices.Concat([]Scope{oidc.ScopeOpenID, oidc.ScopeOfflineAccess}, p.Scopes), Scope.IsForMachines)
	held = withClaims(held, claimScopes)
	var scopes []Scope
	for _, scope := range ParseScopes(asked.Scope) {
		if slices.Contains(held, scope) && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	unasked := func(audience string) bool { return !slices.Contains(asked.Audiences, audience) }
	// An app that refreshes only once its token has expired must still find its session alive.
	return Reach{FormatScopes(scopes), slices.DeleteFunc(slices.Clone(p.Audiences), unasked), time.Duration(p.SessionIdleTTL) / 2}
}

// WithClaimsOf adds to a scope the parts of userinfo that another opens.
func WithClaimsOf(scope, other string) string {
	return scope + " " + FormatScopes(claimsIn(ParseScopes(other)))
}

// covers reports whether a client would gain nothing by being given a scope.
func (p Powers) covers(scope Scope) bool {
	return slices.Contains(p.Scopes, scope) || Grants(p.Scopes, scope) || p.IsApp() && scope.isClaims() && !p.LimitsClaims()
}

// NarrowScopes keeps those of some scopes that it covers. If no claim is among them, it takes theirs, since none would mean the old ones.
func (p *Powers) NarrowScopes(to []Scope) {
	kept := slices.DeleteFunc(slices.Clone(to), func(scope Scope) bool { return !p.covers(scope) })
	p.SetScopes(withClaims(kept, to))
}

// LimitsClaims reports whether an app may ask only for the parts of userinfo that its scopes name.
func (p Powers) LimitsClaims() bool { return len(claimsIn(p.Scopes)) > 0 }

// SetScopes keeps the old claims if no claim is among the new scopes. Without any, an app could ask for all three.
func (p *Powers) SetScopes(to []Scope) { p.Scopes = withClaims(to, p.Scopes) }

func withClaims(scopes, orThoseOf []Scope) []Scope {
	if len(claimsIn(scopes)) > 0 {
		return scopes
	}
	return slices.Concat(scopes, claimsIn(orThoseOf))
}

func claimsIn(scopes []Scope) []Scope {
	return slices.DeleteFunc(slices.Clone(scopes), func(s Scope) bool { return !s.isClaims() })
}

func (s Scope) isClaims() bool { return slices.Contains(claimScopes, s) }
