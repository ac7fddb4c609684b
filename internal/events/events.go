// Package events defines the domain events and their stored form.
//
// What is stored is stored for ever. A type's name and fields never change
// meaning; the golden files in testdata pin them.
package events

import (
	"strings"
	"time"

	"pin.internal/identity/internal/id"
)

// Event is a fact about one user, or about one admin's access.
type Event interface {
	// Type is the stored name.
	Type() string
}

// constructors holds every type that can be read.
var constructors = byType(
	newOf[UserRegistered], newOf[UserRenamed], newOf[EmailChanged], newOf[UserStatusChanged], newOf[UserErased],
	newOf[CredentialSet], newOf[TwoFactorSet], newOf[SecurityReset],
	newOf[CodeRequested], newOf[CodeNotSent], newOf[SignInFailed], newOf[UserLockedOut], newOf[UserSignedIn],
	newOf[SessionRotated], newOf[SessionRevoked],
	newOf[AdminActed], newOf[AdminAccessed],
)

func newOf[T any, P interface {
	*T
	Event
}]() Event {
	return P(new(T))
}

func byType(list ...func() Event) map[string]func() Event {
	index := map[string]func() Event{}
	for _, construct := range list {
		index[construct().Type()] = construct
	}
	return index
}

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

const (
	userStreams  = "user-"
	adminStreams = "admin-"
)

// UserStream names the stream of all that concerns one user.
func UserStream(user id.User) string { return userStreams + user.String() }

// AdminStream names the stream of an admin's accesses that changed no user.
func AdminStream(admin id.User) string { return adminStreams + admin.String() }

// StreamOwner returns the user or admin of a stream, and false for a stream that is not this service's.
func StreamOwner(stream string) (id.User, bool) {
	var owner id.User
	text, ours := strings.CutPrefix(stream, userStreams)
	if !ours {
		text, ours = strings.CutPrefix(stream, adminStreams)
	}
	ours = ours && owner.UnmarshalText([]byte(text)) == nil
	return owner, ours
}
