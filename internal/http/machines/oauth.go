package machines

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
)

const (
	tokenPath         = "/oauth/token"
	clientCredentials = "client_credentials"
)

// oauthError is a refusal in the format of RFC 6749.
type oauthError struct {
	status      int
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (e oauthError) Error() string { return e.Code }

func invalidRequest(why string) error {
	return oauthError{http.StatusBadRequest, "invalid_request", why}
}

// oauth parses the form for a handler, and writes its errors OAuth's way.
func (a *API) oauth(h web.Handler) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := cmp.Or(a.Unfit(), parseForm(r))
		if err == nil {
			err = h(w, r)
		}
		if err == nil {
			return nil
		}
		refusal, isOAuth := errors.AsType[oauthError](err)
		if !isOAuth {
			refusal = oauthErrorFor(err)
			a.NoteRefusal(w, r, err)
		}
		if refusal.status == http.StatusUnauthorized && r.URL.Path == introspectionPath && web.BearerToken(r) != "" {
			refusal.Code, refusal.Description = "invalid_token", "The bearer token is not valid"
			w.Header().Set("WWW-Authenticate", `Bearer realm="identity", error="invalid_token"`)
		} else if refusal.status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", `Basic realm="identity"`)
		}
		return web.WriteJSON(w, refusal.status, "application/json", refusal)
	}
}

func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.BodyTooLarge
	}
	if err != nil {
		return invalidRequest("The body must be an application/x-www-form-urlencoded form")
	}
	return nil
}

func oauthErrorFor(err error) oauthError {
	status, detail := web.Explain(err)
	switch status {
	case http.StatusUnauthorized:
		return oauthError{status, "invalid_client", "The client is unknown, or its credentials are wrong"}
	case http.StatusForbidden:
		return oauthError{status, "insufficient_scope", detail}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return oauthError{status, "temporarily_unavailable", detail}
	case http.StatusInternalServerError:
		return oauthError{status, "server_error", detail}
	default:
		return oauthError{status, "invalid_request", detail}
	}
}

func (a *API) authenticateClient(r *http.Request) (clients.Client, error) {
	name, password, basic := r.BasicAuth()
	if basic {
		// RFC 6749 has both form-encoded first. A malformed one becomes empty, and so wrong.
		name, _ = url.QueryUnescape(name)
		password, _ = url.QueryUnescape(password)
	} else {
		name, password = r.PostForm.Get("client_id"), r.PostForm.Get("client_secret")
	}
	return a.Clients.Authenticate(r.Context(), name, secret.Text(password))
}

func (a *API) issueMachineToken(w http.ResponseWriter, r *http.Request) error {
	client, err := a.authenticateClient(r)
	if err != nil {
		return err
	}
	if grant := r.PostForm.Get("grant_type"); grant == "" {
		return invalidRequest("grant_type is required")
	} else if grant != clientCredentials {
		return oauthError{http.StatusBadRequest, "unsupported_grant_type", "The only grant is " + clientCredentials}
	}
	scopes := clients.ParseScopes(r.PostForm.Get("scope"))
	if slices.ContainsFunc(scopes, func(s clients.Scope) bool { return !clients.Grants(client.Scopes, s) }) {
		return oauthError{http.StatusBadRequest, "invalid_scope", "The client holds only: " + clients.FormatScopes(client.Scopes)}
	}
	if len(scopes) == 0 {
		scopes = client.Scopes
	}
	scope := clients.FormatScopes(slices.Compact(slices.Sorted(slices.Values(scopes))))
	access, err := a.Tokens.IssueMachine(token.Machine{ClientID: client.ID, SecretID: client.SecretID, Scope: scope})
	if err != nil {
		return err
	}
	return web.OK(w, struct {
		AccessToken string `json:"access_token"`
		TokenType   string `json:"token_type"`
		ExpiresIn   int    `json:"expires_in"`
		Scope       string `json:"scope"`
	}{access.Token.Reveal(), "Bearer", web.WholeSeconds(access.ExpiresAt.Sub(access.NotBefore)), scope})
}
