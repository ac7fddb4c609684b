// Package wire holds the bodies that the API and its Go clients share. api/openapi.yaml is their contract.
// It imports nothing of the server, so that a client links no database driver.
package wire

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

// Feed is one answer of a feed.
type Feed[Item any] struct {
	Items   []Item `json:"items"`
	Cursor  string `json:"cursor"`
	HasMore bool   `json:"hasMore"`
}

// Search asks which accounts one of an address, a device and an email has touched.
type Search struct {
	IPAddress string `json:"ipAddress,omitempty"`
	DeviceID  string `json:"deviceId,omitempty"`
	Email     string `json:"email,omitempty"`
	From      string `json:"from,omitempty"`
	To        string `json:"to,omitempty"`
	Cursor    string `json:"cursor,omitempty"`
	Limit     *int   `json:"limit"`
}

// OrNull makes a zero value JSON's null.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
