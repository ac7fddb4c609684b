package httpapi

import (
	"net/http"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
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

// device describes the caller. It cuts what is too long, and refuses nothing.
func (a *API) device(r *http.Request) events.Device {
	return events.Device{
		ID:        cut(r.Header.Get("X-Device-Id"), maxClientID),
		IPAddress: a.address(r).String(),
		UserAgent: cut(r.UserAgent(), maxUserAgent),
	}
}

// attempt reads what the headers say of a sign-in.
func (a *API) attempt(r *http.Request, f findings) user.Attempt {
	f.line("X-Device-Id", r.Header.Get("X-Device-Id"), maxClientID)
	return user.Attempt{
		Platform: platform(r), Device: a.device(r),
		Attribution: events.Attribution{AnonymousID: f.line("X-Anonymous-Id", r.Header.Get("X-Anonymous-Id"), maxClientID)},
	}
}
