package events

import (
	"strings"

	"pin.internal/identity/internal/platform/id"
)

const (
	userStreams  = "user-"
	adminStreams = "admin-"
)

// UserStream names the stream of all that concerns one user.
func UserStream(user id.User) string { return userStreams + user.String() }

// AdminStream names the stream of an admin's accesses that changed no user. That of
// the zero id is the service's own, for what has neither a user nor a named admin.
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
