package acceptance

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	. "pin.internal/identity/test/apitest"
)

// route is a method and a path, as the service declares them.
type route string

// at returns the method and the path, in which it names her account, her passkey and a session.
func (h *heist) at(r route, sessionID string) (method, path string) {
	method, path, _ = strings.Cut(string(r), " ")
	path = strings.NewReplacer("{userId}", h.owner.phone.UserID, "{sessionId}", sessionID, "{passkeyId}", h.owner.passkeyID()).Replace(path)
	return method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, uuid.NewString())
}

func routesOf[Move any](moves map[route]Move) []route { return slices.Sorted(maps.Keys(moves)) }

// machineRoutes are those that neither a user's token nor a staff session opens.
var machineRoutes = []route{
	"GET /api/internal/v1/sessions/revoked", "GET /api/internal/v1/sessions/events", "GET /api/internal/v1/audit/events",
	"GET /ssf/stream", "POST /ssf/stream", "PATCH /ssf/stream", "PUT /ssf/stream", "DELETE /ssf/stream", "GET /ssf/status",
	"POST /ssf/status", "POST /ssf/verify", "POST /ssf/poll/{streamId}", "POST /oauth/introspect",
	"POST /api/internal/v1/approvals/{id}/spend",
}

// harmless lists the routes that are no move, by the reason.
var harmless = map[string][]route{
	"It gives everyone the same": {
		"GET /.well-known/apple-app-site-association", "GET /.well-known/assetlinks.json", "GET /.well-known/ledger-key.pem",
		"GET /.well-known/ledger/checkpoint", "GET /.well-known/ledger/checkpoint-key", "GET /.well-known/ledger/consistency",
		"GET /.well-known/jwks.json", "GET /.well-known/oauth-authorization-server", "GET /.well-known/openid-configuration",
		"GET /.well-known/ssf-configuration", "GET /oauth/keys", "GET /openapi.yaml",
		"GET /pages/pages.css", "GET /pages/pages.js", "GET /pages/logo",
		"GET /console", "GET /console/{view:[a-z-]*}", "GET /console/{view}/{id}", "GET /console/api/ways",
		"GET /console/assets/console.js", "GET /console/assets/style.css", "GET /console/assets/icon.svg",
	},
	"It reads no token or cookie, and stores nothing": {
		"POST /api/investors/auth/passkey/options", "POST /console/api/sign-in", "POST /console/api/agents",
	},
	"It only sends the browser to the page that was meant, or says that there is none": {
		" /account", " /approve", " /confirm", " /confirm-email", " /not-me", " /oauth/logout/confirm", " /sign-in",
	},
	"It only keeps what anyone could put into a browser's query": {"POST /oauth/par"},
	"It only shows what its own sealed address holds":            {"GET /not-me/done"},
	"It only writes the browser's own cookies":                   {"POST /account/secure", "POST /account/recovery-codes"},
	"It only sends the browser to the same path by GET":          {"POST /oauth/authorize", "POST /oauth/logout"},
	"It stands in for a phone, and only under dev":               {"GET /dev/sms"},
	"It only confirms the address that a trusted device has set": {"GET /confirm-email/{code}", "POST /confirm-email/{code}"},
}

func TestEveryRouteIsOneOfTheIntrudersMovesOrIsHarmless(t *testing.T) {
	t.Parallel()
	listed := slices.Concat(routesOf(apiMoves()), routesOf(pageMoves()), routesOf(staffMoves), machineRoutes,
		slices.Concat(slices.Collect(maps.Values(harmless))...),
		[]route{"POST /console/api/enter"}, // each of the agent's moves begins there
	)
	var served []route
	for _, r := range newWorld(t).app.Routes() {
		served = append(served, route(r.Method+" "+r.Path))
	}
	Equal(t, "the routes that the intruder's model knows", slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(served)))
}

func (h *heist) intruderTriesOthersRoutes() {
	if d := h.hisTokens(); d != nil {
		method, path := h.at(pick(h, slices.Concat(machineRoutes, routesOf(staffMoves))...), d.SessionID)
		answer := h.as(d).Do(method, path, "", Bearer(d.Access), Header{Name: "X-Admin-User-Id", Value: h.w.AdminID})
		h.tell("he tries", method, path, answer.Outcome())
		h.must(answer.Status == 401 || answer.Status == 403, "a user's token opens no route of staff or machines", answer)
	}
}
