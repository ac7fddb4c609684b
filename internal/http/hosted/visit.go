package hosted

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// policyWith has no form-action, since Chromium would hold the redirect to an app to it too.
func policyWith(scripts, framers string) string {
	return "default-src 'none'; style-src 'self'; script-src " + scripts + "; img-src 'self' data:; connect-src 'self'; " +
		"base-uri 'none'; frame-ancestors " + framers
}

var policy = policyWith("'self'", "'none'")

// visit is one request for a page. Templates use what it exports.
type visit struct {
	*API
	w    http.ResponseWriter
	r    *http.Request
	Lang words.Language
	Flow flow
	// Flash is what the last request has left to be shown.
	Flash flash
	// held is the browser's session, if it has one.
	held signin.Grant
	// person is whom the pages are shown to, and former the account of a session that turns out to have ended.
	person id.User
	former *user.User
	// form is the page on which a refusal is shown.
	form string
}

func (a *API) route(method, path, form string, p page) web.Route {
	handler := func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Referrer-Policy", "same-origin")
		v := &visit{API: a, w: w, r: r, form: form}
		if a.Home.Hostname() == "localhost" && strings.HasPrefix(r.Host, "127.0.0.1:") { // passkeys do not work on an address
			return v.redirect("http://" + a.Home.Host + r.URL.RequestURI())
		}
		malformed := r.ParseForm()
		ctx := r.Context()
		if v.chooseLanguage(r.Form.Get("ui_locales")) {
			ctx = commands.WithLanguage(ctx, v.Lang)
		}
		if err := a.Unfit(); err != nil {
			return v.showFailure(notBegun{err})
		}
		if malformed != nil || !v.readFlow() {
			return v.showFailure(errStaleLink)
		}
		if v.Flow.App != nil {
			ctx = commands.WithApp(ctx, v.Flow.App.App)
		}
		v.r = r.WithContext(ctx)
		if err := p(v); err != nil {
			return v.refuse(err)
		}
		return nil
	}
	return web.Route{Method: method, Path: path, Handler: handler, WhileUnfit: true, IsPage: true}
}

// chooseLanguage reports whether she or an app has picked one, over what the browser asks for.
func (v *visit) chooseLanguage(asked string) (spoken bool) {
	if v.Lang, spoken = v.Words.Match(web.MapAll(strings.Fields(asked), language.Make)...); spoken {
		v.setCookie(languageCookie, v.Lang.Tag.String(), 365*24*time.Hour)
	} else if v.Lang, spoken = v.Words.Match(language.Make(v.cookie(languageCookie))); !spoken {
		v.Lang = v.Language(v.r)
	}
	return spoken
}

// resume finds the browser's session. One that has ended is no failure.
func (v *visit) resume() error {
	if v.cookie(sessionCookie) == "" {
		return nil
	}
	grant, err := v.Sessions.Resume(v.r.Context(), secret.Text(v.cookie(sessionCookie)), v.Device(v.r))
	switch {
	case errors.Is(err, fault.RefreshInvalid):
		v.former = grant.User
		v.clearCookie(sessionCookie)
		return nil
	case err == nil:
		v.hold(grant)
	}
	return err
}

func (v *visit) hold(grant signin.Grant) {
	if v.held, v.person = grant, grant.User.Profile().ID; grant.Refresh == "" {
		return
	}
	v.setCookie(sessionCookie, grant.Refresh.Reveal(), grant.RefreshLife)
	v.setCookie(deviceCookie, v.deviceTokens().With(grant.DeviceToken).CookieValue(), user.KnownDeviceLife)
}

func (v *visit) bearer() token.Bearer { return v.held.BearerAt(v.Device(v.r)) }

func (v *visit) change(rule account.Rule) error {
	return v.Owners.Change(v.r.Context(), v.bearer(), rule)
}

func (v *visit) deviceTokens() web.DeviceTokens {
	return web.DeviceTokensIn(v.r, v.cookieName(deviceCookie))
}

// SignedIn reports whether the browser is.
func (v *visit) SignedIn() bool { return v.held.User != nil }

// Me returns what this browser may see of its account.
func (v *visit) Me() user.Profile { return v.held.User.ProfileFor(v.held.Session.ID, v.Now()) }

// IsPlanted reports whether a disowned device has set something.
func (v *visit) IsPlanted(setting events.Setting) bool {
	return slices.Contains(v.Me().Planted, setting)
}

// AppName returns an app's display name, or else its id.
func (v *visit) AppName(app events.App) string { return cmp.Or(v.DisplayName(app), string(app)) }

// DisplayName is empty for an app that has none.
func (v *visit) DisplayName(app events.App) string {
	client, _ := v.Clients.Find(v.r.Context(), string(app)) // one that cannot be read has none
	return client.DisplayName
}

// Support leads to the operator's. The setting was checked, and may be a tel: link.
func (v *visit) Support() template.URL { return template.URL(v.Words.Support) }

// CodesLeft counts the account's recovery codes.
func (v *visit) CodesLeft() int { return v.held.User.RecoveryCodesLeft() }

func (v *visit) typed(field string) string { return v.r.PostForm.Get(field) }

func (v *visit) redirect(to string) error {
	v.w.Header().Set("Location", to)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}
