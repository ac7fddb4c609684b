package web

import (
	"time"

	"pin.internal/identity/internal/projections"
)

const (
	defaultPageSize = 100
	// MaxPageSize is the most items that one answer holds.
	MaxPageSize = 1000
	longestWait = time.Minute
)

// Page is one page of a list.
type Page[Item any] struct {
	Items      []Item  `json:"items"`
	NextCursor *string `json:"nextCursor"`
}

// Limit reads the size of a page.
func (f Findings) Limit(value string) int {
	return f.Number("limit", value, 1, MaxPageSize, defaultPageSize)
}

// LookAhead is how many items to fetch for a page. The extra one tells whether there is a next page.
func LookAhead(limit int) int { return limit + 1 }

// PageOf takes what was fetched with a lookAhead.
func PageOf[Item any](items []Item, lookedAhead int, cursorAt func(Item) string) Page[Item] {
	if len(items) < lookedAhead {
		return Page[Item]{Items: items}
	}
	items = items[:len(items)-1]
	return Page[Item]{items, new(cursorAt(items[len(items)-1]))}
}

// Wait reads for how many seconds a long poll may wait.
func (f Findings) Wait(value string) time.Duration {
	return f.Seconds("wait", value, 0, longestWait, 0)
}

// Cursor reads a place in a feed or a list.
func (f Findings) Cursor(value string) projections.Cursor {
	cursor, err := projections.ParseCursor(value)
	f.Check(err == nil, "cursor", WrongFormat)
	return cursor
}
