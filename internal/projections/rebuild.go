package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/wait"
)

const (
	rebuildSchema                   = "identity_rebuild"
	queryCanceled, lockNotAvailable = "57014", "55P03"
	// swapPause lets through what has queued up behind a swap that did not get its locks.
	swapPause = 500 * time.Millisecond
)

// ErrRebuilding means that another rebuild is under way.
var ErrRebuilding = errors.New("another rebuild is running")

var errHeld = errors.New("a table is held by someone else")

// Rebuild replays the log into new tables beside the live ones, and then swaps
// them in. Queries go on meanwhile. If it fails, the live tables are untouched.
// report hears what share of the log is done.
func (m *ReadModels) Rebuild(ctx context.Context, report func(share float64)) error {
	return m.rebuild(ctx, m.models, report)
}

// Rekey is Rebuild for the models that hold keyed hashes.
func (m *ReadModels) Rekey(ctx context.Context, report func(share float64)) error {
	return m.rebuild(ctx, slices.DeleteFunc(slices.Clone(m.models), func(model *model) bool { return !model.hashed }), report)
}

func (m *ReadModels) rebuild(ctx context.Context, models []*model, report func(share float64)) error {
	copies, err := m.newReplay(ctx, models, rebuildSchema+".")
	if err != nil {
		return err
	}
	r := rebuild{replay: copies, report: report, bookmark: bookmark{key: m.keys.Current().Number}}
	defer r.conn.Close(context.WithoutCancel(ctx))

	var alone bool
	if err := r.conn.QueryRow(ctx, `select pg_try_advisory_lock('readers'::regclass::oid::bigint)`).Scan(&alone); err != nil || !alone {
		return cmp.Or(err, ErrRebuilding)
	}
	// Closing would free the lock too, but only a moment after this returns.
	defer func() { _, _ = r.conn.Exec(ctx, `select pg_advisory_unlock_all()`) }()

	create, analyze := fmt.Sprintf(`drop schema if exists %[1]s cascade; create schema %[1]s;`, rebuildSchema), ""
	for _, t := range r.tables() {
		create, analyze = create+t.schema(), analyze+"analyze "+t.name+";"
	}
	if err := r.onCopies(ctx, create); err != nil {
		return err
	}
	if err := r.copyToHead(ctx); err != nil {
		return err
	}
	if err := r.onCopies(ctx, analyze); err != nil {
		return err
	}
	for {
		if err := r.copyToHead(ctx); err != nil {
			return err
		}
		err := pgx.BeginFunc(ctx, r.conn, func(tx pgx.Tx) error { return r.swap(ctx, tx) })
		if !errors.Is(err, errHeld) && !database.HasCode(err, lockNotAvailable) {
			return err
		}
		if !wait.For(ctx, swapPause) {
			return ctx.Err()
		}
	}
}

type rebuild struct {
	replay
	report func(share float64)
	bookmark
}

// onCopies runs statements with the tables' names meaning the copies.
func (r *rebuild) onCopies(ctx context.Context, statements string) error {
	_, err := r.conn.Exec(ctx, `set search_path = `+rebuildSchema+`;`+statements+`; reset search_path`)
	return err
}

func (r *rebuild) copyToHead(ctx context.Context) error {
	head, err := r.store.Head(ctx)
	if err != nil {
		return err
	}
	if err := r.copy(ctx, head); err != nil {
		return err
	}
	r.at = head
	return nil
}

func (r *rebuild) copy(ctx context.Context, until eventstore.Position) error {
	whole := func(*model) (bookmark, eventstore.Position) { return r.bookmark, until }
	if err := r.insert(ctx, whole, func(add func([]events.Stored) error) error { return r.read(ctx, until, add) }); err != nil {
		return err
	}
	var prunes strings.Builder
	for _, t := range r.tables() {
		if t.expired != "" {
			prunes.WriteString(t.prune())
		}
	}
	return r.onCopies(ctx, prunes.String())
}

func (r *rebuild) read(ctx context.Context, until eventstore.Position, add func([]events.Stored) error) error {
	return r.eachBatch(ctx, id.User{}, r.at, until, func(stored []events.Stored, end eventstore.Position) error {
		for _, model := range r.models {
			if err := model.takeEffect(ctx, r.vault, stored); err != nil {
				return err
			}
		}
		if err := add(stored); err != nil {
			return err
		}
		r.report(min(1, float64(end.Commit)/float64(until.Commit)))
		return nil
	})
}

// lockSoon waits only briefly for all its locks together, since queries queue up behind it.
func lockSoon(ctx context.Context, tx pgx.Tx, what string) error {
	_, err := tx.Exec(ctx, `set local statement_timeout = '200ms'; lock table `+what+`; set local statement_timeout to default`)
	if database.HasCode(err, queryCanceled) {
		return errHeld
	}
	return err
}

// lockTables takes the copies, and those of the live tables that have not been dropped.
func (r *rebuild) lockTables(ctx context.Context, tx pgx.Tx) error {
	var names []string
	for _, t := range r.tables() {
		names = append(names, r.prefix+t.name)
		if found, err := exists(ctx, tx, t); err != nil {
			return err
		} else if found {
			names = append(names, t.name)
		}
	}
	return lockSoon(ctx, tx, strings.Join(names, ", "))
}

func (r *rebuild) swap(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `set local lock_timeout = '200ms'; set local idle_in_transaction_session_timeout = '2s'`); err != nil {
		return err
	}
	if err := lockSoon(ctx, tx, `read_models in exclusive mode`); err != nil {
		return err
	}
	// The projector now waits, so no bookmark is beyond this head, unless the log was restored to an earlier time.
	head, err := r.store.Head(ctx)
	if err != nil {
		return err
	}
	if err := r.copy(ctx, head); err != nil {
		return err
	}
	if err := r.lockTables(ctx, tx); err != nil {
		return err
	}
	for _, t := range r.tables() {
		if err := replace(ctx, tx, t); err != nil {
			return err
		}
	}
	if _, err := tx.Exec(ctx, `drop schema `+rebuildSchema); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `insert into read_models select unnest($1::text[]), $2, $3
		on conflict (name) do update set position = $2, key = $3`, namesOf(r.models), head, r.key)
	return err
}

// replace puts a rebuilt table in place, with the owner and grants of the live one. If that was dropped, it takes the log's.
func replace(ctx context.Context, tx pgx.Tx, t *table) error {
	rows, _ := tx.Query(ctx, `
		with live as (select * from pg_class where oid = coalesce(to_regclass($1), 'events'::regclass)),
		grants as (
			select '' as columns, (aclexplode(relacl)).* from live
			union all
			select format('(%I)', attname), (aclexplode(attacl)).* from pg_attribute where attrelid = to_regclass($1)
		)
		select format('drop table if exists %1$I; alter table %2$I.%1$I set schema %3$s; alter table %1$I owner to %4$s;',
			$1, $2::text, relnamespace::regnamespace, relowner::regrole) || coalesce((
				select string_agg(format('grant %s %s on %I to %s %s;', privilege_type, columns, $1,
					case grantee when 0 then 'public' else grantee::regrole::text end,
					case when is_grantable then 'with grant option' end), '')
				from grants), '')
		from live`, t.name, rebuildSchema)
	script, err := pgx.CollectExactlyOneRow(rows, pgx.RowTo[string])
	if err == nil {
		_, err = tx.Exec(ctx, script)
	}
	return err
}
