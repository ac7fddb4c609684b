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

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/http/account"
	"pin.internal/identity/internal/http/admin"
	"pin.internal/identity/internal/http/machines"
	"pin.internal/identity/internal/http/public"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/sms"
)

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// Handler returns the API. Only `identity dev` has a devInbox, which adds /dev/sms and lets the cookie travel without TLS.
func Handler(s *web.Server, origins Origins, devInbox *sms.Inbox) http.Handler {
	router := mux.NewRouter().SkipClean(true)
	entrance := newTurnstile()
	for _, route := range slices.Concat(public.Routes(s, devInbox), machines.Routes(s), account.Routes(s), admin.Routes(s)) {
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

func allowMethods(w http.ResponseWriter, r *http.Request, router *mux.Router) {
	probe := *r
	for _, probe.Method = range methods {
		if match := new(mux.RouteMatch); router.Match(&probe, match) && match.MatchErr == nil {
			w.Header().Add("Allow", probe.Method)
		}
	}
}
