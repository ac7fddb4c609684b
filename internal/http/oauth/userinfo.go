package oauth

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
)

type userinfoBody struct {
	Subject id.User `json:"sub"`
	token.Profile
	Ext json.RawMessage `json:"ext,omitempty"`
}

func (a *API) userinfo(w http.ResponseWriter, r *http.Request) error {
	t, err := a.HeldToken(r, cmp.Or(web.AccessToken(r), secret.Text(r.PostForm.Get("access_token"))), a.DPoP, a.Here(r))
	if err != nil {
		return err
	}
	p, err := a.Owners.Profile(r.Context(), t.Bearer)
	if err != nil {
		return err
	}
	if err := web.RequireScope(t.Claims.Scope, oidc.ScopeOpenID); err != nil {
		return err
	}
	return web.OK(w, userinfoBody{p.ID, token.ProfileOf(p, t.Claims.Scope), json.RawMessage(p.Claims)})
}
