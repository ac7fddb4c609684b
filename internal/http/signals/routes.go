// Package signals serves the receivers of Shared Signals, as OpenID SSF 1.0 and RFC 8936 say.
package signals

import (
	"context"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/relay"
)

const (
	metadataPath = "/.well-known/ssf-configuration"
	streamPath   = "/ssf/stream"
	statusPath   = "/ssf/status"
	verifyPath   = "/ssf/verify"
	pollPath     = "/ssf/poll/"

	byPush, byPoll = "urn:ietf:rfc:8935", "urn:ietf:rfc:8936"
)

// ChangeRate bounds what one receiver can add to the audit and to its queue.
var ChangeRate = throttle.Rate{Count: 60, Period: time.Minute}

// API is what these routes call.
type API struct {
	*web.Server
	Relay   *relay.Relay
	Audit   admin.Audit
	Changes *throttle.Limiter[string]
}

type handler func(w http.ResponseWriter, r *http.Request, client string) error

// Routes returns them all. They belong at the issuer's URL, since a receiver may be another company's.
func (a *API) Routes() []web.Route {
	routes := []web.Route{
		a.Always(metadataPath, a.describe),
		a.route(http.MethodGet, streamPath, a.readStreams),
		a.route(http.MethodPost, streamPath, a.throttled(a.addStream)),
		a.route(http.MethodPatch, streamPath, a.throttled(a.changeStream)),
		a.route(http.MethodPut, streamPath, a.throttled(a.changeStream)),
		a.route(http.MethodDelete, streamPath, a.throttled(a.removeStream)),
		a.route(http.MethodGet, statusPath, a.readStatus),
		a.route(http.MethodPost, statusPath, a.throttled(a.setStatus)),
		a.route(http.MethodPost, verifyPath, a.throttled(a.verify)),
		a.route(http.MethodPost, pollPath+"{streamId}", a.poll),
	}
	if a.PathPrefix != "" { // the framework puts the issuer's path last
		routes = append(routes, a.Always(metadataPath+a.PathPrefix, a.describe))
	}
	return routes
}

func (a *API) route(method, path string, h handler) web.Route {
	scope := clients.SignalsManage
	if method == http.MethodGet || strings.HasPrefix(path, pollPath) {
		scope = clients.SignalsRead
	}
	return web.Route{Method: method, Path: path, Handler: func(w http.ResponseWriter, r *http.Request) error {
		client, err := a.AuthorizeMachine(r, scope)
		if err != nil {
			return err
		}
		return h(w, r, client.ID)
	}}
}

func (a *API) throttled(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request, client string) error {
		if err := a.Changes.Take(client); err != nil {
			return err
		}
		return h(w, r, client)
	}
}

func (a *API) urlOf(path string) string { return strings.TrimSuffix(a.Tokens.Issuer, "/") + path }

func (a *API) describe(w http.ResponseWriter, _ *http.Request) error {
	return web.OK(w, struct {
		Version       string              `json:"spec_version"`
		Issuer        string              `json:"issuer"`
		Keys          string              `json:"jwks_uri"`
		Configuration string              `json:"configuration_endpoint"`
		Status        string              `json:"status_endpoint"`
		Verification  string              `json:"verification_endpoint"`
		Methods       []string            `json:"delivery_methods_supported"`
		Schemes       []map[string]string `json:"authorization_schemes"`
		Subjects      string              `json:"default_subjects"`
	}{
		"1_0", a.Tokens.Issuer, a.urlOf(web.AllKeysPath), a.urlOf(streamPath), a.urlOf(statusPath), a.urlOf(verifyPath),
		[]string{byPush, byPoll}, []map[string]string{{"spec_urn": "urn:ietf:rfc:6749"}}, "ALL",
	})
}

// streamID takes any text that is not one of ours for a stream that does not exist.
func streamID(text string) (stream id.SignalStream, _ error) {
	if text == "" {
		return stream, web.FieldErrors{"stream_id": web.Required}
	} else if stream.UnmarshalText([]byte(text)) != nil {
		return stream, fault.NotFound
	}
	return stream, nil
}

func (a *API) stream(ctx context.Context, client, named string) (*relay.Stream, error) {
	stream, err := streamID(named)
	if err != nil {
		return nil, err
	}
	return a.Relay.Receivers.Stream(ctx, client, stream)
}
