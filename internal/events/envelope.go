package events

import (
	"strings"
	"time"

	"pin.internal/identity/internal/id"
)

// Envelope is what every event says about its circumstances.
type Envelope struct {
	Version     int       `json:"version"`
	At          time.Time `json:"at"`
	Actor       Actor     `json:"actor"`
	Traceparent string    `json:"traceparent,omitempty"`
}

// TraceID returns the trace's part of Traceparent.
func (e Envelope) TraceID() string {
	if parts := strings.Split(e.Traceparent, "-"); len(parts) == 4 {
		return parts[1]
	}
	return ""
}

// ActorKind says in what capacity someone acted.
type ActorKind string

// The kinds of actor.
const (
	// Anonymous is whoever signs in or presents a refresh token.
	Anonymous ActorKind = "anonymous"
	Owner     ActorKind = "user"
	Admin     ActorKind = "admin"
)

// Actor is who caused an event.
type Actor struct {
	Kind     ActorKind `json:"kind"`
	ID       id.User   `json:"id,omitzero"`
	ClientID string    `json:"clientId,omitempty"`
}
