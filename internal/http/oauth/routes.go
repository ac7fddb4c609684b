// Package oauth serves the parts of OAuth and OpenID Connect that programs call. Those that a browser visits are in hosted.
package oauth

import (
	"net/http"
	"slices"
	"strings"

	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/keys/keyring"
)

const (
	tokenPath         = "/oauth/token"
	introspectionPath = "/oauth/introspect"
	revocationPath    = "/oauth/revoke"
	pushPath          = "/oauth/par"
	backchannelPath   = "/oauth/bc-authorize"
	userinfoPath      = "/oauth/userinfo"
	openIDPath        = "/.well-known/openid-configuration"
	metadataPath      = "/.well-known/oauth-authorization-server"
	// accessKeysPath has only the keys of access tokens, which is all that the middlewares can read.
	accessKeysPath = "/.well-known/jwks.json"
)

// API is what these routes call.
type API struct {
	*web.Server
	Sessions signin.Sessions
	Keys     *keyring.Keyring
	Apps     RecentApps
	// PagesURL is where the hosted pages are.
	PagesURL string
}

// Routes returns the routes for apps and, if asked, those for machines.
func (a *API) Routes(forMachines bool) []web.Route {
	route := func(method, path string, h web.Handler) web.Route {
		return web.Route{Method: method, Path: path, Urgent: path == tokenPath, WhileUnfit: true, Handler: a.oauth(h)}
	}
	routes := []web.Route{
		route(http.MethodPost, tokenPath, a.issueTokens(forMachines)),
		route(http.MethodPost, pushPath, a.push),
		route(http.MethodPost, backchannelPath, a.askApproval),
		route(http.MethodPost, revocationPath, a.revoke),
		route(http.MethodGet, userinfoPath, a.userinfo),
		route(http.MethodPost, userinfoPath, a.userinfo),
	}
	if forMachines {
		routes = append(routes, route(http.MethodPost, introspectionPath, a.introspect))
	}
	return routes
}

// Published returns what anyone may read. forMachines says that machines are served at the issuer's URL too.
func (a *API) Published(forMachines bool) []web.Route {
	routes := []web.Route{
		a.Always(accessKeysPath, a.publishAccessKeys), a.Always(web.AllKeysPath, a.publishAllKeys),
		a.Always(metadataPath, a.describeServer(forMachines)), a.Always(openIDPath, a.describeServer(forMachines)),
	}
	if a.PathPrefix != "" { // RFC 8414 puts the issuer's path last
		routes = append(routes, a.Always(metadataPath+a.PathPrefix, a.describeServer(forMachines)))
	}
	return routes
}

// IsForAnyOrigin reports whether an app that runs in a page needs to call a path.
func IsForAnyOrigin(path string) bool {
	return strings.HasPrefix(path, metadataPath) ||
		slices.Contains([]string{tokenPath, pushPath, revocationPath, userinfoPath, openIDPath, accessKeysPath, web.AllKeysPath}, path)
}
