// Package account serves /api/investors/me, where a signed-in user manages their own account.
package account

import (
	"net/http"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
)

type api struct{ *web.Server }

type handler func(http.ResponseWriter, *http.Request, token.Bearer) error

// Routes returns the account routes.
func Routes(s *web.Server) []web.Route {
	a := &api{s}
	return []web.Route{
		a.evenIfRevoked(http.MethodGet, "", a.getProfile), // as the specification says
		a.route(http.MethodPatch, "", a.updateProfile),
		a.route(http.MethodPut, "/pin-code", a.setPinCode),
		a.route(http.MethodPut, "/password", a.setPassword),
		a.route(http.MethodPut, "/two-factor", a.setTwoFactor),
		a.route(http.MethodGet, "/sessions", a.listDevices),
		a.route(http.MethodDelete, "/sessions/{sessionId}", a.endDevice),
	}
}

// route runs h only for a valid access token whose device is still signed in.
func (a *api) route(method, path string, h handler) web.Route {
	return a.evenIfRevoked(method, path, func(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
		if err := a.Commands.Authorize(r.Context(), bearer); err != nil {
			return err
		}
		return h(w, r, bearer)
	})
}

// evenIfRevoked checks only the token's signature and claims.
func (a *api) evenIfRevoked(method, path string, h handler) web.Route {
	return web.Route{Method: method, Path: "/api/investors/me" + path, Handler: func(w http.ResponseWriter, r *http.Request) error {
		bearer, _, err := a.Tokens.VerifyUser(r.Context(), web.BearerToken(r))
		if err != nil {
			return err
		}
		return h(w, r, bearer)
	}}
}
