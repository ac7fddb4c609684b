package projections

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
)

var errBookmarkMoved = errors.New("another replica or a rebuild has taken over the bookmark")

// largeBatch shows that the projector is behind. Such a batch is worth a second statement, which another core of Postgres runs.
const largeBatch = 256

// write moves the followers on to the end of a batch.
func (p *projector) write(
	ctx context.Context, timeout time.Duration, followers []*follower, stored []events.Stored, end eventstore.Position,
) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// In one order, so that there are few different statements to prepare.
	slices.SortFunc(followers, func(a, b *follower) int { return strings.Compare(a.name, b.name) })
	var (
		models []*model
		lanes  [2][]*follower
	)
	for _, f := range followers {
		if err := f.takeEffect(ctx, p.vault, stored); err != nil {
			return err
		}
		lane := &lanes[0]
		if f.hashed && len(stored) >= largeBatch {
			lane = &lanes[1]
		}
		models, *lane = append(models, f.model), append(*lane, f)
	}
	if err := p.openFor(ctx, models, stored); err != nil {
		return err
	}
	var writes errgroup.Group
	for _, lane := range lanes {
		if len(lane) > 0 {
			writes.Go(func() error { return p.writeTogether(ctx, lane, stored, end) })
		}
	}
	return writes.Wait()
}

// writeTogether stores each follower's rows together with its bookmark. A bookmark moves
// only from where it was expected, so a replica that wakes from a freeze writes nothing.
func (p *projector) writeTogether(ctx context.Context, followers []*follower, stored []events.Stored, end eventstore.Position) error {
	var (
		names, prunes []string
		expected      [][]byte
		keys          []int
	)
	for _, f := range followers {
		names, expected, keys = append(names, f.name), append(expected, f.at.Bytes()), append(keys, f.key)
	}
	s := statement{args: []any{names, expected, end, subscription.Projector, p.lease.Holder(), keys}, steps: []string{`moved as (
		update read_models set position = $3
		where (name, position, key) in (select * from unnest((select $1::text[]), (select $2::bytea[]), (select $6::integer[])))
			and exists (select from readers where name = $4 and holder = $5)
		returning name)`}}
	for _, f := range followers {
		added, err := p.rowsBetween(f.model, stored, f.bookmark, end)
		if err != nil {
			return err
		}
		s.insert(f.model, added, "", "'"+f.name+"' in (select name from moved)")
		for t := range added.byTable {
			if t.expired != "" {
				prunes = append(prunes, t.prune())
			}
		}
	}
	var moved []string
	if err := p.db.QueryRow(ctx, s.then(`select array(select name from moved)`), s.args...).Scan(&moved); err != nil {
		return err
	}
	for _, f := range followers {
		if slices.Contains(moved, f.name) {
			f.at = end
			p.progress[f.model].hint()
		}
	}
	if len(moved) < len(followers) {
		return errBookmarkMoved
	}
	for _, prune := range prunes {
		if _, err := p.db.Exec(ctx, prune); err != nil {
			return err
		}
	}
	return nil
}

// install returns a model's bookmark. If it has none, the model is new, and gets one with its tables.
func (m *ReadModels) install(ctx context.Context, model *model) (c bookmark, err error) {
	err = m.db.QueryRow(ctx, selectBookmark, model.name).Scan(&c.at, &c.key)
	if !errors.Is(err, pgx.ErrNoRows) {
		return c, err
	}
	c.key = m.keys.Current().Number
	return c, m.db.InTransaction(ctx, func(tx pgx.Tx) error {
		// This goes first, as in a rebuild's swap, or the two could each wait for the other.
		_, err := tx.Exec(ctx, `insert into read_models values ($1, $2, $3) on conflict do nothing`, model.name, c.at, c.key)
		if err != nil {
			return err
		}
		for _, t := range model.tables {
			if found, err := exists(ctx, tx, t); err != nil {
				return err
			} else if found {
				continue
			}
			if _, err := tx.Exec(ctx, t.schema()); err != nil {
				return err
			}
		}
		return nil
	})
}

func exists(ctx context.Context, tx pgx.Tx, t *table) (found bool, err error) {
	err = tx.QueryRow(ctx, `select to_regclass($1) is not null`, t.name).Scan(&found)
	return found, err
}
