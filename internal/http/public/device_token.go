package public

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

// One cookie holds a browser's tokens for several accounts, the latest first.
const (
	deviceCookie    = "pin_device"
	tokensPerCookie = 10
)

var deviceTokenShape = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

type visitorForm struct {
	DeviceToken string `json:"deviceToken"`
}

func (a *API) visitor(r *http.Request, form visitorForm) signin.Visitor {
	v := signin.Visitor{Attempt: user.Attempt{Platform: web.Platform(r), Device: a.Device(r)}}
	for _, token := range append([]string{form.DeviceToken}, deviceCookies(r)...) {
		if deviceTokenShape.MatchString(token) { // any other is just unknown
			v.DeviceTokens = append(v.DeviceTokens, secret.Text(token))
		}
	}
	return v
}

func deviceCookies(r *http.Request) (tokens []string) {
	for _, cookie := range r.CookiesNamed(deviceCookie) {
		tokens = append(tokens, strings.Split(cookie.Value, ".")...)
	}
	tokens = slices.DeleteFunc(tokens, func(token string) bool { return !deviceTokenShape.MatchString(token) })
	return tokens[:min(len(tokens), tokensPerCookie)]
}

func (a *API) setDeviceCookie(w http.ResponseWriter, r *http.Request, token string) {
	tokens := slices.Insert(slices.DeleteFunc(deviceCookies(r), func(other string) bool { return other == token }), 0, token)
	a.writeDeviceCookie(w, tokens[:min(len(tokens), tokensPerCookie)])
}

// renewDeviceCookie keeps it alive in a browser that cuts cookies to 7 days, as Safari may.
func (a *API) renewDeviceCookie(w http.ResponseWriter, r *http.Request) {
	if tokens := deviceCookies(r); len(tokens) > 0 {
		a.writeDeviceCookie(w, tokens)
	}
}

// writeDeviceCookie writes a copy for refreshes too. One wider path would also reach other services on the host.
func (a *API) writeDeviceCookie(w http.ResponseWriter, tokens []string) {
	for _, path := range []string{"/api/investors/auth", "/api/v1/auth/refresh"} {
		http.SetCookie(w, &http.Cookie{
			Name: deviceCookie, Value: strings.Join(tokens, "."), Path: a.PathPrefix + path, MaxAge: web.WholeSeconds(user.KnownDeviceLife),
			HttpOnly: true, Secure: a.DevInbox == nil, SameSite: http.SameSiteStrictMode,
		})
	}
}
