// Package migrations holds the database schema. Migrations only go forward.
package migrations

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/wait"
)

//go:embed *.sql
var files embed.FS

// ErrNotMigrated means that a database has no schema, or an older one.
var ErrNotMigrated = errors.New("the database lacks this release's schema: check IDENTITY_DATABASE_URL, or run `identity migrate`")

// Apply brings the schema up to date. Processes that start together take turns.
func Apply(ctx context.Context, db *database.DB) error {
	provider, err := newProvider(db)
	if err != nil {
		return err
	}
	defer provider.Close()
	if err := awaitEarlierReplicas(ctx, db, provider); err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return refuseLater(ctx, provider)
}

// ErrTooNew means that a later release has migrated the database. Its readers would stop while the replica said that it was ready.
var ErrTooNew = errors.New("a later release has migrated this database: run that release, or load a backup from before the upgrade")

func refuseLater(ctx context.Context, provider *goose.Provider) error {
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		return ErrTooNew
	}
	return err
}

// ErrInUse means that a migration would change the database under a replica that cannot read the result.
var ErrInUse = errors.New("a replica of an earlier release still runs on this database: stop every replica, migrate, and then start")

// awaitEarlierReplicas goes by the readers' leases. Replicas of every release renew them each second, and a dead one's run out.
func awaitEarlierReplicas(ctx context.Context, db *database.DB, provider *goose.Provider) error {
	for began := (*time.Time)(nil); ; wait.For(ctx, 100*time.Millisecond) {
		var held, renewed bool
		err := db.QueryRow(ctx, `select coalesce($1, now()), count(*) > 0, count(*) filter (where renewed_at > $1) > 0
			from readers where holder is not null and renewed_at > now() - interval '4s'`, began).Scan(&began, &held, &renewed)
		if database.HasCode(err, database.UndefinedTable) {
			return nil
		} else if err != nil || !held {
			return err
		}
		if pending, err := provider.HasPending(ctx); err != nil || !pending {
			return err
		} else if renewed {
			return ErrInUse
		}
	}
}

// Check fails with ErrNotMigrated if Apply has work to do. It writes nothing.
func Check(ctx context.Context, db *database.DB) error {
	// Asking goose would create its own table.
	var untouched bool
	if err := db.QueryRow(ctx, `select to_regclass($1) is null`, goose.DefaultTablename).Scan(&untouched); err != nil || untouched {
		return cmp.Or(err, ErrNotMigrated)
	}
	provider, err := newProvider(db)
	if err != nil {
		return err
	}
	defer provider.Close()
	if pending, err := provider.HasPending(ctx); err != nil || pending {
		return cmp.Or(err, ErrNotMigrated)
	}
	return refuseLater(ctx, provider)
}

func newProvider(db *database.DB) (*goose.Provider, error) {
	const retrySeconds, retries = 1, 300
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(retrySeconds, retries))
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(db.Pool), files, goose.WithSessionLocker(locker))
}
