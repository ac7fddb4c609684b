package web

import (
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// PageOf takes what was fetched with one item more than the limit. That one shows that there is a next page.
func PageOf[Item any](items []Item, limit int, cursorAt func(Item) string) wire.Page[Item] {
	if len(items) <= limit {
		return wire.Page[Item]{Items: items}
	}
	return wire.Page[Item]{Items: items[:limit], NextCursor: new(cursorAt(items[limit-1]))}
}

// Cursor reads a place in a feed or a list.
func (f FieldErrors) Cursor(value string) projections.Cursor {
	cursor, err := projections.ParseCursor(value)
	f.Check(err == nil, "cursor", WrongFormat)
	return cursor
}
