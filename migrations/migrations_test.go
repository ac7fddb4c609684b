package migrations_test

import (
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
	if err := pgtest.Connect(t, url).QueryRow(t.Context(), `select count(*) from readers`).Scan(&readers); err != nil || readers != 5 {
		t.Errorf("got %d readers, %v; want 5", readers, err)
	}
}
