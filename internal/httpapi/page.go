package httpapi

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// page is one page of a list.
type page[Item any] struct {
	Items      []Item  `json:"items"`
	NextCursor *string `json:"nextCursor"`
}

func (f findings) limit(value string) int {
	return f.number("limit", value, 1, maxPageSize, defaultPageSize)
}

// lookAhead is how many items to fetch for a page. The extra one tells whether there is a next page.
func lookAhead(limit int) int { return limit + 1 }

// pageOf takes what was fetched with a lookAhead.
func pageOf[Item any](items []Item, lookedAhead int, cursorAt func(Item) string) page[Item] {
	if len(items) < lookedAhead {
		return page[Item]{Items: items}
	}
	items = items[:len(items)-1]
	return page[Item]{items, new(cursorAt(items[len(items)-1]))}
}
