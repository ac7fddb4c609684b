package httpapi

import (
	"net/http"
	"strings"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/fault"
)

func bearerToken(r *http.Request) secret.Text {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return secret.Text(strings.TrimSpace(credentials))
}

// asUser needs a user's valid token. Whether its session lives is for the command to say.
func (a *API) asUser(h func(http.ResponseWriter, *http.Request, token.Bearer) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		bearer, _, err := a.Tokens.VerifyUser(r.Context(), bearerToken(r))
		if err != nil {
			return err
		}
		return h(w, r, bearer)
	}
}

type adminHandler func(http.ResponseWriter, *http.Request, commands.Admin) error

// asAdmin needs a client with the scope, acting for a named person.
func (a *API) asAdmin(scope clients.Scope, h adminHandler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		clientID, err := a.authorizeMachine(r, scope)
		if err != nil {
			return err
		}
		admin, f := commands.Admin{ClientID: clientID}, findings{}
		f.requiredGUID("X-Admin-User-Id", r.Header.Get("X-Admin-User-Id"), &admin.ID)
		if err := f.err(); err != nil {
			return err
		}
		return h(w, r, admin)
	}
}

func (a *API) authorizeMachine(r *http.Request, scope clients.Scope) (clientID string, err error) {
	machine, err := a.Tokens.VerifyMachine(r.Context(), bearerToken(r))
	if err != nil {
		if _, _, notAUser := a.Tokens.VerifyUser(r.Context(), bearerToken(r)); notAUser == nil {
			return "", fault.Forbidden
		}
		return "", err
	}
	if err := a.Clients.StillHolds(r.Context(), machine.ClientID, machine.SecretID); err != nil {
		return "", err
	}
	if !clients.Grants(clients.ParseScopes(machine.Scope), scope) {
		return "", fault.Forbidden
	}
	return machine.ClientID, nil
}
