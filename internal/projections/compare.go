package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Disagreement is a row in which a read model differs from the log. A field that the row lacks is zero.
type Disagreement struct {
	EventID id.Event
	User    id.User
	Problem string
}

// Comparison checks every read model against the log. It replays the events that it is
// given into temporary tables, and at the end compares those with the live ones.
type Comparison struct {
	replay
	// Behind names the models that are compared only as far as they have come.
	Behind []string
	owner  id.User
	// replayed is how far Add goes for each model: its bookmark when the comparison began.
	replayed bookmarks
	missing  []Disagreement
}

type bookmarks map[*model]bookmark

// Compare begins a comparison of one user's rows, or of all for the zero id. Close it.
func (m *ReadModels) Compare(ctx context.Context, owner id.User) (*Comparison, error) {
	head, err := m.store.Head(ctx)
	if err != nil {
		return nil, err
	}
	var waits sync.WaitGroup
	for _, model := range m.models {
		waits.Go(func() { _ = m.await(ctx, model) }) // its bookmark says how far it came
	}
	waits.Wait()

	copies, err := m.newReplay(ctx, m.models, "pg_temp.want_")
	if err != nil {
		return nil, err
	}
	c := &Comparison{replay: copies, owner: owner}
	if c.replayed, err = c.bookmarks(ctx, m.models); err == nil {
		err = c.createCopies(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	for _, model := range m.models {
		if c.replayed[model].at.Before(head) {
			c.Behind = append(c.Behind, model.name)
		}
	}
	return c, nil
}

// Close drops the temporary tables.
func (c *Comparison) Close() { _ = c.conn.Close(context.Background()) }

// bookmarks leaves out a model that has none yet.
func (c *Comparison) bookmarks(ctx context.Context, of []*model) (bookmarks, error) {
	all := bookmarks{}
	for _, model := range of {
		var stored bookmark
		switch err := c.conn.QueryRow(ctx, selectBookmark, model.name).Scan(&stored.at, &stored.key); {
		case err == nil:
			all[model] = stored
		case !errors.Is(err, pgx.ErrNoRows):
			return nil, err
		}
	}
	return all, nil
}

func (c *Comparison) createCopies(ctx context.Context) error {
	if _, err := c.conn.Exec(ctx, `set work_mem = '32MB'; set temp_buffers = '32MB'`); err != nil {
		return err
	}
	for model := range c.replayed {
		for _, t := range model.tables {
			key := ""
			if t.merge != "" {
				key = ", primary key (" + t.key + ")"
			}
			_, err := c.conn.Exec(ctx, fmt.Sprintf(`create temporary table want_%[1]s (like %[1]s%[2]s)`, t.name, key))
			if database.HasCode(err, database.UndefinedTable) {
				c.missing = append(c.missing, Disagreement{User: c.owner, Problem: "the table " + t.name + " is missing"})
				delete(c.replayed, model)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// Add takes the authentic events of the user's stream, or of the log: all up to the head as of Compare.
func (c *Comparison) Add(ctx context.Context, batches <-chan []events.Stored) error {
	return c.insert(ctx, between(nil, c.replayed), func(add func([]events.Stored) error) error {
		for stored := range batches {
			if err := add(stored); err != nil {
				return err
			}
		}
		return nil
	})
}

func between(after, until bookmarks) span {
	return func(m *model) (bookmark, eventstore.Position) {
		return bookmark{after[m].at, until[m].key}, until[m].at
	}
}

// Finish returns the first disagreements of each table.
func (c *Comparison) Finish(ctx context.Context) ([]Disagreement, error) {
	// The snapshot holds the live tables and their bookmarks still, while the copies are brought up to those.
	if _, err := c.conn.Exec(ctx, `begin isolation level repeatable read`); err != nil {
		return nil, err
	}
	now, err := c.bookmarks(ctx, slices.Collect(maps.Keys(c.replayed)))
	if err != nil {
		return nil, err
	}
	found := c.missing
	for _, model := range c.models {
		if _, compared := now[model]; !compared || len(model.tables) == 0 {
			continue
		}
		if now[model].key != c.replayed[model].key {
			return nil, fmt.Errorf("%w: the read models were put under new keys meanwhile", fault.Unavailable)
		}
		if err := c.catchUp(ctx, model, now[model]); err != nil {
			return nil, err
		}
		for _, t := range model.tables {
			differences, err := c.differences(ctx, t)
			if err != nil {
				return nil, fmt.Errorf("compare %s: %w", t.name, err)
			}
			found = append(found, differences...)
		}
	}
	return found, nil
}

func (c *Comparison) catchUp(ctx context.Context, m *model, until bookmark) error {
	return c.insert(ctx, between(c.replayed, bookmarks{m: until}), func(add func([]events.Stored) error) error {
		return c.eachBatch(ctx, c.owner, c.replayed[m].at, until.at, func(stored []events.Stored, _ eventstore.Position) error {
			return add(stored)
		})
	})
}

func (c *Comparison) differences(ctx context.Context, t *table) ([]Disagreement, error) {
	scope, args := "true", []any{}
	switch {
	case c.owner.IsZero():
	case t.ofUser != "":
		scope, args = t.ofUser, []any{c.owner}
	default:
		scope = fmt.Sprintf(`(%[1]s) in (select %[1]s from want_%[2]s)`, t.key, t.name)
	}
	ignored := cmp.Or(t.expired, "false")
	if t.erasable { // the key may go a moment before the rows, and the log cannot give them without it
		ignored += ` or user_id is not null and not exists (select from vault v where v.user_id = compared.user_id)`
	}
	found, _ := c.conn.Query(ctx, fmt.Sprintf(`
		select (row ->> 'event_id')::uuid, (row ->> 'user_id')::uuid, format('%%s: %[1]s, with (%[2]s) = %%s', problem, key)
		from (
			select coalesce(to_jsonb(want), to_jsonb(have)) as row, row(%[2]s) as key, case
				when have is null then 'a row is missing from the read model'
				when want is null then 'the read model has a row that the log does not'
				else 'the read model''s row differs from the event' end as problem
			from (select * from want_%[1]s compared where (%[4]s) is not true) want
			full join (select * from %[1]s compared where (%[4]s) is not true and %[3]s) have using (%[2]s)
			where row(want.*) is distinct from row(have.*)
			order by %[2]s limit 100
		) different`, t.name, t.key, scope, ignored), args...)
	return pgx.CollectRows(found, func(row pgx.CollectableRow) (d Disagreement, err error) {
		err = row.Scan(&d.EventID, &d.User, &d.Problem)
		d.User = cmp.Or(d.User, c.owner)
		return d, err
	})
}
