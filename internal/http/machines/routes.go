// Package machines serves gateways and other services: the feeds, the check of a token for a proxy, the spending of an approval,
// and what anyone may read.
package machines

import (
	"net/http"

	contract "pin.internal/identity/api"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/ledger/ocsf"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// API is what the routes for machines call.
type API struct {
	*web.Server
	Audit      admin.Audit
	ReadModels *projections.ReadModels
	Ledger     *ledger.Ledger
	Keys       *keyring.Keyring
	Approvals  approvals.Approvals
	// Proxied checks DPoP proofs for proxies. It has a memory of its own, since a proxy may then pass the request on to this service.
	Proxied *dpop.Checker
	// Passkeys is nil while they are off.
	Passkeys *passkey.Site
}

// Routes returns the routes for machines.
func (a *API) Routes() []web.Route {
	return []web.Route{
		// This takes any method and any path below it, because Envoy passes on the original request's.
		{Path: forwardAuthPath, Handler: a.forwardAuth},
		longPoll(a, followRevokedSessionsRoute, a.revokedFeed),
		longPoll(a, followSessionEventsRoute, auditedFeed(a, events.ReadSessionFeed, projections.SessionEventOf)),
		longPoll(a, followAuditEventsRoute, auditedFeed(a, events.ReadAuditFeed, ocsf.Of)),
		web.Handle(a.Server, web.Refined(spendApprovalRoute, spendingOf), a.withScopeOf(spendApprovalRoute.Route), a.spendApproval),
	}
}

func (a *API) withScopeOf(route wire.Route) web.Guard {
	return func(c *web.Call, serve func() error) (err error) {
		if c.Client, err = a.AuthorizeMachine(c.R, clients.Scope(route.Scope)); err != nil {
			return err
		}
		return serve()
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

func publishContract(w http.ResponseWriter, _ *http.Request) error {
	return web.Write(w, http.StatusOK, "application/yaml", contract.OpenAPI)
}
