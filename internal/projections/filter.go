package projections

import (
	"fmt"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// Filter picks a page of the ledger. A zero field matches all.
type Filter struct {
	User  id.User
	Actor id.User
	// Session is any session of the family. It and Reason apply to revocations only.
	Session id.Session
	Reason  events.Reason
	// Kind applies to the audit only.
	Kind     ActionKind
	From, To time.Time // To is excluded

	Order wire.Order
	After Cursor
	Limit int
}

// conditions builds a where clause from fixed SQL and bound values.
type conditions struct {
	clauses []string
	args    []any
}

func (c *conditions) add(wanted bool, clause string, arg any) {
	if wanted {
		c.args = append(c.args, arg)
		c.clauses = append(c.clauses, strings.ReplaceAll(clause, "?", fmt.Sprint("$", len(c.args))))
	}
}

func (c *conditions) where() string {
	return " where " + strings.Join(append(c.clauses, "true"), " and ")
}

func (f Filter) conditions(actorColumn string) *conditions {
	c := &conditions{}
	c.add(!f.User.IsZero(), "user_id = ?", f.User)
	c.add(!f.Actor.IsZero(), actorColumn+" = ?", f.Actor)
	c.add(!f.Session.IsZero(), "family_id = ?", id.FamilyOf(f.Session))
	c.add(f.Reason != "", "reason = ?", f.Reason)
	c.add(!f.From.IsZero(), "occurred_at >= ?", f.From)
	c.add(!f.To.IsZero(), "occurred_at < ?", f.To)
	return c
}

// page returns the SQL from "from" on, for one page of a table and one more row, which shows that there is a next page.
func (f Filter) page(t *table, c *conditions) (string, []any) {
	cursorRow := fmt.Sprintf("(select occurred_at, position from %s where position = ?)", t.name)
	after, order := "(occurred_at, position) > "+cursorRow, "occurred_at, position"
	switch f.Order {
	case wire.OldestFirst:
	case wire.NewestFirst:
		after, order = "(occurred_at, position) < "+cursorRow, "occurred_at desc, position desc"
	case wire.LogOrder:
		after, order = "position > ?", "position"
	}
	c.add(f.After.Position != eventstore.Position{}, after, f.After.Position)
	return fmt.Sprintf(" from %s%s order by %s limit %d", t.name, c.where(), order, f.Limit+1), c.args
}

// counts returns a query for a kind and an aggregate, in steps from f.From.
func (f Filter) counts(t *table, c *conditions, kindAndCount string, step time.Duration) (string, []any) {
	return fmt.Sprintf(`select date_bin($%d, occurred_at, $%d), %s from %s%s group by 1, 2 order by 1, 2`,
		len(c.args)+1, len(c.args)+2, kindAndCount, t.name, c.where()), append(c.args, step, f.From)
}
