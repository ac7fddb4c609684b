package hosted

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

// policy has no form-action, since Chromium would hold the redirect to an app to it too.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; frame-ancestors 'none'"

// visit is one request for a page. Templates use what it exports.
type visit struct {
	*API
	w    http.ResponseWriter
	r    *http.Request
	Lang language.Tag
	Flow flow
	// Flash is what the last request has left to be shown.
	Flash flash
	// held is the browser's session, if it has one.
	held signin.Grant
	// form is the page on which a refusal is shown.
	form string
}

func (a *API) route(method, path, form string, p page) web.Route {
	return web.Route{Method: method, Path: path, WhileUnfit: true, Handler: func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Referrer-Policy", "same-origin")
		v := &visit{API: a, w: w, r: r, form: form}
		if a.Home.Hostname() == "localhost" && strings.HasPrefix(r.Host, "127.0.0.1:") { // passkeys do not work on an address
			return v.redirect("http://" + a.Home.Host + r.URL.RequestURI())
		}
		malformed := r.ParseForm()
		v.chooseLanguage()
		v.r = r.WithContext(commands.WithLanguage(r.Context(), v.Lang))
		if err := a.Unfit(); err != nil {
			return v.showFailure(err)
		}
		if malformed != nil || !v.readFlow() {
			return v.showFailure(errStaleLink)
		}
		if err := p(v); err != nil {
			return v.refuse(err)
		}
		return nil
	}}
}

func (v *visit) chooseLanguage() {
	asked := strings.Fields(v.r.Form.Get("ui_locales"))
	i := slices.IndexFunc(asked, func(tag string) bool { return slices.Contains(web.Languages, baseOf(tag)) })
	if i >= 0 {
		v.Lang = baseOf(asked[i])
		v.setCookie(languageCookie, v.Lang.String(), 365*24*time.Hour)
	} else if v.Lang = baseOf(v.cookie(languageCookie)); !slices.Contains(web.Languages, v.Lang) {
		v.Lang = web.Language(v.r)
	}
}

func baseOf(tag string) language.Tag {
	base, _, _ := strings.Cut(tag, "-")
	return language.Make(base)
}

// resume finds the browser's session. One that has ended is no failure.
func (v *visit) resume() error {
	if v.cookie(sessionCookie) == "" {
		return nil
	}
	grant, err := v.Sessions.Resume(v.r.Context(), secret.Text(v.cookie(sessionCookie)), v.Device(v.r))
	switch {
	case errors.Is(err, fault.RefreshInvalid):
		v.clearCookie(sessionCookie)
		return nil
	case err == nil:
		v.hold(grant)
	}
	return err
}

func (v *visit) hold(grant signin.Grant) {
	if v.held = grant; grant.Refresh == "" {
		return
	}
	v.setCookie(sessionCookie, grant.Refresh.Reveal(), grant.RefreshLife)
	v.setCookie(deviceCookie, v.deviceTokens().With(grant.DeviceToken).CookieValue(), user.KnownDeviceLife)
}

func (v *visit) bearer() token.Bearer { return v.held.BearerAt(v.Device(v.r)) }

func (v *visit) deviceTokens() web.DeviceTokens {
	return web.DeviceTokensIn(v.r, v.cookieName(deviceCookie))
}

// SignedIn reports whether the browser is.
func (v *visit) SignedIn() bool { return v.held.User != nil }

// Me returns what this browser may see of its account.
func (v *visit) Me() user.Profile { return v.held.User.ProfileFor(v.held.Session.ID, v.Now()) }

// MyPasskeys returns those of the account.
func (v *visit) MyPasskeys() []user.Passkey { return v.held.User.Passkeys() }

// IsExposed reports whether a disowned device knows the account's PIN or password.
func (v *visit) IsExposed(secret events.Setting) bool { return slices.Contains(v.Me().Exposed, secret) }

// IsPlanted reports whether a disowned device has set something.
func (v *visit) IsPlanted(setting events.Setting) bool {
	return slices.Contains(v.Me().Planted, setting)
}

// IsPlantedPasskey is IsPlanted for one passkey.
func (v *visit) IsPlantedPasskey(p user.Passkey) bool { return v.held.User.IsPlanted(p.ID, v.Now()) }

// CodesLeft counts the account's recovery codes.
func (v *visit) CodesLeft() int { return v.held.User.RecoveryCodesLeft() }

func (v *visit) typed(field string) string { return v.r.PostForm.Get(field) }

func (v *visit) redirect(to string) error {
	v.w.Header().Set("Location", to)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}
