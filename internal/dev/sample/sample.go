// Package sample is the sample app of `identity dev`, with a pretend portfolio. It is an ordinary app: it signs people in through
// OpenID Connect with a stock library, and checks each request with the gateway.
package sample

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"html/template"

	"github.com/zitadel/oidc/v3/pkg/client/rp"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"golang.org/x/oauth2"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/http/apiclient"
)

//go:embed assets
var assets embed.FS

var pageTemplate = template.Must(template.New("index.html").Funcs(template.FuncMap{"dollars": dollars}).ParseFS(assets,
	"assets/index.html"))

// ClientID is the name that the app is registered under.
const ClientID = "sample-app"

const policy = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"

// App is the sample on its own loopback port.
type App struct {
	net.Listener
}

// Listen takes the port two above the API's, so that the address outlives a restart, or any if that one is in use.
func Listen(api net.Addr) (App, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", api.(*net.TCPAddr).Port+2))
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	return App{listener}, err
}

// URL is where browsers reach it.
func (a App) URL() string { return fmt.Sprint("http://localhost:", a.Addr().(*net.TCPAddr).Port) }

// Powers are what it must be registered with. Its tokens need the gateway's audience.
func (a App) Powers(audience string) clients.Powers {
	return clients.Powers{
		RedirectURIs: []string{a.URL() + "/callback"}, LogoutURIs: []string{a.URL() + "/"}, Scopes: []clients.Scope{clients.SessionsRead},
		Audiences: []string{audience},
	}
}

type site struct {
	url      string
	provider rp.RelyingParty
	guard    *gateway.Gateway
	admin    *apiclient.Client
	log      *slog.Logger
	sessions sync.Map
	bank     bank
}

// Serve runs until ctx ends.
func (a App) Serve(ctx context.Context, service gateway.Config, admin *apiclient.Client) (err error) {
	s := &site{url: a.URL(), admin: admin, log: service.Log, bank: bank{withdrawals: map[string][]withdrawal{}}}
	if s.guard, err = gateway.Start(ctx, service); err != nil {
		return err
	}
	s.provider, err = rp.NewRelyingPartyOIDC(context.WithoutCancel(ctx), service.URL, ClientID, service.ClientSecret, s.url+"/callback",
		[]string{oidc.ScopeOpenID, oidc.ScopeProfile, oidc.ScopePhone}, rp.WithAuthStyle(oauth2.AuthStyleInHeader))
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	routes.HandleFunc("GET /sign-in", func(w http.ResponseWriter, r *http.Request) { s.signIn(w, r) })
	for route, h := range map[string]handler{
		"GET /{$}": s.asUser(s.showPortfolio), "GET /callback": s.finishSignIn, "POST /sign-out": s.signOut,
		"POST /withdrawals": s.asUser(s.withdraw), "POST /revoke": s.asUser(s.revoke),
	} {
		routes.Handle(route, s.explaining(h))
	}

	server := &http.Server{Handler: s.onLocalhost(new(http.CrossOriginProtection).Handler(routes)), ReadHeaderTimeout: 5 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(a); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// onLocalhost sends on whoever typed 127.0.0.1, and gives nothing to a site that has pointed its own name here.
func (s *site) onLocalhost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host, _, _ := net.SplitHostPort(r.Host); host != "localhost" {
			http.Redirect(w, r, s.url, http.StatusSeeOther)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

type handler func(http.ResponseWriter, *http.Request) error

func (s *site) explaining(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch err := h(w, r); {
		case errors.Is(err, errSignedOut):
			_ = s.show(w, http.StatusOK, page{}) // it fails only if the browser has gone
		case errors.Is(err, gateway.ErrRevoked):
			s.forget(w, r)
			_ = s.show(w, http.StatusOK, page{Notice: "Your session has ended. Sign in again to go on."})
		case err != nil:
			s.log.WarnContext(r.Context(), "the sample app could not reach the service", "error", err)
			_ = s.show(w, http.StatusBadGateway, page{Notice: "The sign-in service is out of reach. Try again in a moment."})
		}
	}
}

type page struct {
	SignedIn                 bool
	Name, Phone, Notice, Key string
	AccountURL               string
	Portfolio                portfolio
}

func (s *site) show(w http.ResponseWriter, status int, p page) error {
	p.AccountURL = strings.TrimSuffix(s.provider.GetEndSessionEndpoint(), "/oauth/logout") + "/account"
	w.WriteHeader(status)
	return pageTemplate.Execute(w, p)
}

func goHome(w http.ResponseWriter, r *http.Request) error {
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}
