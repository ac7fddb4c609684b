package projections

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// listed is a page of one of the ledger's lists.
type listed[Item any] struct {
	wire.Page[*Item]
	// positions has that of each item's event, and last is the cursor of the last item.
	positions []eventstore.Position
	last      Cursor
}

// list reads a page of a table. fields says where in an item each of the columns goes.
func list[Item any](
	ctx context.Context, db *database.DB, t *table, f Filter, c *conditions, columns string, fields func(*Item) []any,
) (l listed[Item], _ error) {
	if err := eventInTable(db, t).check(ctx, f.After); err != nil {
		return l, err
	}
	from, args := f.page(t, c)
	rows := db.Query(ctx, `select position, event_id, `+columns+from, args...)
	defer rows.Close()
	for l.Items = []*Item{}; rows.Next(); {
		if len(l.Items) == f.Limit {
			l.NextCursor = new(l.last.String())
			break
		}
		item := new(Item)
		if err := rows.Scan(append([]any{&l.last.Position, &l.last.Event}, fields(item)...)...); err != nil {
			return l, err
		}
		l.Items, l.positions = append(l.Items, item), append(l.positions, l.last.Position)
	}
	return l, rows.Err()
}

// comments are those of a page, as they are read: sealed, and each with the place that it opens into.
type comments []*comment

type comment struct {
	owner id.User
	text  events.Personal[string]
	into  **string
}

// columns returns where a row's user_id and comment go.
func (all *comments) columns(into **string) []any {
	c := &comment{into: into}
	*all = append(*all, c)
	return []any{&c.owner, &c.text.Sealed}
}

// open leaves a comment blank if it does not open, so that one edited row cannot hide the page. Verify names it.
func (all comments) open(ctx context.Context, v *vault.Vault) error {
	var owners []id.User
	for _, c := range all {
		if !c.text.IsZero() {
			owners = append(owners, c.owner)
		}
	}
	keys, err := v.Keys(ctx, owners)
	for _, c := range all {
		if c.text.Open(events.KeysAbout(c.owner, keys[c.owner], v.ServiceKey()).Person) == nil && c.text.Value != "" {
			*c.into = &c.text.Value
		}
	}
	return err
}
