// Package http is the way into the service. It joins the routes of the audiences into one handler:
//
//   - public: anyone may sign in, refresh and sign out
//   - account: a signed-in user manages their own account
//   - hosted: the same two, as pages for a browser
//   - oauth: apps and machines get and check tokens in the standard way
//   - admin: the admin system and staff act on any account
//   - console: the page on which staff do that
//   - machines: gateways and other services follow the feeds
//   - signals: receivers of Shared Signals manage and poll their streams
//
// Each audience lists its routes in routes.go, through a function that authenticates the caller.
package http

import (
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/http/account"
	"pin.internal/identity/internal/http/admin"
	"pin.internal/identity/internal/http/console"
	"pin.internal/identity/internal/http/hosted"
	"pin.internal/identity/internal/http/machines"
	"pin.internal/identity/internal/http/oauth"
	"pin.internal/identity/internal/http/public"
	"pin.internal/identity/internal/http/signals"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
)

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// API makes the handlers of the listeners.
type API struct {
	Server   *web.Server
	Origins  Origins
	Public   public.API
	Account  account.API
	Admin    admin.API
	Machines machines.API
	OAuth    oauth.API
	Hosted   hosted.API
	Console  console.API
	Signals  signals.API
}

// Whole serves every audience.
func (a API) Whole() http.Handler { return a.serve(a.Routes()) }

// Routes returns those of every audience.
func (a API) Routes() []web.Route {
	return slices.Concat(a.Public.Routes(), a.OAuth.Routes(true), a.Account.Routes(), a.Machines.Routes(), a.Admin.Routes(),
		a.Machines.Published(), a.OAuth.Published(true), a.Hosted.Routes(), a.Console.Routes(a.Server.PathPrefix), a.Signals.Routes())
}

// Apart keeps the routes for admins and machines from the public. Both serve the keys, the signals and apps' tokens.
func (a API) Apart() (open, private http.Handler) {
	published := slices.Concat(a.Machines.Published(), a.OAuth.Published(false), a.Signals.Routes())
	return a.serve(a.Public.Routes(), a.OAuth.Routes(false), a.Account.Routes(), published, a.Hosted.Routes()),
		a.serve(a.Machines.Routes(), a.OAuth.Routes(true), a.Admin.Routes(), published, a.Console.Routes(""))
}

func (a API) serve(routes ...[]web.Route) http.Handler {
	s, origins := a.Server, a.Origins
	router := mux.NewRouter().SkipClean(true)
	for _, route := range slices.Concat(routes...) {
		if !route.WhileUnfit {
			route.Handler = a.whileFit(route.Handler)
		}
		if isForApps(route.Path) {
			route.Handler = origins.guard(route.Handler)
		}
		handler := s.Serve(strings.TrimSpace(route.Method+" "+route.Path), route.Handler)
		if !route.Urgent {
			handler = a.inTurn(handler)
		}
		switch route.Method {
		case "":
			router.Handle(route.Path, handler)
			router.PathPrefix(route.Path + "/").Handler(handler)
		case http.MethodGet:
			router.Handle(route.Path, handler).Methods(http.MethodGet, http.MethodHead)
		default:
			router.Handle(route.Path, handler).Methods(route.Method)
		}
	}
	unmatched := func(h web.Handler) http.Handler { return a.inTurn(s.Serve("unmatched", h)) }
	router.NotFoundHandler = unmatched(func(http.ResponseWriter, *http.Request) error { return fault.NotFound })
	router.MethodNotAllowedHandler = unmatched(func(w http.ResponseWriter, r *http.Request) error {
		allowMethods(w, r, router)
		return fault.MethodNotAllowed
	})
	return origins.withCORS(router)
}

func (a API) inTurn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.Server.Entrance.Pass()
		next.ServeHTTP(w, r)
	})
}

func (a API) whileFit(next web.Handler) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := a.Server.Unfit(); err != nil {
			return err
		}
		return next(w, r)
	}
}

func allowMethods(w http.ResponseWriter, r *http.Request, router *mux.Router) {
	probe := *r
	for _, probe.Method = range methods {
		if match := new(mux.RouteMatch); router.Match(&probe, match) && match.MatchErr == nil {
			w.Header().Add("Allow", probe.Method)
		}
	}
}
