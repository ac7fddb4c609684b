package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

type identityKey struct{}

// FromContext returns the Identity that Middleware put into a request's context.
func FromContext(ctx context.Context) (Identity, bool) {
	identity, found := ctx.Value(identityKey{}).(Identity)
	return identity, found
}

// Middleware passes on only requests with a live bearer token. It answers 401
// for a bad one, and 503 while it is not in sync. For a proxied upstream it
// also sets X-User-Id and X-Session-Id, in place of any that the client sent.
func (g *Gateway) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			token = ""
		}
		identity, err := g.Verify(r.Context(), strings.TrimSpace(token))
		switch {
		case errors.Is(err, ErrStale):
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusServiceUnavailable, "UNAVAILABLE")
		case err != nil:
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "UNAUTHORIZED")
		default:
			r = r.WithContext(context.WithValue(r.Context(), identityKey{}, identity))
			r.Header = withIdentity(r.Header, identity)
			next.ServeHTTP(w, r)
		}
	})
}

func withIdentity(header http.Header, identity Identity) http.Header {
	header = header.Clone()
	for name := range header {
		// CGI-style upstreams read X_User_Id as the same header.
		dashed := strings.ReplaceAll(name, "_", "-")
		if strings.EqualFold(dashed, "X-User-Id") || strings.EqualFold(dashed, "X-Session-Id") {
			delete(header, name)
		}
	}
	header.Set("X-User-Id", identity.UserID)
	header.Set("X-Session-Id", identity.SessionID)
	return header
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"title":%q,"status":%d,"code":%q}`+"\n", http.StatusText(status), status, code)
}
