package clients

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MayPushTo reports whether a URL is on one of the client's push hosts, with the same scheme and port.
func (p Powers) MayPushTo(address string) bool {
	return slices.ContainsFunc(p.PushHosts, func(host string) bool { return OriginOf(withScheme(host)) == OriginOf(address) })
}

func withScheme(host string) string {
	if strings.Contains(host, "://") {
		return host
	}
	return "https://" + host
}

const (
	maxURL = 4096
	// WantedURL says in words what OriginOf takes.
	WantedURL = "an http or https one of at most 4096 characters, with a port from 1 to 65535 and no fragment"
)

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "1"), 10, 16); err != nil || port == 0 || len(text) > maxURL {
		return nil, errors.New("the URL is too long, or its port is out of range")
	}
	return u, nil
}

// WithoutSecrets masks the user, the password and the query of a URL, since each may be a token.
func WithoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	if u.User != nil {
		u.User = url.User("xxxxx")
	}
	if u.RawQuery != "" {
		u.RawQuery = "xxxxx"
	}
	return u.String()
}

// OriginOf returns the scheme, host and port of an http or https URL, or nothing for any other text.
func OriginOf(address string) string {
	u, err := parseURL(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.Fragment != "" {
		return ""
	}
	port := cmp.Or(u.Port(), defaultPorts[u.Scheme])
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

func (p Powers) mayReturnTo(uri string) bool {
	u, err := parseURL(uri)
	switch {
	case err != nil || strings.ContainsAny(uri, "#* ") || u.User != nil:
		return false
	case u.Scheme == "https":
		return u.Hostname() != ""
	case u.Scheme == "http":
		return isLoopback(u)
	}
	return p.Public && strings.Contains(u.Scheme, ".")
}

// Redirects reports whether a URI is one of the app's. A native app on loopback may pick its port, as RFC 8252 says.
func (p Powers) Redirects(uri string) bool {
	anyPort := func(uri string) string { return loopbackPort.ReplaceAllString(Canonical(uri), "$1/") }
	return slices.ContainsFunc(p.RedirectURIs, func(own string) bool {
		return Canonical(own) == Canonical(uri) || p.Public && anyPort(own) == anyPort(uri) && OriginOf(uri) != ""
	})
}

// TakesBackAt reports whether a URI is one of those to which people may return after signing out.
func (p Powers) TakesBackAt(uri string) bool {
	return slices.ContainsFunc(p.LogoutURIs, func(own string) bool { return Canonical(own) == Canonical(uri) })
}

// Canonical rewrites a URI as browsers and URL libraries do: a host in lower case, no default port, and a slash for an empty path.
func Canonical(uri string) string {
	parts := webURL.FindStringSubmatch(uri)
	if parts == nil {
		return uri
	}
	scheme, host, port, rest := strings.ToLower(parts[1]), strings.ToLower(parts[2]), parts[3], parts[4]
	return scheme + "://" + host + strings.TrimSuffix(port, ":"+defaultPorts[scheme]) + "/" + strings.TrimPrefix(rest, "/")
}

// NeedsTap reports whether any program on a person's device could pass for the app at a redirect URI, as RFC 8252 warns in 8.6.
func (p Powers) NeedsTap(uri string) bool {
	u, err := url.Parse(uri)
	return p.Public && (err != nil || u.Scheme != "https" || isLoopback(u))
}

func isLoopback(u *url.URL) bool {
	return net.ParseIP(u.Hostname()).IsLoopback() || strings.HasSuffix("."+u.Hostname(), ".localhost")
}

var (
	loopbackPort = regexp.MustCompile(`^(http://(?:127\.0\.0\.1|\[::1\])):\d+/`)
	webURL       = regexp.MustCompile(`^((?i:https?))://([\w.-]+|\[[\w:.]+\])(:\d+)?([/?].*)?$`)
	defaultPorts = map[string]string{"http": "80", "https": "443"}
)
