package web

import (
	"time"

	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

const (
	defaultPageSize = 100
	// MaxPageSize is the most items that one answer holds.
	MaxPageSize = 1000
	longestWait = time.Minute
)

// Limit reads the size of a page.
func (f FieldErrors) Limit(value string) int {
	return f.Number("limit", value, 1, MaxPageSize, defaultPageSize)
}

// PageOf takes what was fetched with one item more than the limit. That one shows that there is a next page.
func PageOf[Item any](items []Item, limit int, cursorAt func(Item) string) wire.Page[Item] {
	if len(items) <= limit {
		return wire.Page[Item]{Items: items}
	}
	return wire.Page[Item]{Items: items[:limit], NextCursor: new(cursorAt(items[limit-1]))}
}

// Wait reads for how many seconds a long poll may wait.
func (f FieldErrors) Wait(value string) time.Duration {
	return f.Seconds("wait", value, 0, longestWait, 0)
}

// Cursor reads a place in a feed or a list.
func (f FieldErrors) Cursor(value string) projections.Cursor {
	cursor, err := projections.ParseCursor(value)
	f.Check(err == nil, "cursor", WrongFormat)
	return cursor
}
