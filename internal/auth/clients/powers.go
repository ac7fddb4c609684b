package clients

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pin.internal/identity/internal/events"
)

// Powers are what a client may do. One with a redirect URI is an app, which signs people in.
type Powers struct {
	// Scopes are this service's, and those of the operator's own services, which are the Audiences.
	// An app holds the operator's own only in people's tokens.
	Scopes    []Scope  `json:"scopes"`
	Audiences []string `json:"audiences,omitempty"`
	// PushHosts are where its streams of signals may be pushed to. One without a scheme is reached by https.
	PushHosts []string `json:"pushHosts,omitempty"`

	RedirectURIs []string `json:"redirectUris,omitempty"`
	// DisplayName is what pages and messages call the app.
	DisplayName string `json:"displayName,omitempty"`
	// Public says that it runs on people's own devices, and so has no secret.
	Public         bool     `json:"public,omitempty"`
	LogoutURIs     []string `json:"logoutUris,omitempty"`
	BackchannelURI string   `json:"backchannelLogoutUri,omitempty"`
	IDTokenAlg     string   `json:"idTokenAlg,omitempty"`
}

// IsApp reports whether the client signs people in.
func (p Powers) IsApp() bool { return len(p.RedirectURIs) > 0 }

// OwnScopes returns those that the client may hold in a token of its own, for no person.
func (p Powers) OwnScopes() []Scope {
	return slices.DeleteFunc(slices.Clone(p.Scopes), func(s Scope) bool { return p.IsApp() && s.IsForeign() })
}

// Holding returns the powers of a machine.
func Holding(scopes ...Scope) Powers { return Powers{Scopes: scopes} }

var (
	// oneWord is a scope as RFC 6749 has it.
	oneWord = regexp.MustCompile(`^[!#-\[\]-~]{1,255}$`)
	// likeOurs is more likely a typing mistake than another service's scope.
	likeOurs = regexp.MustCompile(`(?i)^(admin$|ledger:|sessions:|users:)`)
	// oneLine lets in the two joiners, which Persian and emoji need.
	oneLine   = regexp.MustCompile(`^[^\pC\p{Zl}\p{Zp}\x{FFFD}]([^\pC\p{Zl}\p{Zp}\x{FFFD}]|[\x{200C}\x{200D}]){0,63}$`)
	hostAlone = regexp.MustCompile(`(?i)^(https?://)?[a-z0-9._:\[\]-]+/?$`)
)

func (p Powers) check(name string) error {
	isApp := p.IsApp()
	switch {
	case slices.Contains([]string{string(events.HostedPages), string(events.OwnApp), Console}, strings.ToLower(name)):
		return fmt.Errorf("the name %s is the service's own", name)
	case !isApp && len(p.Scopes) == 0:
		return fmt.Errorf("a client needs a scope or a redirect URI: the scopes are %v", Scopes)
	case !isApp && (p.Public || len(p.LogoutURIs) > 0 || p.BackchannelURI != "" || p.IDTokenAlg != "" || p.DisplayName != ""):
		return errors.New("only an app is public, or has logout URIs, ID tokens or a display name: give it a redirect URI")
	case p.Public && slices.ContainsFunc(p.Scopes, Scope.IsForMachines):
		return fmt.Errorf("a public app has no secret, so it can hold none of the scopes %v", Scopes)
	case !isApp && len(p.Audiences) > 0 && !slices.ContainsFunc(p.Scopes, Scope.IsForeign) && !Grants(p.Scopes, SessionsRead):
		return errors.New("an audience needs a scope of its own, such as orders:read")
	case p.DisplayName != "" && !oneLine.MatchString(p.DisplayName):
		return errors.New("a display name is one line of up to 64 characters, none of them invisible")
	case len(p.PushHosts) > 0 && !slices.Contains(p.Scopes, Signals):
		return errors.New("a push host needs the scope signals")
	}
	var faults []error
	note := func(is bool, format string, what any) {
		if is {
			faults = append(faults, fmt.Errorf(format, what))
		}
	}
	for _, scope := range p.Scopes {
		unknown := scope.IsForeign() && (!isApp || !slices.Contains(AppScopes, scope)) &&
			(len(p.Audiences) == 0 || likeOurs.MatchString(string(scope)) || !oneWord.MatchString(string(scope)))
		note(unknown, fmt.Sprintf("unknown scope %%q: a machine's are %v, an app's also %v, and another service's needs an audience",
			Scopes, AppScopes), scope)
		note(scope == Admin && name != AdminSystem, "only the client %s may hold the scope admin", AdminSystem)
	}
	for _, audience := range p.Audiences {
		note(!oneWord.MatchString(audience) || audience == "pin" && !isApp || strings.HasSuffix(audience, ":machines"),
			"audience %q: want one word that names another service", audience)
	}
	for _, uri := range slices.Concat(p.RedirectURIs, p.LogoutURIs) {
		note(!p.mayReturnTo(uri),
			"%.200q: want an exact https URL, http on loopback, or a public app's own scheme such as com.example.app:/done", uri)
	}
	for _, host := range p.PushHosts {
		note(!hostAlone.MatchString(host) || OriginOf(withScheme(host)) == "",
			"push host %q: want a host such as siem.example.com, or one such as http://10.0.0.5:8080", host)
	}
	note(p.BackchannelURI != "" && OriginOf(p.BackchannelURI) == "", "the back-channel URI must be %s", WantedURL)
	return errors.Join(faults...)
}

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
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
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

// Redirects reports whether a URI is exactly one of the app's. A native app on loopback may pick its port, as RFC 8252 says.
func (p Powers) Redirects(uri string) bool {
	return slices.ContainsFunc(p.RedirectURIs, func(own string) bool {
		return own == uri || p.Public && loopbackPort.ReplaceAllString(own, "$1/") == loopbackPort.ReplaceAllString(uri, "$1/")
	})
}

// NeedsTap reports whether any program on a person's device could pass for the app at a redirect URI, as RFC 8252 warns in 8.6.
func (p Powers) NeedsTap(uri string) bool {
	u, err := url.Parse(uri)
	return p.Public && (err != nil || u.Scheme != "https" || isLoopback(u))
}

func isLoopback(u *url.URL) bool {
	return net.ParseIP(u.Hostname()).IsLoopback() || strings.HasSuffix("."+u.Hostname(), ".localhost")
}

var loopbackPort = regexp.MustCompile(`^(http://(?:127\.0\.0\.1|\[::1\])):\d+/`)
