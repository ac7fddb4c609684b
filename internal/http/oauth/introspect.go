package oauth

import (
	"errors"
	"net/http"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
)

type introspectionBody struct {
	Active    bool   `json:"active"`
	TokenType string `json:"token_type,omitempty"`
	*accesstoken.Claims
}

// introspect is RFC 7662, for users' access tokens. Any other token is inactive,
// and so is one that is neither for the gateways nor for the client that asks.
func (a *API) introspect(w http.ResponseWriter, r *http.Request) error {
	client, err := a.authorizeIntrospector(r)
	if err != nil {
		return err
	}
	token := secret.Text(r.PostForm.Get("token"))
	if token == "" {
		return invalidRequest("token is required")
	}
	t, err := a.ReadToken(r.Context(), token)
	if err == nil {
		err = a.CheckLive(r.Context(), t, client)
	}
	if errors.Is(err, fault.Unauthorized) {
		return web.OK(w, introspectionBody{})
	}
	if err != nil {
		return err
	}
	return web.OK(w, introspectionBody{true, tokenType(t.Key != ""), t.Claims})
}

// authorizeIntrospector takes a machine token or the client's own credentials.
func (a *API) authorizeIntrospector(r *http.Request) (clients.Client, error) {
	if web.AccessToken(r) != "" {
		return a.AuthorizeMachine(r, clients.SessionsRead)
	}
	client, err := a.authenticate(r)
	if err == nil && !clients.Grants(client.Scopes, clients.SessionsRead) {
		return client, fault.Forbidden
	}
	return client, err
}
