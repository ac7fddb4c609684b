// Package httpapi is the HTTP face of the service: routes, decoding,
// authentication and the one mapping of errors.
package httpapi

import (
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/gorilla/mux"
	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/sms"
	"pin.internal/identity/internal/telemetry"
	"pin.internal/identity/internal/throttle"
)

// API holds what the routes work with.
type API struct {
	Commands   *commands.Service
	ReadModels *projections.ReadModels
	Ledger     *ledger.Ledger
	Tokens     *token.Authority
	Keys       *keyring.Keyring
	Clients    clients.Register
	Metrics    *telemetry.Metrics
	Tracer     trace.Tracer
	Log        *slog.Logger
	Now        func() time.Time

	PerAddress     *throttle.Limiter[Visitor]
	TrustedProxies []netip.Prefix
	CORSOrigins    []string
	// DevInbox is set under `identity dev` only. It adds /dev/sms, and lets the cookie travel without TLS.
	DevInbox *sms.Inbox
}

const get, post, put, patch, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete

var methods = []string{get, post, put, patch, del}

// Handler returns the public listener's handler.
func (a *API) Handler() http.Handler {
	router := mux.NewRouter().SkipClean(true)
	route := func(method, path string, h handler) { router.Handle(path, a.serve(method+" "+path, h)).Methods(method) }

	route(post, "/api/v1/auth/refresh", a.limited(a.refresh))
	route(post, "/api/v1/auth/sign-out", a.signOut)
	route(post, "/api/investors/auth/request-sign-in", a.limited(a.requestSignIn))
	route(post, "/api/investors/auth/confirm-sign-in", a.limited(a.confirmSignIn))
	route(post, "/api/investors/auth/verify-sign-in-password", a.limited(a.verifyPassword))

	const forwardAuth = "/api/internal/v1/forward-auth"
	router.Handle(forwardAuth, a.serve(forwardAuth, a.forwardAuth))
	router.PathPrefix(forwardAuth + "/").Handler(a.serve(forwardAuth, a.forwardAuth)) // Envoy appends the original path
	route(get, "/api/internal/v1/sessions/revoked", longPoll(a, a.ReadModels.RevokedFeed, revokedSIDOf))
	route(get, "/api/internal/v1/sessions/events", longPoll(a, a.ReadModels.SessionFeed, sessionEventOf))

	route(get, "/api/investors/me", a.asUser(a.getProfile))
	route(patch, "/api/investors/me", a.asUser(a.updateProfile))
	route(put, "/api/investors/me/pin-code", a.asUser(a.setPinCode))
	route(put, "/api/investors/me/password", a.asUser(a.setPassword))
	route(put, "/api/investors/me/two-factor", a.asUser(a.setTwoFactor))
	route(get, "/api/investors/me/sessions", a.asUser(a.listDevices))
	route(del, "/api/investors/me/sessions/{sessionId}", a.asUser(a.endDevice))

	route(post, "/api/admin/v1/users/{userId}/sessions/revoke", a.asAdmin(clients.Admin, a.revokeSessions))
	route(get, "/api/admin/v1/users/{userId}/sessions", a.asAdmin(clients.Admin, a.listSessions))
	route(post, "/api/admin/v1/users", a.asAdmin(clients.Admin, a.inviteUser))
	route(post, "/api/admin/v1/users/search", a.asAdmin(clients.LedgerRead, a.searchUsers))
	route(get, "/api/admin/v1/users/{userId}", a.asAdmin(clients.LedgerRead, a.readUser))
	route(del, "/api/admin/v1/users/{userId}", a.asAdmin(clients.Admin, a.deleteUser))
	route(post, "/api/admin/v1/users/{userId}/block", a.asAdmin(clients.Admin, changeAccount(a.Commands.Block)))
	route(post, "/api/admin/v1/users/{userId}/unblock", a.asAdmin(clients.Admin, changeAccount(a.Commands.Unblock)))
	route(post, "/api/admin/v1/users/{userId}/security/reset", a.asAdmin(clients.Admin, changeAccount(a.Commands.ResetSecurity)))

	route(get, "/api/admin/v1/ledger/revocations", a.asAdmin(clients.LedgerRead, a.listRevocations))
	route(get, "/api/admin/v1/ledger/revocations/counts", a.asAdmin(clients.LedgerRead, a.countRevocations))
	route(get, "/api/admin/v1/ledger/admin-actions", a.asAdmin(clients.LedgerRead, a.listAdminActions))
	route(get, "/api/admin/v1/ledger/users/{userId}/timeline", a.asAdmin(clients.LedgerRead, a.readTimeline))
	route(get, "/api/admin/v1/ledger/users/{userId}/state", a.asAdmin(clients.LedgerRead, a.readState))
	route(get, "/api/admin/v1/ledger/verify", a.asAdmin(clients.LedgerRead, a.verifyLedger))
	route(post, "/api/admin/v1/ledger/verify-tips", a.asAdmin(clients.LedgerRead, a.checkTips))
	route(get, "/api/admin/v1/ledger/export", a.asAdmin(clients.LedgerRead, a.exportLedger))
	route(get, "/.well-known/ledger-key.pem", a.limited(a.publishLedgerKey))
	route(get, "/openapi.yaml", a.limited(publishContract))

	route(post, tokenPath, a.oauth(a.limited(a.issueMachineToken)))
	route(post, introspectionPath, a.oauth(a.introspect))
	route(get, jwksPath, a.limited(a.publishKeys))
	route(get, "/.well-known/oauth-authorization-server", a.limited(a.describeServer))

	if a.DevInbox != nil {
		route(get, "/dev/sms", a.latestSMS)
	}
	router.NotFoundHandler = a.serve("unmatched", func(http.ResponseWriter, *http.Request) error { return fault.NotFound })
	router.MethodNotAllowedHandler = a.serve("unmatched", func(w http.ResponseWriter, r *http.Request) error {
		allowMethods(w, r, router)
		return fault.MethodNotAllowed
	})
	return a.withCORS(router)
}

func allowMethods(w http.ResponseWriter, r *http.Request, router *mux.Router) {
	probe := *r
	for _, probe.Method = range methods {
		if match := new(mux.RouteMatch); router.Match(&probe, match) && match.MatchErr == nil {
			w.Header().Add("Allow", probe.Method)
		}
	}
}
