// Package sample serves the sample app of `identity dev`: its page, a pretend back end behind the gateway, and the API on the
// same origin. The page's source is in sdk/typescript/sample, and assets/app.js is built from it.
package sample

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/http/apiclient"
)

//go:embed assets
var assets embed.FS

const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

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

// URL names localhost, because passkeys do not work on an IP address.
func (a App) URL() string { return fmt.Sprint("http://localhost:", a.Addr().(*net.TCPAddr).Port) }

// Serve runs until ctx ends.
func (a App) Serve(ctx context.Context, service gateway.Config, admin *apiclient.Client) error {
	api, err := url.Parse(service.URL)
	if err != nil {
		return err
	}
	guard, err := gateway.Start(ctx, service)
	if err != nil {
		return err
	}
	proxy := httputil.NewSingleHostReverseProxy(api)
	proxy.ErrorLog = slog.NewLogLogger(service.Log.Handler(), slog.LevelDebug) // a tab that closes mid-request is no news

	routes, bank := http.NewServeMux(), newBank()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/index.html") })
	routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	for _, path := range []string{"/api/investors/", "/api/v1/auth/", "/dev/sms"} {
		routes.Handle(path, proxy)
	}
	routes.Handle("GET /sample/portfolio", guard.Middleware(http.HandlerFunc(bank.show)))
	routes.Handle("POST /sample/withdrawals",
		guard.Require(gateway.Requirement{Level: gateway.AAL2, MaxAge: time.Minute}, http.HandlerFunc(bank.withdraw)))
	routes.Handle("POST /sample/revoke", guard.Middleware(revokeCaller(admin)))

	server := &http.Server{Handler: a.onLocalhost(routes), ReadHeaderTimeout: 5 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(a); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// onLocalhost sends on whoever typed 127.0.0.1, and gives nothing to a site that has pointed its own name here.
func (a App) onLocalhost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host, _, _ := net.SplitHostPort(r.Host); host != "localhost" {
			http.Redirect(w, r, a.URL(), http.StatusSeeOther)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		next.ServeHTTP(w, r)
	})
}

// revokeCaller plays an admin, who can reach only the account that asks for it.
func revokeCaller(admin *apiclient.Client) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		who, _ := gateway.FromContext(r.Context())
		form := map[string]string{"reason": "Tried in the sample app"}
		if err := apiclient.Change(r.Context(), admin, "/users/"+who.UserID+"/sessions/revoke", form); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	}
}
