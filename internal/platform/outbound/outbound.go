// Package outbound holds what the service's own HTTP requests share.
package outbound

import "net/http"

// Named returns a transport whose requests name the service, since many proxies block Go's default agent.
func Named(next http.RoundTripper) http.RoundTripper { return named{next} }

type named struct{ next http.RoundTripper }

func (n named) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "pin-identity")
	return n.next.RoundTrip(request)
}
