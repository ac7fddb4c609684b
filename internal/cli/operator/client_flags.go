package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
)

// clientFlags are those of clients add and clients update.
type clientFlags struct {
	Name     string          `arg:"" help:"The client's id."`
	Scope    []clients.Scope `help:"admin (for pin-admin-system only), ledger:read, ledger:hold, sessions:read, sessions:follow, users:export, users:secrets, signals, or one of your own. For an app also account, profile, phone or email. May be repeated."`
	Audience []string        `placeholder:"NAME" help:"A service of your own that the client's tokens are for. For an app, pin lets them pass the gateways. May be repeated."`
	PushHost []string        `sep:"none" placeholder:"HOST" help:"A host to which the client may have its signals pushed, by https unless it starts with http://. May be repeated."`

	RedirectURI          []string          `name:"redirect-uri" sep:"none" placeholder:"URI" help:"Makes it an app that signs people in, and says where they return. May be repeated."`
	DisplayName          terminal.NonEmpty `placeholder:"NAME" help:"What the pages and messages call the app. Without it, the pages show its id."`
	Public               bool              `help:"The app runs in a browser or on a phone, so it has no secret."`
	LogoutURI            []string          `name:"logout-uri" sep:"none" placeholder:"URI" help:"Where people may return after signing out. May be repeated."`
	BackchannelLogoutURI terminal.NonEmpty `name:"backchannel-logout-uri" placeholder:"URI" help:"Where the app is told that one of its sessions has ended."`
	IDTokenAlg           *string           `name:"id-token-alg" enum:"RS256,ES256" placeholder:"NAME" help:"How its ID tokens are signed: RS256, which is the default, or ES256."`
}

// nothing is the value that empties a setting. An empty value does not, since it may be an unset shell variable.
const nothing = "none"

// Validate is called by the parser.
func (f clientFlags) Validate() error {
	for _, values := range [][]string{strings.Fields(clients.FormatScopes(f.Scope)), f.Audience, f.PushHost, f.RedirectURI, f.LogoutURI} {
		if len(values) > 1 && slices.Contains(values, nothing) {
			return fmt.Errorf("%s empties a setting, so it cannot stand beside other values", nothing)
		}
	}
	return nil
}

// applyTo replaces what the flags name, and leaves the rest.
func (f clientFlags) applyTo(p *clients.Powers) {
	replace(&p.Scopes, f.Scope)
	replace(&p.Audiences, f.Audience)
	replace(&p.PushHosts, f.PushHost)
	replace(&p.RedirectURIs, f.RedirectURI)
	replace(&p.LogoutURIs, f.LogoutURI)
	p.Public, p.IDTokenAlg = p.Public || f.Public, cmp.Or(terminal.Optional(f.IDTokenAlg), p.IDTokenAlg)
	if p.BackchannelURI = cmp.Or(string(f.BackchannelLogoutURI), p.BackchannelURI); p.BackchannelURI == nothing {
		p.BackchannelURI = ""
	}
	if p.DisplayName = cmp.Or(strings.TrimSpace(string(f.DisplayName)), p.DisplayName); p.DisplayName == nothing {
		p.DisplayName = ""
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
		Operation: operation, Client: f.Name, Scopes: strings.Fields(clients.FormatScopes(f.Scope)), Audiences: f.Audience,
		RedirectURIs: f.RedirectURI, LogoutURIs: f.LogoutURI, PushHosts: f.PushHost, IDTokenAlg: terminal.Optional(f.IDTokenAlg),
		DisplayName: string(f.DisplayName), Public: f.Public,
	}
	if f.BackchannelLogoutURI != "" {
		change.Backchannel = cmp.Or(clients.OriginOf(string(f.BackchannelLogoutURI)), nothing)
	}
	return change
}
