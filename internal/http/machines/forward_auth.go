package machines

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/dpop"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

var forwardAuthPath = wire.ForwardAuthRoute.Path

func (a *API) forwardAuth(w http.ResponseWriter, r *http.Request) error {
	t, err := a.HeldToken(r, web.AccessToken(r), a.Proxied, proxiedTarget(r))
	if err == nil {
		err = a.CheckLive(r.Context(), t, clients.Client{})
	}
	if err != nil {
		return err
	}
	w.Header().Set("X-User-Id", t.Claims.Subject)
	w.Header().Set("X-Session-Id", t.Claims.SessionID)
	w.Header().Set("X-Client-Id", t.Claims.ClientID)
	w.Header().Set("X-Scope", t.Claims.Scope) // even if it is empty, so that a proxy replaces the caller's own
	w.Header().Set("X-Probation", strconv.FormatBool(t.Claims.Probation))
	return nil
}

// proxiedTarget returns the request that the proxy asks about. What its headers do not say is as in this request, as Envoy sends it.
// It reads one set of headers only. With two, the caller could send the set that the proxy does not replace.
func proxiedTarget(r *http.Request) dpop.Target {
	forwarded := func(name, orElse string) string { return cmp.Or(r.Header.Get("X-Forwarded-"+name), orElse) }
	return dpop.Target{
		Method: forwarded("Method", r.Method), Bases: dpop.BasesAt(forwarded("Host", r.Host)),
		Path: forwarded("Uri", strings.TrimPrefix(r.URL.EscapedPath(), forwardAuthPath)),
	}
}
