// Package web holds what the routes of every audience share: reading a request,
// writing an answer, authenticating a machine, and the one mapping of errors to HTTP.
package web

import (
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"go.opentelemetry.io/otel/trace"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/words"
)

// AllKeysPath has the keys of every kind of token.
const AllKeysPath = "/oauth/keys"

// Server is what every route works with.
type Server struct {
	// Owners tells whether a token's device is still signed in.
	Owners  account.Owners
	Tokens  *token.Authority
	Clients clients.Register
	DPoP    *dpop.Checker
	Copies  commands.Copies
	Metrics *telemetry.Metrics
	Tracer  trace.Tracer
	Log     *slog.Logger
	Now     func() time.Time
	// Unfit returns why the replica must not serve, or nil.
	Unfit func() error

	// Addresses are the base URLs at which people's apps may call the service.
	Addresses []string
	// PathPrefix is what a proxy takes off the front of each path, as the issuer's URL shows. It may be empty.
	PathPrefix string
	// Country is that of a number without a country code.
	Country phone.Country
	Atlas   geo.Atlas
	Words   *words.Catalogue

	PerUser *throttle.Limiter[id.User]
	// PerAddress counts each path apart.
	PerAddress     *throttle.Networks[string]
	TrustedProxies []netip.Prefix
	Entrance       Turnstile
}

// Handler writes a success, or returns an error for the server to write as a problem.
type Handler func(http.ResponseWriter, *http.Request) error

// Route is one operation of the API.
type Route struct {
	// Method is empty for a route that takes every method, on Path and every path below it.
	Method  string
	Path    string
	Handler Handler
	// Urgent lets a request overtake those that wait for a core. It is for the way from an admin to the gateways.
	Urgent bool
	// WhileUnfit lets the handler run on a replica that must not serve. It only publishes keys, or refuses in a format of its own.
	WhileUnfit bool
	// IsPage says that it is one of the hosted pages, or a form of one.
	IsPage bool
}
