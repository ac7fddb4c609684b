package projections

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"

	"pin.internal/identity/internal/eventstore"
)

// ErrBadCursor means that a cursor is not one that this service gave out.
var ErrBadCursor = errors.New("malformed cursor")

var cursorEncoding = base64.RawURLEncoding.Strict()

// Cursor is a place in a feed or a list. It is a log position, so it survives a rebuild.
type Cursor struct {
	Position eventstore.Position
	// Within, if not 0, says that only a part of the event at Position was delivered, and where to go on.
	Within uint32
}

func (c Cursor) String() string {
	return cursorEncoding.EncodeToString(binary.BigEndian.AppendUint32(c.Position.Bytes(), c.Within))
}

// ParseCursor reads what String wrote. The empty text is the start.
func ParseCursor(text string) (c Cursor, err error) {
	if text == "" {
		return c, nil
	}
	raw, err := cursorEncoding.DecodeString(text)
	if err != nil || len(raw) != eventstore.PositionSize+4 {
		return c, ErrBadCursor
	}
	c.Within = binary.BigEndian.Uint32(raw[eventstore.PositionSize:])
	err = c.Position.ScanBytes(raw[:eventstore.PositionSize])
	return c, err
}

// Poll asks a feed for what follows a cursor.
type Poll struct {
	After Cursor
	Limit int
	// Wait ends when the caller would rather have an empty page than wait.
	Wait context.Context
}

// FeedPage is a feed's answer.
type FeedPage[Item any] struct {
	Items   []Item
	Next    Cursor
	HasMore bool
}
