package dpop

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// Target is the request that a proof must name. Its URL is one of the Bases, followed by Path.
type Target struct {
	Method string
	Bases  []string
	// Path is escaped. It may end in a query, which does not count.
	Path string
}

// BasesAt returns those of a host with either scheme, since TLS may have ended at a proxy.
func BasesAt(host string) []string { return []string{"https://" + host, "http://" + host} }

func (t Target) check(p proof) error {
	named := normalised(p.URL)
	isNamed := func(base string) bool { return normalised(strings.TrimSuffix(base, "/")+t.Path) == named }
	switch {
	case p.Method != t.Method:
		return invalid("htm must be the request's method")
	case named == "" || !slices.ContainsFunc(t.Bases, isNamed):
		return invalid("htu must be the request's URL, at the server's public address")
	}
	return nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// normalised is the same for two spellings of one URL, whatever their queries. It is empty for what is no URL.
func normalised(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme]) + " " + cmp.Or(u.Path, "/")
}
