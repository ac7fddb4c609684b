package web

import (
	"net/http"
	"slices"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/wire"
)

// The longest that a header is kept, in characters.
const (
	maxUserAgent = 512
	MaxClientID  = 128
)

// Platform returns the kind of client that the caller says it is.
func Platform(r *http.Request) events.Platform {
	named := events.Platform(strings.ToLower(r.Header.Get("X-Client-Platform")))
	if slices.Contains([]events.Platform{events.Web, events.IOS, events.Android}, named) {
		return named
	}
	return events.UnknownPlatform
}

// Located adds where a device is.
func (s *Server) Located(device wire.Device) wire.Device {
	device.Location = s.Atlas.Locate(device.IPAddress)
	return device
}

// Device describes the caller. It cuts what is too long, and refuses nothing.
func (s *Server) Device(r *http.Request) events.Device {
	return events.Device{
		ID:        cut(r.Header.Get("X-Device-Id"), MaxClientID),
		IPAddress: s.address(r).String(),
		UserAgent: cut(r.UserAgent(), maxUserAgent),
	}
}
