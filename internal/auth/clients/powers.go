package clients

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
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
	// Keys stand in place of a secret.
	Keys Keys `json:"keys,omitempty"`
	// FAPI holds it to the FAPI 2.0 Security Profile: its keys, DPoP and, for an app, pushed requests with PKCE.
	FAPI bool `json:"fapi,omitzero"`

	RedirectURIs []string `json:"redirectUris,omitempty"`
	// DisplayName is what pages and messages call the app.
	DisplayName string `json:"displayName,omitempty"`
	// Public says that it runs on people's own devices, and so has no secret.
	Public         bool     `json:"public,omitempty"`
	LogoutURIs     []string `json:"logoutUris,omitempty"`
	BackchannelURI string   `json:"backchannelLogoutUri,omitempty"`
	IDTokenAlg     string   `json:"idTokenAlg,omitempty"`
	// IDTokenClaims are the scopes whose parts of userinfo go into the ID token too.
	IDTokenClaims []Scope `json:"idTokenClaims,omitempty"`
	// ACR is aal2 if the app needs strong sign-in, whatever it asks for.
	ACR            string   `json:"acr,omitempty"`
	SessionIdleTTL Duration `json:"sessionIdleTtl,omitzero"`
}

// IsApp reports whether the client signs people in.
func (p Powers) IsApp() bool { return len(p.RedirectURIs) > 0 }

// MayAskApproval reports whether the client may ask a person for one.
func (p Powers) MayAskApproval() bool { return !p.Public && slices.Contains(p.Scopes, Approvals) }

// Signs reports whether the client proves its name with a key.
func (p Powers) Signs() bool { return len(p.Keys) > 0 }

// HasSecret reports whether the client proves its name with a secret.
func (p Powers) HasSecret() bool { return !p.Public && !p.Signs() }

// Algorithm returns the one that signs the app's ID tokens. FAPI does not allow the usual one.
func (p Powers) Algorithm() string {
	if p.FAPI {
		return cmp.Or(p.IDTokenAlg, "ES256")
	}
	return cmp.Or(p.IDTokenAlg, "RS256")
}

// NeedsStrong reports whether only a strong sign-in lets a person into the app.
func (p Powers) NeedsStrong() bool { return p.ACR == accesstoken.AAL2 }

// Duration is written as text, such as 30m0s.
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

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

// Check refuses a name and settings with which a client could not work. A fault of one setting starts with that flag's name.
func (p Powers) Check(name string) error {
	isApp := p.IsApp()
	switch err := CheckName(name); {
	case err != nil:
		return err
	case slices.Contains([]string{string(events.HostedPages), string(events.OwnApp), Console}, strings.ToLower(name)):
		return fmt.Errorf("the name %s is the service's own", name)
	case !isApp && len(p.Scopes) == 0:
		return fmt.Errorf("a client needs a scope or a redirect URI: the scopes are %v", Scopes)
	case !isApp && (p.Public || len(p.LogoutURIs) > 0 || p.BackchannelURI != "" || len(p.IDTokenClaims) > 0 || p.SessionIdleTTL != 0 ||
		!p.MayAskApproval() && (p.IDTokenAlg != "" || p.DisplayName != "" || p.ACR != "")):
		return errors.New("only an app is public, or has logout URIs, ID tokens, sessions or a display name: give it a redirect URI")
	case p.Public && (p.Signs() || p.FAPI):
		return errors.New("public: an app on people's own devices cannot keep a key of its own, which jwks-file and fapi need")
	case p.FAPI && !p.Signs():
		return errors.New("fapi: it needs the client's public keys, from jwks-file")
	case p.FAPI && p.Algorithm() != "ES256":
		return errors.New("id-token-alg: fapi needs ES256")
	case p.Public && slices.ContainsFunc(p.Scopes, Scope.IsForMachines):
		return fmt.Errorf("a public app has no secret, so it can hold none of the scopes %v", Scopes)
	case !isApp && len(p.Audiences) > 0 && !slices.ContainsFunc(p.Scopes, Scope.IsForeign) && !Grants(p.Scopes, SessionsRead) &&
		!p.MayAskApproval():
		return errors.New("audience: it needs a scope of its own, such as orders:read")
	case p.DisplayName != "" && !oneLine.MatchString(p.DisplayName):
		return errors.New("display-name: want one line of up to 64 characters, none of them invisible")
	case len(p.PushHosts) > 0 && !slices.Contains(p.Scopes, Signals):
		return errors.New("push-host: it needs the scope signals")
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
		note(unknown, fmt.Sprintf("scope: unknown scope %%q: a machine's are %v, an app's also %v, and another service's needs an audience",
			Scopes, AppScopes), scope)
		note(scope == Admin && name != AdminSystem, "scope: only the client %s may hold the scope admin", AdminSystem)
	}
	for _, scope := range p.IDTokenClaims {
		note(!scope.isClaims(), "id-token-claims: %q: the ID token can have the claims of profile, phone and email", scope)
	}
	for _, audience := range p.Audiences {
		note(!oneWord.MatchString(audience) || audience == "pin" && !isApp || strings.HasSuffix(audience, ":machines") ||
			strings.HasSuffix(audience, accesstoken.ForApprovals),
			"audience: %q: want one word that names another service", audience)
	}
	const wantedURI = ": %.200q: want an exact https URL, http on loopback, or a public app's own scheme such as com.example.app:/done"
	for _, uri := range p.RedirectURIs {
		note(!p.mayReturnTo(uri), "redirect-uri"+wantedURI, uri)
	}
	for _, uri := range p.LogoutURIs {
		note(!p.mayReturnTo(uri), "logout-uri"+wantedURI, uri)
	}
	for _, host := range p.PushHosts {
		note(!hostAlone.MatchString(host) || OriginOf(withScheme(host)) == "",
			"push-host: %q: want a host such as siem.example.com, or one such as http://10.0.0.5:8080", host)
	}
	note(p.BackchannelURI != "" && OriginOf(p.BackchannelURI) == "", "backchannel-logout-uri: want a URL, %s", WantedURL)
	return errors.Join(faults...)
}
