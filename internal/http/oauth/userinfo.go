package oauth

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
)

// userinfoBody is not the library's, which leaves out an email_verified that is false. Many clients take that for true.
type userinfoBody struct {
	Subject       id.User         `json:"sub"`
	Name          string          `json:"name,omitempty"`
	GivenName     string          `json:"given_name,omitempty"`
	Phone         string          `json:"phone_number,omitempty"`
	PhoneVerified *bool           `json:"phone_number_verified,omitempty"`
	Email         string          `json:"email,omitempty"`
	EmailVerified *bool           `json:"email_verified,omitempty"`
	Ext           json.RawMessage `json:"ext,omitempty"`
}

func (a *API) userinfo(w http.ResponseWriter, r *http.Request) error {
	bearer, claims, err := a.UserToken(r.Context(), cmp.Or(web.BearerToken(r), secret.Text(r.PostForm.Get("access_token"))))
	if err != nil {
		return err
	}
	p, err := a.Owners.Profile(r.Context(), bearer)
	if err != nil {
		return err
	}
	if err := web.RequireScope(w, claims.Scope, oidc.ScopeOpenID); err != nil {
		return err
	}
	body := userinfoBody{Subject: p.ID, Ext: json.RawMessage(p.Claims)}
	if clients.HasScope(claims.Scope, oidc.ScopeProfile) {
		body.Name, body.GivenName = p.Public.FirstName, p.Public.FirstName
	}
	if clients.HasScope(claims.Scope, oidc.ScopePhone) {
		body.Phone, body.PhoneVerified = p.Phone.E164(), new(!p.PhoneConfirmedAt.IsZero())
	}
	// On probation the email is masked, and an app would store the mask as the address.
	if clients.HasScope(claims.Scope, oidc.ScopeEmail) && p.Email != "" && p.Probation == nil {
		body.Email, body.EmailVerified = p.Email, &p.EmailConfirmed
	}
	return web.OK(w, body)
}
