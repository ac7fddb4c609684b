package oauth

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/fault"
)

type credentials struct {
	name     string
	password secret.Text
}

func credentialsOf(r *http.Request) credentials {
	name, password, basic := r.BasicAuth()
	if !basic {
		return credentials{r.PostForm.Get("client_id"), secret.Text(r.PostForm.Get("client_secret"))}
	}
	// RFC 6749 has both form-encoded first, which many clients skip. Neither has a space, so a plus stands for itself.
	// A malformed one becomes empty, and so wrong.
	name, _ = url.PathUnescape(name)
	password, _ = url.PathUnescape(password)
	return credentials{name, secret.Text(password)}
}

const assertionType = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"

func isSigned(r *http.Request) bool { return r.PostForm.Get("client_assertion") != "" }

func (a *API) authenticate(r *http.Request) (clients.Client, error) {
	switch shown, base := credentialsOf(r), strings.TrimSuffix(a.Tokens.Issuer, "/"); {
	case isSigned(r) && (shown.password != "" || r.PostForm.Get("client_assertion_type") != assertionType):
		return clients.Client{}, invalidRequest("A client_assertion needs no secret, and the client_assertion_type " + assertionType)
	case isSigned(r):
		return a.Clients.AuthenticateSigned(r.Context(), clients.Assertion{
			Text: secret.Text(r.PostForm.Get("client_assertion")), Client: shown.name,
			Issuer: a.Tokens.Issuer, Endpoints: []string{base + tokenPath, base + r.URL.Path},
		})
	case shown.password != "":
		return a.Clients.Authenticate(r.Context(), shown.name, shown.password)
	default:
		client, err := a.Clients.Find(r.Context(), shown.name)
		if err == nil && !client.Public {
			return clients.Client{}, fault.Unauthorized
		}
		return client, err
	}
}

// RecentApps holds the callers that were right when they were last checked.
type RecentApps struct {
	checked cache.Cache[caller, checkedApp]
}

// caller is known by its credentials. One that signs has new ones each time, so it is known by its address.
type caller struct {
	credentials
	signsFrom string
}

type checkedApp struct {
	clients.Client
	at time.Time
}

// NewRecentApps returns an empty one.
func NewRecentApps() RecentApps {
	return RecentApps{cache.New[caller, checkedApp](1000, time.Hour)}
}

func (a *API) callerOf(r *http.Request) caller {
	if isSigned(r) {
		return caller{credentialsOf(r), a.Device(r).IPAddress}
	}
	return caller{credentials: credentialsOf(r)}
}

// admitApp spares an app's server the per-address limit, since it speaks for all its users.
func (a *API) admitApp(r *http.Request) error {
	if app, _ := a.Apps.checked.Get(a.callerOf(r)); (app.IsApp() || app.MayAskApproval()) && !app.Public {
		return nil
	}
	return a.Admit(r)
}

// authenticateKnown takes a secret as checked for so long, which spares each refresh a query.
func (a *API) authenticateKnown(r *http.Request, memory time.Duration) (clients.Client, error) {
	who, now := a.callerOf(r), a.Now()
	app, seen := a.Apps.checked.Get(who)
	if app.ID == "" || isSigned(r) || now.Sub(app.at).Abs() >= memory {
		client, err := a.authenticate(r)
		// A wrong assertion may be a neighbour's, and must not cost the app its place.
		if app = (checkedApp{client, now}); err == nil || seen && !isSigned(r) && errors.Is(err, fault.Unauthorized) {
			a.Apps.checked.Set(who, app)
		}
		if err != nil {
			return clients.Client{}, err
		}
	}
	return app.Client, nil
}

func requireApp(client clients.Client) error {
	if client.IsApp() {
		return nil
	}
	return refuse("unauthorized_client", "The client has no redirect URI, so it signs nobody in")
}

func (a *API) appAndKey(r *http.Request, memory time.Duration) (clients.Client, accesstoken.Thumbprint, error) {
	app, key, err := a.clientAndKey(r, memory)
	return app, key, cmp.Or(err, requireApp(app))
}

// clientAndKey checks the DPoP proof first. A client that is asked for a nonce may send the same assertion again.
func (a *API) clientAndKey(r *http.Request, memory time.Duration) (app clients.Client, key accesstoken.Thumbprint, err error) {
	if err = a.admitApp(r); err == nil {
		key, err = a.ProvedKey(r, a.Here(r))
	}
	if err == nil {
		app, err = a.authenticateKnown(r, memory)
	}
	return app, key, err
}
