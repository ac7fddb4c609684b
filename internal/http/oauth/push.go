package oauth

import (
	"cmp"
	"maps"
	"net/http"

	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
)

// maxPushed bounds what anyone can have stored in a public app's name.
const maxPushed = 16 << 10

type pushedBody struct {
	RequestURI string `json:"request_uri"`
	ExpiresIn  int    `json:"expires_in"`
}

// push is RFC 9126. What an app has pushed, the person cannot edit in the browser.
func (a *API) push(w http.ResponseWriter, r *http.Request) error {
	app, key, err := a.appAndKey(r, 0)
	if err != nil {
		return err
	}
	q := maps.Clone(r.PostForm)
	q.Del("client_secret")
	q.Del("client_assertion")
	switch code, why := a.AuthorizationFault(q, app); {
	case len(q.Encode()) > maxPushed:
		return fault.BodyTooLarge
	case cmp.Or(q.Get("client_id"), app.ID) != app.ID:
		return invalidRequest("client_id names another client than the credentials do")
	case q.Get("request_uri") != "":
		return invalidRequest("A pushed request has no request_uri")
	case !app.Redirects(q.Get("redirect_uri")):
		return invalidRequest("redirect_uri must be one that the app is registered with")
	case code != "":
		return refuse(code, why)
	case key != "" && cmp.Or(q.Get("dpop_jkt"), string(key)) != string(key):
		return invalidRequest("dpop_jkt names another key than the DPoP header does")
	}
	q.Set("client_id", app.ID)
	q.Set("dpop_jkt", cmp.Or(string(key), q.Get("dpop_jkt")))
	uri, err := a.Sessions.Push(r.Context(), app, q)
	if err != nil {
		return err
	}
	return web.WriteJSON(w, http.StatusCreated, "application/json", pushedBody{uri, web.WholeSeconds(signin.PushedLife)})
}
