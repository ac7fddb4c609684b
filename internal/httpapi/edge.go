package httpapi

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"pin.internal/identity/internal/throttle"
)

// Visitor is what anonymous requests are counted by.
type Visitor struct {
	network netip.Prefix
	path    string
}

// limited holds an anonymous route to the per-address limit.
func (a *API) limited(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := a.PerAddress.Take(Visitor{throttle.Network(a.address(r)), r.URL.Path}); err != nil {
			return err
		}
		return h(w, r)
	}
}

// address reads X-Forwarded-For from the right, for as long as the hop that wrote it is trusted.
func (a *API) address(r *http.Request) netip.Addr {
	client, _ := parseHop(r.RemoteAddr)
	if !a.trusts(client) {
		return client
	}
	for _, text := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		hop, valid := parseHop(strings.TrimSpace(text))
		if !valid {
			break
		}
		if client = hop; !a.trusts(client) {
			break
		}
	}
	return client
}

func (a *API) trusts(hop netip.Addr) bool {
	return slices.ContainsFunc(a.TrustedProxies, func(network netip.Prefix) bool { return network.Contains(hop) })
}

func parseHop(text string) (netip.Addr, bool) {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, err = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone(""), err == nil
}

// cors lets pages of the listed origins call the routes for apps, with the cookie.
func (a *API) cors(next http.Handler) http.Handler {
	if len(a.CORSOrigins) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Add("Vary", "Origin")
		forApps := strings.HasPrefix(r.URL.Path, "/api/investors/") || strings.HasPrefix(r.URL.Path, "/api/v1/")
		if !forApps || !slices.Contains(a.CORSOrigins, origin) {
			next.ServeHTTP(w, r)
			return
		}
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Credentials", "true")
		header.Set("Access-Control-Expose-Headers", "Retry-After")
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return
		}
		header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
		header.Set("Access-Control-Allow-Headers",
			"Authorization, Content-Type, X-Client-Platform, X-Device-Id, X-Anonymous-Id, Traceparent, Tracestate")
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
	})
}
