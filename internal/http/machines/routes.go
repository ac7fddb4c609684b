// Package machines serves gateways and other services: the feeds, the check of a token for a proxy, and what anyone may read.
package machines

import (
	"net/http"
	"strconv"

	contract "pin.internal/identity/api"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/ledger/ocsf"
	"pin.internal/identity/internal/projections"
)

// API is what the routes for machines call.
type API struct {
	*web.Server
	Audit      admin.Audit
	ReadModels *projections.ReadModels
	Ledger     *ledger.Ledger
	Keys       *keyring.Keyring
	// Passkeys is nil while they are off.
	Passkeys *passkey.Site
}

type handler func(w http.ResponseWriter, r *http.Request, clientID string) error

// Routes returns the routes for machines.
func (a *API) Routes() []web.Route {
	return []web.Route{
		// This takes any method and any path below it, because Envoy passes on the original request's.
		{Path: "/api/internal/v1/forward-auth", Handler: a.forwardAuth},
		a.route(clients.SessionsRead, "/api/internal/v1/sessions/revoked", longPoll(a.revokedFeed, revokedSIDOf)),
		a.route(clients.SessionsFollow, "/api/internal/v1/sessions/events",
			longPoll(auditedFeed(a, events.ReadSessionFeed, projections.SessionEventOf), sessionEventOf)),
		a.route(clients.LedgerRead, "/api/internal/v1/audit/events",
			longPoll(auditedFeed(a, events.ReadAuditFeed, ocsf.Of), func(e ocsf.Event) ocsf.Event { return e })),
	}
}

// Published returns what anyone may read.
func (a *API) Published() []web.Route {
	return []web.Route{
		a.Always("/.well-known/apple-app-site-association", a.publishAppleApps),
		a.Always("/.well-known/assetlinks.json", a.publishAndroidApps),
		a.Always("/.well-known/ledger-key.pem", a.publishLedgerKey),
		a.Anonymous(http.MethodGet, "/.well-known/ledger/checkpoint", a.publishCheckpoint),
		a.Anonymous(http.MethodGet, "/.well-known/ledger/checkpoint-key", a.publishCheckpointKey),
		a.Anonymous(http.MethodGet, "/.well-known/ledger/consistency", a.proveConsistency),
		a.Anonymous(http.MethodGet, "/openapi.yaml", publishContract),
	}
}

// route runs h for a GET by a client with the scope.
func (a *API) route(scope clients.Scope, path string, h handler) web.Route {
	return web.Route{Method: http.MethodGet, Path: path, Urgent: true, Handler: func(w http.ResponseWriter, r *http.Request) error {
		client, err := a.AuthorizeMachine(r, scope)
		if err != nil {
			return err
		}
		return h(w, r, client.ID)
	}}
}

func (a *API) forwardAuth(w http.ResponseWriter, r *http.Request) error {
	claims, err := a.LiveToken(r.Context(), web.BearerToken(r), clients.Client{})
	if err != nil {
		return err
	}
	w.Header().Set("X-User-Id", claims.Subject)
	w.Header().Set("X-Session-Id", claims.SessionID)
	w.Header().Set("X-Client-Id", claims.ClientID)
	w.Header().Set("X-Scope", claims.Scope) // even if it is empty, so that a proxy replaces the caller's own
	w.Header().Set("X-Probation", strconv.FormatBool(claims.Probation))
	return nil
}

func publishContract(w http.ResponseWriter, _ *http.Request) error {
	return web.Write(w, http.StatusOK, "application/yaml", contract.OpenAPI)
}
