// Package wire holds the Go form of the contract in api/openapi.yaml: its routes, and the bodies that they take and give.
// Most of it is generated. It knows nothing of HTTP servers or of stores, so readers, commands and clients can all fill in or read a body.
package wire

import "strings"

// Route is one operation of the contract.
type Route struct {
	Method, Path string
	// Scope is what a machine client needs. It is empty if no such client may call the route.
	Scope string
}

// Page is one page of a list.
type Page[Item any] struct {
	Items      []Item  `json:"items"`
	NextCursor *string `json:"nextCursor"`
	// FollowCursor is where to wait for more, on the last page of revocations in log order.
	FollowCursor string `json:"followCursor,omitempty"`
	// ChainIntact comes with a timeline, and covers the stream up to the end of this page, less archived events that it did not read.
	ChainIntact *bool `json:"chainIntact,omitempty"`
	// FormerUnknown says that a search by number could not look for the accounts that had it.
	FormerUnknown bool `json:"formerUnknown,omitzero"`
}

// List is an answer that is never split into pages.
type List[Item any] struct {
	Items []Item `json:"items"`
}

// Feed is one answer of a feed.
type Feed[Item any] struct {
	Items   []Item `json:"items"`
	Cursor  string `json:"cursor"`
	HasMore bool   `json:"hasMore"`
}

// OrNull makes a zero value JSON's null.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// AdminPrefix is the start that the paths of all admin routes share.
const AdminPrefix = "/api/admin/v1"

// AdminPath returns the path of an admin route without AdminPrefix.
func (r Route) AdminPath() string { return strings.TrimPrefix(r.Path, AdminPrefix) }
