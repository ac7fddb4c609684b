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
		client = hop
		if !a.trusts(client) {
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
