package oauth

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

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

func (a *API) authenticate(ctx context.Context, shown credentials) (clients.Client, error) {
	if shown.password != "" {
		return a.Clients.Authenticate(ctx, shown.name, shown.password)
	}
	client, err := a.Clients.Find(ctx, shown.name)
	if err == nil && !client.Public {
		return clients.Client{}, fault.Unauthorized
	}
	return client, err
}

// RecentApps holds the credentials that were right when they were last checked.
type RecentApps struct {
	checked cache.Cache[credentials, checkedApp]
}

type checkedApp struct {
	clients.Client
	at time.Time
}

// NewRecentApps returns an empty one.
func NewRecentApps() RecentApps {
	return RecentApps{cache.New[credentials, checkedApp](1000, time.Hour)}
}

// authenticateApp spares an app's server the per-address limit, since it speaks for all its users.
// It takes credentials as checked for so long, which spares each refresh a query.
func (a *API) authenticateApp(r *http.Request, memory time.Duration) (clients.Client, error) {
	shown, now := credentialsOf(r), a.Now()
	app, seen := a.Apps.checked.Get(shown)
	if app.ID == "" || app.Public {
		if err := a.Admit(r); err != nil {
			return clients.Client{}, err
		}
	}
	if app.ID == "" || now.Sub(app.at).Abs() >= memory {
		client, err := a.authenticate(r.Context(), shown)
		if app = (checkedApp{client, now}); err == nil || seen && errors.Is(err, fault.Unauthorized) {
			a.Apps.checked.Set(shown, app)
		}
		if err != nil {
			return clients.Client{}, err
		}
	}
	if !app.IsApp() {
		return clients.Client{}, refuse("unauthorized_client", "The client has no redirect URI, so it signs nobody in")
	}
	return app.Client, nil
}
