package operator

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
)

// clientFlags are those of clients add and clients update.
type clientFlags struct {
	Name     string            `arg:"" help:"The client's id."`
	Scope    []clients.Scope   `help:"admin (for pin-admin-system only), ledger:read, ledger:hold, sessions:read, sessions:follow, users:export, users:secrets, signals, approvals, or one of your own. For an app also account, profile, phone or email. May be repeated."`
	Audience []string          `placeholder:"NAME" help:"A service of your own that the client's tokens are for. For an app, pin lets them pass the gateways. May be repeated."`
	PushHost []string          `sep:"none" placeholder:"HOST" help:"A host to which the client may have its signals pushed, by https unless it starts with http://. May be repeated."`
	JWKSFile terminal.NonEmpty `name:"jwks-file" placeholder:"PATH" help:"A JWK set with the client's public keys. It then signs its requests (private_key_jwt), and has no secret."`
	FAPI     *bool             `name:"fapi" help:"Hold it to FAPI 2.0: its keys, DPoP, and pushed requests with PKCE. --fapi=false lifts that."`

	RedirectURI          []string          `name:"redirect-uri" sep:"none" placeholder:"URI" help:"Makes it an app that signs people in, and says where they return. May be repeated."`
	DisplayName          terminal.NonEmpty `placeholder:"NAME" help:"What the pages and messages call the app. Without it, the pages show its id."`
	Public               bool              `help:"The app runs in a browser or on a phone, so it has no secret."`
	LogoutURI            []string          `name:"logout-uri" sep:"none" placeholder:"URI" help:"Where people may return after signing out. May be repeated."`
	BackchannelLogoutURI terminal.NonEmpty `name:"backchannel-logout-uri" placeholder:"URI" help:"Where the app is told that one of its sessions has ended."`
	IDTokenAlg           *string           `name:"id-token-alg" enum:"RS256,ES256" placeholder:"NAME" help:"How its ID tokens are signed: RS256 or ES256. The default is RS256, or ES256 under --fapi."`
	IDTokenClaims        []clients.Scope   `name:"id-token-claims" placeholder:"SCOPE" help:"profile, phone or email, whose claims then go into its ID tokens as well as into userinfo. May be repeated."`
	ACR                  *string           `name:"acr" enum:"aal2,none" placeholder:"LEVEL" help:"aal2 to need strong sign-in, whatever the app asks for."`
	SessionIdleTTL       idleTTL           `name:"session-idle-ttl" placeholder:"DURATION" help:"Ends its sessions this long after their last refresh, such as 30m, if that is sooner than the service would."`

	keys clients.Keys
}

// readKeys reads the file that the flags name. A relative path starts from a folder.
func (f *clientFlags) readKeys(folder string) error {
	if f.JWKSFile == "" || f.JWKSFile == nothing {
		return nil
	}
	text, err := settings.ReadSmallFile(within(folder, string(f.JWKSFile)))
	if unread, is := errors.AsType[*fs.PathError](err); is { // a private key may stand where the path should
		err = unread.Err
	} else if err == nil {
		f.keys, err = clients.ParseKeys(settings.AsUTF8(text))
	}
	if err != nil {
		return fmt.Errorf("jwks-file: %w", err)
	}
	return nil
}

// nothing is the value that empties a setting. An empty value does not, since it may be an unset shell variable.
const nothing = "none"

// idleTTL is a duration, or nothing.
type idleTTL string

func (i *idleTTL) UnmarshalText(text []byte) error {
	if d, err := time.ParseDuration(string(text)); string(text) != nothing && (err != nil || d < 2*time.Second) {
		return fmt.Errorf("%q: want a duration of at least 2s, such as 30m or 12h", text)
	}
	*i = idleTTL(text)
	return nil
}

func namesOf(scopes []clients.Scope) []string { return strings.Fields(clients.FormatScopes(scopes)) }

// Validate is called by the parser.
func (f clientFlags) Validate() error {
	for _, values := range [][]string{namesOf(f.Scope), namesOf(f.IDTokenClaims), f.Audience, f.PushHost, f.RedirectURI, f.LogoutURI} {
		if len(values) > 1 && slices.Contains(values, nothing) {
			return fmt.Errorf("%s empties a setting, so it cannot stand beside other values", nothing)
		}
	}
	return nil
}

// applyTo replaces what the flags name, and leaves the rest.
func (f clientFlags) applyTo(p *clients.Powers) {
	scopes := p.Scopes
	replace(&scopes, f.Scope)
	p.SetScopes(scopes)
	replace(&p.IDTokenClaims, f.IDTokenClaims)
	replace(&p.Audiences, f.Audience)
	replace(&p.PushHosts, f.PushHost)
	replace(&p.RedirectURIs, f.RedirectURI)
	replace(&p.LogoutURIs, f.LogoutURI)
	p.Public, p.IDTokenAlg = p.Public || f.Public, cmp.Or(terminal.Optional(f.IDTokenAlg), p.IDTokenAlg)
	replaceText(&p.BackchannelURI, string(f.BackchannelLogoutURI))
	replaceText(&p.DisplayName, strings.TrimSpace(string(f.DisplayName)))
	replaceText(&p.ACR, terminal.Optional(f.ACR))
	if f.JWKSFile != "" {
		p.Keys = f.keys
	}
	if f.FAPI != nil {
		p.FAPI = *f.FAPI
	}
	if f.SessionIdleTTL != "" {
		idle, _ := time.ParseDuration(string(f.SessionIdleTTL)) // it is zero for nothing
		p.SessionIdleTTL = clients.Duration(idle)
	}
}

func replaceText(text *string, given string) {
	if *text = cmp.Or(given, *text); *text == nothing {
		*text = ""
	}
}

func replace[Item ~string](list *[]Item, given []Item) {
	if len(given) == 1 && given[0] == nothing {
		*list = nil
	} else if len(given) > 0 {
		*list = given
	}
}

// change returns the event that says which flags were given.
func (f clientFlags) change(operation events.Operation) *events.ClientChanged {
	change := &events.ClientChanged{
		Operation: operation, Client: f.Name, Scopes: namesOf(f.Scope), Audiences: f.Audience,
		RedirectURIs: f.RedirectURI, LogoutURIs: f.LogoutURI, PushHosts: f.PushHost, IDTokenAlg: terminal.Optional(f.IDTokenAlg),
		DisplayName: string(f.DisplayName), Public: f.Public,
		IDTokenClaims: namesOf(f.IDTokenClaims), ACR: terminal.Optional(f.ACR), SessionIdleTTL: string(f.SessionIdleTTL),
	}
	if f.BackchannelLogoutURI != "" {
		change.Backchannel = cmp.Or(clients.OriginOf(string(f.BackchannelLogoutURI)), nothing)
	}
	if change.Keys = f.keys.Thumbprints(); f.JWKSFile == nothing {
		change.Keys = []string{nothing}
	}
	if f.FAPI != nil {
		change.FAPI = strconv.FormatBool(*f.FAPI)
	}
	return change
}

// flagsOf returns the flags that would give a client its powers, by name. Thumbprints stand in for the file of its keys.
func flagsOf(p clients.Powers) flagValues {
	one := func(value string) []string {
		return slices.DeleteFunc([]string{value}, func(v string) bool { return v == "" })
	}
	return flagValues{
		"scope": namesOf(p.Scopes), "audience": p.Audiences, "push-host": p.PushHosts, "redirect-uri": p.RedirectURIs,
		"display-name": one(p.DisplayName), "public": one(terminal.UnlessZero(p.Public)), "logout-uri": p.LogoutURIs,
		"backchannel-logout-uri": one(p.BackchannelURI), "id-token-alg": one(p.Algorithm()),
		"id-token-claims": namesOf(p.IDTokenClaims), "acr": one(p.ACR),
		"jwks-file": one(strings.Join(p.Keys.Thumbprints(), " ")), "fapi": one(strconv.FormatBool(p.FAPI)),
		"session-idle-ttl": one(terminal.UnlessZero(time.Duration(p.SessionIdleTTL))),
	}
}
