// Package console serves the staff's page, and signs them in. The page calls the admin API, which holds each person to their roles.
//
// It sets no cookie. The page keeps its token where only its own origin can read it, so no other site or port can act with it.
package console

import (
	"bytes"
	"cmp"
	"embed"
	"net/http"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger/report"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

// assets has console.js, which is built from sdk/typescript/console.
//
//go:embed assets
var assets embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"

var errOff = web.Explained{Code: fault.NotFound, Detail: words.Key("staff.console_off")}

// API is what the console's routes call.
type API struct {
	*web.Server
	Sessions staff.Sessions
	// Provider is nil if staff come in by links.
	Provider *staff.Provider
	Audit    admin.Audit
	// Dev lets anyone enter in any role.
	Dev bool
}

// Routes takes what a proxy strips off the front of each path.
func (a *API) Routes(prefix string) []web.Route {
	file := func(name string) []byte {
		data, _ := assets.ReadFile("assets/" + name) // it is embedded
		return data
	}
	serving := func(kind string, data []byte) web.Handler {
		return func(w http.ResponseWriter, _ *http.Request) error { return web.Write(w, http.StatusOK, kind, data) }
	}
	page := serving("text/html; charset=utf-8", bytes.ReplaceAll(file("index.html"), []byte(`"/console`), []byte(`"`+prefix+"/console")))
	return []web.Route{
		a.route(http.MethodGet, "/assets/console.js", serving("text/javascript", file("console.js"))),
		a.route(http.MethodGet, "/assets/style.css", serving("text/css", append([]byte(report.Style), file("style.css")...))),
		a.route(http.MethodGet, "/assets/icon.svg", serving("image/svg+xml", file("icon.svg"))),
		a.route(http.MethodGet, "/api/ways", a.listWays),
		a.route(http.MethodPost, "/api/sign-in", a.Limited(a.begin)),
		a.route(http.MethodPost, "/api/enter", a.Limited(a.enter)),
		a.route(http.MethodPost, "/api/agents", nameAgents),
		a.route(http.MethodGet, "", page), a.route(http.MethodGet, "/{view:[a-z-]*}", page), a.route(http.MethodGet, "/{view}/{id}", page),
	}
}

func (a *API) route(method, path string, h web.Handler) web.Route {
	return web.Route{Method: method, Path: "/console" + path, Handler: func(w http.ResponseWriter, r *http.Request) error {
		if a.Provider == nil && !a.Dev {
			if sessions, err := a.Sessions.List(r.Context()); err != nil || len(sessions) == 0 {
				return cmp.Or[error](err, errOff)
			}
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		return h(w, r)
	}}
}

func nameAgents(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		Agents []string `json:"agents"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	return web.OK(w, web.MapAll(form.Agents, report.AgentName))
}
