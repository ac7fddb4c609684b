package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/subscription"
)

const (
	rebuildSchema    = "identity_rebuild"
	lockNotAvailable = "55P03"
)

// ErrRebuilding means that another rebuild is under way.
var ErrRebuilding = errors.New("another rebuild is running")

// Rebuild replays the log into new tables beside the live ones, and then swaps
// them in. Queries go on meanwhile. If it fails, the live tables are untouched.
// report hears what share of the log is done.
func (m *ReadModels) Rebuild(ctx context.Context, report func(share float64)) error {
	pooled, err := m.db.Acquire(ctx)
	if err != nil {
		return err
	}
	r := rebuild{ReadModels: m, conn: pooled.Hijack(), report: report}
	defer r.conn.Close(context.WithoutCancel(ctx))

	var alone bool
	if err := r.conn.QueryRow(ctx, `select pg_try_advisory_lock('readers'::regclass::oid::bigint)`).Scan(&alone); err != nil || !alone {
		return cmp.Or(err, ErrRebuilding)
	}
	// Closing would free the lock too, but only a moment after this returns.
	defer func() { _, _ = r.conn.Exec(ctx, `select pg_advisory_unlock_all()`) }()

	if _, err := r.conn.Exec(ctx, fmt.Sprintf(`drop schema if exists %[1]s cascade; create schema %[1]s;`, rebuildSchema)+
		forEachTable(`create table {new} (like {live} including all)`)); err != nil {
		return err
	}
	if err := r.copyToHead(ctx); err != nil {
		return err
	}
	if _, err := r.conn.Exec(ctx, forEachTable(`analyze {new}`)); err != nil {
		return err
	}
	for {
		if err := r.copyToHead(ctx); err != nil {
			return err
		}
		err := pgx.BeginFunc(ctx, r.conn, func(tx pgx.Tx) error { return r.swap(ctx, tx) })
		if refusal, _ := errors.AsType[*pgconn.PgError](err); refusal == nil || refusal.Code != lockNotAvailable {
			return err
		}
	}
}

type rebuild struct {
	*ReadModels
	conn   *pgx.Conn
	report func(share float64)
	at     eventstore.Position
}

func (r *rebuild) copyToHead(ctx context.Context) error {
	head, err := r.store.Head(ctx)
	if err == nil {
		r.at, err = r.copy(ctx, r.conn, head)
	}
	return err
}

func (r *rebuild) copy(ctx context.Context, db executor, until eventstore.Position) (eventstore.Position, error) {
	at := r.at
	for batch, err := range eventstore.Between(ctx, r.store, r.at, until) {
		if err != nil {
			return at, err
		}
		added, err := r.project(ctx, batch)
		if err != nil {
			return at, err
		}
		inserts, args, err := added.inserts(rebuildSchema+".", 1)
		if err != nil {
			return at, err
		}
		if _, err := db.Exec(ctx, `with moved as (select)`+inserts+` select`, args...); err != nil {
			return at, err
		}
		at = batch.End
		r.report(min(1, float64(at.Commit)/float64(until.Commit)))
	}
	return at, nil
}

// swap waits only briefly for its locks, since queries queue up behind it.
func (r *rebuild) swap(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `set local lock_timeout = '200ms'; set local idle_in_transaction_session_timeout = '2s';`+
		forEachTable(`lock table {live}`)); err != nil {
		return err
	}
	// Catching up with the live projector keeps the checkpoint from going back.
	var live eventstore.Position
	if err := tx.QueryRow(ctx, `with locked as materialized (select * from readers for update)
		select position from locked where name = $1 order by position`, subscription.Projector).Scan(&live); err != nil {
		return err
	}
	head, err := r.store.Head(ctx)
	if err != nil {
		return err
	}
	if head.Before(live) { // the log was restored to an earlier time, so both checkpoints come back to it
		live = head
	}
	at, err := r.copy(ctx, tx, live)
	if err != nil {
		return err
	}

	var schema string
	if err := tx.QueryRow(ctx, `select quote_ident(current_schema())`).Scan(&schema); err != nil {
		return err
	}
	replace := forEachTable(`drop table {live}; alter table {new} set schema ` + schema)
	if _, err := tx.Exec(ctx, replace+`drop schema `+rebuildSchema); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `update readers set position = case when name = $1 then $2 else least(position, $3) end`,
		subscription.Projector, at, head); err != nil {
		return err
	}
	return pruneMarks(ctx, tx)
}

func forEachTable(statement string) string {
	var script strings.Builder
	for _, name := range tables {
		script.WriteString(strings.NewReplacer("{live}", string(name), "{new}", rebuildSchema+"."+string(name)).Replace(statement) + ";")
	}
	return script.String()
}
