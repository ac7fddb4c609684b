// Package account serves /api/investors/me, where a signed-in user manages their own account.
package account

import (
	"context"
	"net/http"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
)

// API is what the account routes call.
type API struct {
	*web.Server
	Devices  account.Devices
	Factors  account.Factors
	Passkeys account.Passkeys
	Moves    account.Moves
	Ledger   *ledger.Ledger
}

type handler func(http.ResponseWriter, *http.Request, token.Bearer) error

// Routes returns the account routes.
func (a *API) Routes() []web.Route {
	return []web.Route{
		a.evenIfRevoked(http.MethodGet, "", a.getProfile),                             // its one read refuses a revoked token
		a.evenIfRevoked(http.MethodGet, "/export", after(a.AuthorizeWrite, a.Export)), // it is costly, so it counts as a write
		a.route(http.MethodPatch, "", a.updateProfile),
		a.route(http.MethodDelete, "", a.closeAccount),
		a.route(http.MethodPost, "/phone/request", a.requestMove),
		a.route(http.MethodPost, "/phone/confirm", a.confirmMove),
		a.route(http.MethodDelete, "/email", a.removeEmail),
		a.route(http.MethodPost, "/email/confirmation", a.askToConfirmEmail),
		a.route(http.MethodPut, "/pin-code", a.setPinCode),
		a.route(http.MethodPut, "/password", a.setPassword),
		a.route(http.MethodPut, "/two-factor", a.setTwoFactor),
		a.route(http.MethodPost, "/totp", a.offerTOTP),
		a.route(http.MethodPost, "/totp/confirm", a.confirmTOTP),
		a.route(http.MethodPut, "/strong-sign-in", a.setStrongSignIn),
		a.route(http.MethodPost, "/passkeys/options", a.passkeyOptions),
		a.route(http.MethodPost, "/passkeys", a.addPasskey),
		a.route(http.MethodGet, "/passkeys", a.listPasskeys),
		a.route(http.MethodPatch, "/passkeys/{passkeyId}", a.renamePasskey),
		a.route(http.MethodDelete, "/passkeys/{passkeyId}", a.removePasskey),
		a.route(http.MethodGet, "/sessions", a.listDevices),
		a.endingSessions(http.MethodDelete, "/sessions/{sessionId}", a.endDevice),
		a.endingSessions(http.MethodPost, "/sessions/{sessionId}/disown", a.disownDevice),
		a.route(http.MethodPost, "/sessions/{sessionId}/trust", a.trustDevice),
	}
}

// route runs h only for a valid access token whose device is still signed in. Any method but GET counts against the user's write limit.
func (a *API) route(method, path string, h handler) web.Route {
	if method == http.MethodGet {
		return a.evenIfRevoked(method, path, after(a.Owners.Authorize, h))
	}
	return a.evenIfRevoked(method, path, after(a.AuthorizeWrite, h))
}

// endingSessions is route for one that throws a device out. It has no write limit, and goes before the user's other requests.
func (a *API) endingSessions(method, path string, h handler) web.Route {
	return a.evenIfRevoked(method, path, after(a.Owners.AuthorizeEnding, h))
}

func after(authorize func(context.Context, token.Bearer) error, h handler) handler {
	return func(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
		if err := authorize(r.Context(), bearer); err != nil {
			return err
		}
		return h(w, r, bearer)
	}
}

// evenIfRevoked checks only the token's signature, and that it was given for the account.
func (a *API) evenIfRevoked(method, path string, h handler) web.Route {
	return web.Route{Method: method, Path: "/api/investors/me" + path, Handler: func(w http.ResponseWriter, r *http.Request) error {
		bearer, _, err := a.AuthorizeAccount(w, r)
		if err != nil {
			return err
		}
		return a.Owners.NoteRefusal(r.Context(), bearer, h(w, r, bearer))
	}}
}
