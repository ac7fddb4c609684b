// Package http is the way into the service. It joins the routes of the four audiences into one handler:
//
//   - public: anyone may sign in, refresh and sign out
//   - account: a signed-in user manages their own account
//   - admin: the admin system and investigators act on any account
//   - machines: gateways and other services check tokens and follow the feeds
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
	"pin.internal/identity/internal/http/machines"
	"pin.internal/identity/internal/http/public"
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
}

// Whole serves every audience.
func (a API) Whole() http.Handler {
	return a.serve(a.Public.Routes(), a.Account.Routes(), a.Machines.Routes(), a.Admin.Routes(), a.Machines.Published(true))
}

// Apart keeps the routes that take a client's credentials from the public. Both serve the keys.
func (a API) Apart() (open, private http.Handler) {
	published := a.Machines.Published(false)
	return a.serve(a.Public.Routes(), a.Account.Routes(), published), a.serve(a.Machines.Routes(), a.Admin.Routes(), published)
}

func (a API) serve(routes ...[]web.Route) http.Handler {
	s, origins := a.Server, a.Origins
	router := mux.NewRouter().SkipClean(true)
	entrance := newTurnstile()
	for _, route := range slices.Concat(routes...) {
		if !route.WhileUnfit {
			route.Handler = a.whileFit(route.Handler)
		}
		if isForApps(route.Path) {
			route.Handler = origins.guard(route.Handler)
		}
		handler := s.Serve(strings.TrimSpace(route.Method+" "+route.Path), route.Handler)
		if !route.Urgent {
			handler = entrance.before(handler)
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
	unmatched := func(h web.Handler) http.Handler { return entrance.before(s.Serve("unmatched", h)) }
	router.NotFoundHandler = unmatched(func(http.ResponseWriter, *http.Request) error { return fault.NotFound })
	router.MethodNotAllowedHandler = unmatched(func(w http.ResponseWriter, r *http.Request) error {
		allowMethods(w, r, router)
		return fault.MethodNotAllowed
	})
	return origins.withCORS(router)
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
