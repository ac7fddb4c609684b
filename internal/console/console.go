// Package console serves the ledger as a read-only web page on loopback. The
// page calls this process, which calls the API with the investigator's own
// credentials, so the browser never holds them.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/ledger/report"
)

//go:embed assets
var assets embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Console is one run of the page, for one browser.
type Console struct {
	client   *apiclient.Client
	listener net.Listener
	ticket   string
	used     atomic.Bool
	cookie   http.Cookie
}

// Run prints a link that lets one browser in, once, and serves until ctx ends. Port 0 is any.
func Run(ctx context.Context, client *apiclient.Client, port int) error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return err
	}
	c := &Console{client: client, listener: listener, ticket: rand.Text(), cookie: http.Cookie{
		// Browsers share cookies between ports, so two consoles need two names.
		Name:  fmt.Sprint("identity-console-", listener.Addr().(*net.TCPAddr).Port),
		Value: rand.Text(), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
	}}
	fmt.Printf("Open the console with this link, which works once:\n\n  http://%s/enter?ticket=%s\n\n", listener.Addr(), c.ticket)
	routes := http.NewServeMux()
	for _, view := range []string{"/{$}", "/admin-actions", "/failures", "/search", "/users/{id}"} {
		routes.HandleFunc("GET "+view, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/index.html") })
	}
	routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	routes.HandleFunc("GET /assets/case.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "case.css", time.Time{}, strings.NewReader(report.Style))
	})
	c.routeAPI(routes)
	server := &http.Server{Handler: c.guard(routes), ReadHeaderTimeout: 5 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(c.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (c *Console) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		cookie, _ := r.Cookie(c.cookie.Name)
		admitted, site := cookie != nil && equal(cookie.Value, c.cookie.Value), r.Header.Get("Sec-Fetch-Site")
		switch {
		case r.Host != c.listener.Addr().String(): // DNS rebinding
			http.Error(w, "Use the address in the link.", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/api/") && site != "" && site != "same-origin": // a page on another local port
			http.Error(w, "Only the console's own page may call this.", http.StatusForbidden)
		case admitted && r.URL.Path != "/enter":
			next.ServeHTTP(w, r)
		case admitted, r.URL.Path == "/enter" && equal(r.URL.Query().Get("ticket"), c.ticket) && c.used.CompareAndSwap(false, true):
			http.SetCookie(w, &c.cookie)
			http.Redirect(w, r, "/", http.StatusSeeOther)
		default:
			http.Error(w, "The console lets one browser in. Open its newest link, or start it again for another.", http.StatusForbidden)
		}
	})
}

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
