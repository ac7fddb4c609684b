package httpapi

import (
	"net/http"
	"strings"

	"pin.internal/identity/internal/events"
)

const (
	maxUserAgent = 512
	maxClientID  = 128
)

func platform(r *http.Request) events.Platform {
	switch p := events.Platform(strings.ToLower(r.Header.Get("X-Client-Platform"))); p {
	case events.Web, events.IOS, events.Android:
		return p
	default:
		return events.UnknownPlatform
	}
}

// device describes the caller. It refuses nothing; signing in checks the id too.
func (a *API) device(r *http.Request) events.Device {
	return events.Device{
		ID:        cut(r.Header.Get("X-Device-Id"), maxClientID),
		IPAddress: a.address(r).String(),
		UserAgent: cut(r.UserAgent(), maxUserAgent),
	}
}
