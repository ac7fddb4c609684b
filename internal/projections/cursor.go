package projections

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// ErrBadCursor means that a cursor does not have the form of one.
var ErrBadCursor = errors.New("malformed cursor")

var cursorEncoding = base64.RawURLEncoding.Strict()

// Cursor is a place in a feed or a list. It is a log position, so it survives a rebuild.
type Cursor struct {
	Position eventstore.Position
	// Within, if not 0, says that only a part of the event at Position was delivered, and where to go on.
	Within uint32
	// Event is the id of the event at Position. A restore gives positions out again, and this shows it.
	Event id.Event
}

const shortCursorSize = eventstore.PositionSize + 4

func (c Cursor) String() string {
	raw := binary.BigEndian.AppendUint32(c.Position.Bytes(), c.Within)
	if !c.Event.IsZero() {
		raw = append(raw, c.Event[:]...)
	}
	return cursorEncoding.EncodeToString(raw)
}

// ParseCursor reads what String wrote. The empty text is the start.
func ParseCursor(text string) (c Cursor, err error) {
	if text == "" {
		return c, nil
	}
	raw, err := cursorEncoding.DecodeString(text)
	if len(raw) == shortCursorSize+len(c.Event) {
		c.Event = id.Event(raw[shortCursorSize:])
	}
	if err != nil || len(raw) != shortCursorSize && c.Event.IsZero() {
		return c, ErrBadCursor
	}
	c.Within = binary.BigEndian.Uint32(raw[eventstore.PositionSize:])
	err = c.Position.ScanBytes(raw[:eventstore.PositionSize])
	return c, err
}

// eventAt returns the id of the event at a position, or zero if there is none.
type eventAt func(context.Context, eventstore.Position) (id.Event, error)

func eventInTable(db *database.DB, t *table) eventAt {
	return func(ctx context.Context, at eventstore.Position) (event id.Event, err error) {
		err = db.QueryRow(ctx, `select (select event_id from `+t.name+` where position = $1)`, at).Scan(&event)
		return event, err
	}
}

func (m *ReadModels) eventInLog() eventAt {
	return func(ctx context.Context, at eventstore.Position) (id.Event, error) {
		records, err := m.store.FetchAt(ctx, []eventstore.Position{at})
		if len(records) == 0 {
			return id.Event{}, err
		}
		return records[0].ID, err
	}
}

// check refuses a cursor from another history, after which events would be skipped.
func (find eventAt) check(ctx context.Context, c Cursor) error {
	found, err := find.cursor(ctx, c.Position)
	if err == nil && found != (Cursor{}) && (found.Event.IsZero() || c.Event != found.Event) {
		return fault.CursorExpired
	}
	return err
}

func (find eventAt) cursor(ctx context.Context, at eventstore.Position) (c Cursor, err error) {
	if c.Position = at; at != (eventstore.Position{}) {
		c.Event, err = find(ctx, at)
	}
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
