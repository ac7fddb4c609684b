package http

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"
	"golang.org/x/net/idna"

	"pin.internal/identity/internal/http/oauth"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

// Origin is a page's scheme, host and port, spelt as a browser sends them.
type Origin string

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// ParseOrigin reads an origin as people write it. Any scheme will do, since an app's web view has its own.
func ParseOrigin(text string) (Origin, error) {
	scheme, host, _ := strings.Cut(strings.ToLower(strings.TrimSuffix(text, "/")), "://")
	u, err := url.Parse(scheme + "://" + host)
	if err != nil || u.Hostname() == "" || u.Host != host || strings.Contains(host, "*") {
		return "", fmt.Errorf("got %q, want one exact origin such as https://app.example.com", text)
	}
	if ascii, err := idna.Lookup.ToASCII(u.Hostname()); err == nil { // it fails on an IPv6 address or an underscore, which stay as they are
		host = strings.Replace(host, u.Hostname(), ascii, 1)
	}
	return Origin(scheme + "://" + strings.TrimSuffix(host, defaultPorts[scheme])), nil
}

// Origins says whose pages may call the routes for apps.
type Origins struct {
	// Own is the issuer's. A proxy may hide it from the Host header.
	Own    Origin
	Listed []Origin
}

var errOrigin = web.Explained{Code: fault.Forbidden, Detail: words.Key("error.origin")}

// guard refuses a browser's request from any other origin, unless it only reads. CORS alone would hide the answer
// from the page, but a form could still sign the browser in to an attacker's account.
func (o Origins) guard(next web.Handler) web.Handler {
	var protection http.CrossOriginProtection
	return func(w http.ResponseWriter, r *http.Request) error {
		origin := Origin(r.Header.Get("Origin"))
		if protection.Check(r) != nil && origin != o.Own && !slices.Contains(o.Listed, origin) {
			return errOrigin
		}
		return next(w, r)
	}
}

// withCORS lets pages of the listed origins read the API's answers, and send the cookie. OAuth takes no cookie, so any page may call it.
func (o Origins) withCORS(next http.Handler) http.Handler {
	exposed := []string{"Retry-After", "WWW-Authenticate", "DPoP-Nonce"}
	forAll := cors.New(cors.Options{
		AllowedHeaders: []string{"*"}, ExposedHeaders: exposed, MaxAge: 600,
	}).Handler(next)
	forApps := cors.New(cors.Options{
		AllowOriginFunc:  func(origin string) bool { return slices.Contains(o.Listed, Origin(origin)) },
		AllowCredentials: true,
		AllowedMethods:   methods,
		AllowedHeaders:   []string{"*"},
		ExposedHeaders:   exposed,
		MaxAge:           600,
	}).Handler(next)
	// The library answers every preflight with 204, which a proxy that asked forward-auth would take for "allowed".
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case len(o.Listed) > 0 && isForApps(r.URL.Path):
			forApps.ServeHTTP(w, r)
		case oauth.IsForAnyOrigin(r.URL.Path):
			forAll.ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isForApps leaves out forward-auth above all, which carries the headers of requests to other sites.
func isForApps(path string) bool {
	return strings.HasPrefix(path, "/api/investors/") || strings.HasPrefix(path, "/api/v1/")
}
