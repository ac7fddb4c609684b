package database

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"pin.internal/identity/internal/platform/wait"
)

const reconnectPause = 20 * time.Millisecond

// DB runs statements on a pool. It waits for a connection when the server
// grants too few, and drops them all when the server has turned read-only.
type DB struct {
	// Pool is for a library that manages connections itself. It bypasses the shares.
	Pool     *pgxpool.Pool
	capacity *capacity
	share    *share
	// held is the connection of an open transaction.
	held *pgxpool.Conn
}

// Share returns a DB that uses at most so many eighths of the connections. Give one to work
// that can get stuck behind a lock, so that connections are left for the log and for revocations.
func (db *DB) Share(eighths int64) *DB {
	size := whole / 8 * eighths
	return &DB{db.Pool, db.capacity, &share{size, semaphore.NewWeighted(size)}, db.held}
}

// Close ends every connection, for all shares.
func (db *DB) Close() { db.Pool.Close() }

// Exec is pgx's.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (tag pgconn.CommandTag, err error) {
	err = db.with(ctx, func(conn *pgxpool.Conn) error {
		tag, err = conn.Exec(ctx, sql, args...)
		return err
	})
	return tag, err
}

// QueryRow is pgx's. The query runs when the row is scanned.
func (db *DB) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return row(func(into ...any) error {
		return db.with(ctx, func(conn *pgxpool.Conn) error { return conn.QueryRow(ctx, sql, args...).Scan(into...) })
	})
}

// Query is pgx's, except that any error comes from the rows.
func (db *DB) Query(ctx context.Context, sql string, args ...any) pgx.Rows {
	conn, release, err := db.acquire(ctx)
	if err != nil {
		return &rows{err: err}
	}
	result, _ := conn.Query(ctx, sql, args...)
	return &rows{Rows: result, release: release}
}

// InTransaction commits if do succeeds.
func (db *DB) InTransaction(ctx context.Context, do func(pgx.Tx) error) error {
	return db.with(ctx, func(conn *pgxpool.Conn) error { return pgx.BeginFunc(ctx, conn, do) })
}

// Atomically is InTransaction for code that is written for a DB. That code must begin no transaction of its own.
func (db *DB) Atomically(ctx context.Context, do func(*DB) error) error {
	return db.with(ctx, func(conn *pgxpool.Conn) error {
		return pgx.BeginFunc(ctx, conn, func(pgx.Tx) error { return do(&DB{held: conn}) })
	})
}

// InBatch runs statements in one transaction and one round trip, so a frozen caller holds no lock.
func (db *DB) InBatch(ctx context.Context, batch *pgx.Batch) error {
	return db.with(ctx, func(conn *pgxpool.Conn) error { return conn.SendBatch(ctx, batch).Close() })
}

// Dedicated takes a connection out of the pool, for work that changes its session. Close it.
func (db *DB) Dedicated(ctx context.Context) (dedicated *pgx.Conn, _ error) {
	conn, giveBack, err := db.awaitConnection(ctx)
	if err != nil {
		return nil, err
	}
	defer giveBack()
	return conn.Hijack(), nil
}

// CheckWritable fails unless the server takes writes.
func (db *DB) CheckWritable(ctx context.Context) error {
	return db.with(ctx, func(conn *pgxpool.Conn) error {
		var writable bool
		if err := conn.QueryRow(ctx, `select current_setting('transaction_read_only') = 'off'`).Scan(&writable); err != nil || writable {
			return err
		}
		return errReadOnly
	})
}

// CheckRoom fails if the server's disk is full. It makes a query spill into a small file, which needs no lock and leaves nothing behind.
func (db *DB) CheckRoom(ctx context.Context) error {
	_, err := db.Exec(ctx, `set local work_mem = '64kB'; select count(*) from generate_series(1, 5000)`)
	if HasCode(err, diskFull) {
		return errors.New("the disk of the Postgres server is full")
	}
	return nil
}

func (db *DB) with(ctx context.Context, do func(*pgxpool.Conn) error) error {
	conn, release, err := db.acquire(ctx)
	if err != nil {
		return err
	}
	return release(do(conn))
}

// acquire's release takes the outcome of the connection's use, and returns the true one.
func (db *DB) acquire(ctx context.Context) (_ *pgxpool.Conn, release func(error) error, _ error) {
	if db.held != nil {
		return db.held, func(outcome error) error { return outcome }, nil
	}
	conn, giveBack, err := db.awaitConnection(ctx)
	return conn, func(outcome error) error {
		if takeUnreplicatedCommit(conn.Conn().PgConn()) {
			outcome = errUnreplicated
		}
		if isReadOnly(outcome) {
			db.Pool.Reset()
		}
		conn.Release()
		giveBack()
		return outcome
	}, err
}

func (db *DB) awaitConnection(ctx context.Context) (_ *pgxpool.Conn, giveBack func(), _ error) {
	for {
		giveBack, err := db.capacity.take(ctx, db.share)
		if err != nil {
			return nil, nil, fmt.Errorf("wait for a connection to Postgres: %w", err)
		}
		conn, err := db.Pool.Acquire(ctx)
		if err == nil {
			return conn, giveBack, nil
		}
		giveBack()
		if !HasCode(err, tooManyConnections) {
			return nil, nil, err
		}
		open := db.Pool.Stat()
		db.capacity.shrinkTo(open.AcquiredConns() + open.IdleConns())
		if !wait.For(ctx, reconnectPause) {
			return nil, nil, err
		}
	}
}
