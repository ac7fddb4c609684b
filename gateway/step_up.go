package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/dpop"
)

// Level says how well a person proved who they are. It is a token's acr.
type Level string

// The levels.
const (
	// AAL1 is an SMS code, a PIN or a password.
	AAL1 Level = accesstoken.AAL1
	// AAL2 is a passkey, or a second factor.
	AAL2 Level = accesstoken.AAL2
)

// DefaultMaxAge is that of a Requirement which names a level and no age.
const DefaultMaxAge = 24 * time.Hour

// Requirement is what a route asks of a token.
type Requirement struct {
	Level Level
	// MaxAge is how long ago the proof may have been.
	MaxAge time.Duration
	// Scope is one that the token must hold, or several, separated by spaces.
	Scope string
	// OrOwnApp lets the tokens of OwnApp, which have no scope, do without it.
	OrOwnApp bool
}

// Require is Middleware for a route that asks more. It refuses a token that falls short as RFC 9470 says, and the app then steps up.
// It also refuses a device that is on probation, even if the Requirement is empty. A token that lacks the scope gets 403.
func (g *Gateway) Require(r Requirement, next http.Handler) http.Handler {
	if r.Level != "" {
		r.MaxAge = cmp.Or(r.MaxAge, DefaultMaxAge)
	}
	challenge := ` error="insufficient_user_authentication", error_description="A stronger or more recent sign-in is required"`
	if r.Level != "" {
		challenge += fmt.Sprintf(`, acr_values=%q`, r.Level)
	}
	if r.MaxAge != 0 {
		challenge += fmt.Sprintf(`, max_age="%d"`, r.MaxAge/time.Second)
	}
	return g.Middleware(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		identity, _ := FromContext(request.Context())
		scheme := dpop.SchemeOf(request.Header)
		lacks := func(scope string) bool { return !identity.HasScope(scope) }
		if slices.ContainsFunc(strings.Fields(r.Scope), lacks) && (!r.OrOwnApp || identity.ClientID != OwnApp) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`%s error="insufficient_scope", scope=%q`, scheme, r.Scope))
			refuse(w, http.StatusForbidden, "FORBIDDEN")
			return
		}
		tooWeak := r.Level != "" && r.Level != AAL1 && r.Level != identity.Level
		if tooWeak || r.MaxAge != 0 && g.config.Now().Sub(identity.SignedInAt) > r.MaxAge {
			w.Header().Set("WWW-Authenticate", scheme+challenge)
			refuse(w, http.StatusUnauthorized, "IDENTITY_REAUTHENTICATION_REQUIRED")
			return
		}
		if identity.Probation {
			refuse(w, http.StatusForbidden, "IDENTITY_ON_PROBATION")
			return
		}
		next.ServeHTTP(w, request)
	}))
}
