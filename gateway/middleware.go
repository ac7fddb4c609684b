package gateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"pin.internal/identity/internal/auth/dpop"
)

type identityKey struct{}

// FromContext returns the Identity that Middleware put into a request's context.
func FromContext(ctx context.Context) (Identity, bool) {
	identity, found := ctx.Value(identityKey{}).(Identity)
	return identity, found
}

// Middleware passes on only requests with a live token, and its key if it is bound. It answers 401
// for a bad one, and 503 while it is not in sync. For a proxied upstream it
// also sets X-User-Id, X-Session-Id, X-Client-Id, X-Scope and X-Probation, in place of any that the client sent.
func (g *Gateway) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		identity, err := g.VerifyRequest(r)
		switch unproved, isDPoP := errors.AsType[dpop.Refusal](err); {
		case errors.Is(err, ErrStale):
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusServiceUnavailable, "UNAVAILABLE")
		case isDPoP:
			unproved.Challenge(w.Header())
			refuse(w, http.StatusUnauthorized, "UNAUTHORIZED")
		case err != nil:
			w.Header().Set("WWW-Authenticate", dpop.SchemeOf(r.Header))
			refuse(w, http.StatusUnauthorized, "UNAUTHORIZED")
		default:
			passed := context.WithValue(r.Context(), passedKey{}, dpop.TokenOf(r.Header))
			r = r.WithContext(context.WithValue(passed, identityKey{}, identity))
			r.Header = withIdentity(r.Header, identity)
			next.ServeHTTP(w, r)
		}
	})
}

func withIdentity(header http.Header, identity Identity) http.Header {
	ours := http.Header{
		"X-User-Id": {identity.UserID}, "X-Session-Id": {identity.SessionID}, "X-Client-Id": {identity.ClientID},
		"X-Scope": {identity.Scope}, "X-Probation": {strconv.FormatBool(identity.Probation)},
	}
	header = header.Clone()
	// CGI-style upstreams read X_User_Id as the same header.
	maps.DeleteFunc(header, func(name string, _ []string) bool { return ours.Values(strings.ReplaceAll(name, "_", "-")) != nil })
	maps.Copy(header, ours)
	return header
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"title":%q,"status":%d,"code":%q}`+"\n", http.StatusText(status), status, code)
}
