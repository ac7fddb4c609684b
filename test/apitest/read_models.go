package apitest

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DumpReadModels returns the rows and indexes of every table that is not primary data or a cache.
func DumpReadModels(ctx context.Context, db *pgxpool.Pool) (string, error) {
	rows, _ := db.Query(ctx, `select tablename from pg_tables where schemaname = 'public' and tablename not in
		('events', 'deployment', 'keyring', 'vault', 'clients', 'readers', 'read_models', 'sms_budget',
		 'snapshots', 'goose_db_version') order by 1`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return "", err
	}
	var dump []string
	for _, table := range tables {
		rows, _ := db.Query(ctx, `select to_json(t)::text from `+table+` t union all select indexdef from pg_indexes
			where schemaname = 'public' and tablename = $1 order by 1`, table)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return "", err
		}
		dump = append(dump, lines...)
	}
	return strings.Join(dump, "\n"), nil
}
