package public

import (
	"net/http"

	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

const deviceCookie = "pin_device"

func visitorOf(c *web.Call, in signInInput) signin.Visitor {
	return signin.Visitor{
		Attempt:      user.Attempt{Phone: in.PhoneNumber, Platform: web.Platform(c.R), Device: c.Device(c.R), Key: c.Key},
		DeviceTokens: web.DeviceTokensIn(c.R, deviceCookie).With(in.DeviceToken),
	}
}

// renewDeviceCookie keeps it alive in a browser that cuts cookies to 7 days, as Safari may.
func (a *API) renewDeviceCookie(w http.ResponseWriter, r *http.Request) {
	if tokens := web.DeviceTokensIn(r, deviceCookie); len(tokens) > 0 {
		a.writeDeviceCookie(w, tokens)
	}
}

// writeDeviceCookie writes a copy for refreshes too. One wider path would also reach other services on the host.
func (a *API) writeDeviceCookie(w http.ResponseWriter, tokens web.DeviceTokens) {
	for _, path := range []string{"/api/investors/auth", "/api/v1/auth/refresh"} {
		http.SetCookie(w, &http.Cookie{
			Name: deviceCookie, Value: tokens.CookieValue(), Path: a.PathPrefix + path, MaxAge: web.WholeSeconds(user.KnownDeviceLife),
			HttpOnly: true, Secure: a.DevInbox == nil, SameSite: http.SameSiteStrictMode,
		})
	}
}
