// Package console serves the ledger as a read-only web page on loopback. The
// page calls this process, which calls the API with the investigator's own
// credentials, so the browser never holds them.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/cli/apiclient"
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

// Listen takes a port on 127.0.0.1, or any for 0.
func Listen(client *apiclient.Client, port int) (*Console, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, err
	}
	return &Console{client: client, listener: listener, ticket: rand.Text(), cookie: http.Cookie{
		// Browsers share cookies between ports, so two consoles need two names.
		Name:  fmt.Sprint("identity-console-", listener.Addr().(*net.TCPAddr).Port),
		Value: rand.Text(), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
	}}, nil
}

// Link lets one browser in, once.
func (c *Console) Link() string {
	return fmt.Sprintf("http://%s/enter?ticket=%s", c.listener.Addr(), c.ticket)
}

// Serve runs until ctx ends.
func (c *Console) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	for _, view := range []string{"/{$}", "/admin-actions", "/users/{id}"} {
		routes.HandleFunc("GET "+view, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/index.html") })
	}
	routes.Handle("GET /assets/{file}", http.FileServerFS(assets))
	// This list is what makes the console read-only, whatever the client's scope.
	for _, read := range []string{
		"GET /api/ledger/revocations", "GET /api/ledger/revocations/counts", "GET /api/ledger/admin-actions", "GET /api/ledger/verify",
		"GET /api/ledger/users/{id}/timeline", "GET /api/ledger/users/{id}/state", "GET /api/users/{id}", "POST /api/users/search",
	} {
		routes.HandleFunc(read, c.forward)
	}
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
		site := r.Header.Get("Sec-Fetch-Site")
		switch {
		case r.Host != c.listener.Addr().String(): // DNS rebinding
			http.Error(w, "Use the address in the link.", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/api/") && site != "" && site != "same-origin": // a page on another local port
			http.Error(w, "Only the console's own page may call this.", http.StatusForbidden)
		case cookie != nil && equal(cookie.Value, c.cookie.Value) && r.URL.Path != "/enter":
			next.ServeHTTP(w, r)
		case r.URL.Path == "/enter" && equal(r.URL.Query().Get("ticket"), c.ticket) && c.used.CompareAndSwap(false, true):
			http.SetCookie(w, &c.cookie)
			http.Redirect(w, r, "/", http.StatusSeeOther)
		default:
			http.Error(w, "The console's link works once. Start `identity console` again for a new one.", http.StatusForbidden)
		}
	})
}

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (c *Console) forward(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	form, _ := io.ReadAll(io.LimitReader(r.Body, 4096)) // the service refuses a broken one
	path := strings.TrimPrefix(r.URL.RequestURI(), "/api")
	body, err := c.client.Open(r.Context(), apiclient.Request{Method: r.Method, Path: path, Body: form})
	if err != nil {
		problem, answered := errors.AsType[apiclient.Problem](err)
		if !answered {
			problem = apiclient.Problem{Status: http.StatusBadGateway, Detail: "The service does not answer: " + err.Error()}
		}
		w.WriteHeader(problem.Status)
		_ = json.NewEncoder(w).Encode(problem)
		return
	}
	defer body.Close()
	_, _ = io.Copy(w, body) // the page cannot parse a part, and says so
}
