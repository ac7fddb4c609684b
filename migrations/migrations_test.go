package migrations_test

import (
	"errors"
	"testing"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/migrations"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestProcessesThatStartTogetherAllMigrate(t *testing.T) {
	url := pgtest.EmptyDatabase(t)
	var starts errgroup.Group
	for range 3 {
		pool := pgtest.Connect(t, url)
		starts.Go(func() error { return migrations.Apply(t.Context(), pool) })
	}
	if err := starts.Wait(); err != nil {
		t.Fatal(err)
	}
	var readers int
	if err := pgtest.Connect(t, url).QueryRow(t.Context(), `select count(*) from readers`).Scan(&readers); err != nil || readers != 7 {
		t.Errorf("got %d readers, %v; want 7", readers, err)
	}
}

func TestNoMigrationRunsUnderAReplicaOfAnEarlierRelease(t *testing.T) {
	db := pgtest.Migrated(t)
	exec := func(statement string) {
		if _, err := db.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	exec(`update readers set holder = 'running', renewed_at = now() + interval '1h' where name = 'projector'`)
	if err := migrations.Apply(t.Context(), db); err != nil {
		t.Error("beside a replica of this release:", err)
	}
	exec(`delete from goose_db_version where version_id = (select max(version_id) from goose_db_version)`)
	if err := migrations.Apply(t.Context(), db); !errors.Is(err, migrations.ErrInUse) {
		t.Error("beside an earlier one:", err)
	}
}

func TestADatabaseOfALaterReleaseIsRefused(t *testing.T) {
	db := pgtest.Migrated(t)
	if _, err := db.Exec(t.Context(), `insert into goose_db_version (version_id, is_applied) values (9999, true)`); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{migrations.Check(t.Context(), db), migrations.Apply(t.Context(), db)} {
		if !errors.Is(err, migrations.ErrTooNew) {
			t.Errorf("got %v", err)
		}
	}
}
