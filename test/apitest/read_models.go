package apitest

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
)

// DumpReadModels returns the rows and indexes of every table that is not primary data or a cache.
func DumpReadModels(ctx context.Context, db *database.DB) (string, error) {
	rows := db.Query(ctx, `select tablename from pg_tables where schemaname = 'public' and tablename not in
		('events', 'deployment', 'keyring', 'vault', 'numbers', 'clients', 'readers', 'recovery', 'replicas', 'read_models', 'sms_budget',
		 'snapshots', 'goose_db_version', 'log_state', 'priority_claims', 'short_lived',
		 'damaged_streams', 'given_up', 'audit_queue',
		 'key_generations', 'trees', 'tiles', 'archive_files', 'archived_streams', 'bases',
		'sms_outages', 'guesses', 'rsa_twins', 'former_keys', 'receivers', 'deliveries', 'staff_sessions', 'staff_requests') order by 1`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return "", err
	}
	var dump []string
	for _, table := range tables {
		rows := db.Query(ctx, `select to_json(t)::text from `+table+` t union all select indexdef from pg_indexes
			where schemaname = 'public' and tablename = $1 order by 1`, table)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return "", err
		}
		dump = append(dump, lines...)
	}
	return strings.Join(dump, "\n"), nil
}

// HasCaughtUp reports whether a reader has handled the log up to a position. Messages that Kafka refuses do not count.
func HasCaughtUp(ctx context.Context, db *database.DB, name subscription.Name, head eventstore.Position) (done bool) {
	if name == subscription.Projector {
		return db.QueryRow(ctx, `select count(*) = $2 from read_models where position >= $1`, head, projections.Count()).
			Scan(&done) == nil && done
	}
	if name == subscription.Tree {
		return db.QueryRow(ctx, `select position >= $1 from trees order by number desc limit 1`, head).Scan(&done) == nil && done
	}
	at, checkpointErr := subscription.Bookmark(ctx, db, name)
	waiting, _, err := relay.Queue{DB: db}.ForKafka(ctx)
	return checkpointErr == nil && err == nil && !at.Before(head) && waiting == 0
}
