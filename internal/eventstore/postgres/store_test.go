package postgres_test

import (
	"context"
	"errors"
	"testing"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/eventstore/storetest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) (a, b eventstore.Store) {
		db := pgtest.Migrated(t)
		return postgres.New(db), postgres.New(db)
	})
}

func TestNoAppendOvertakesATransactionThatCommitsLate(t *testing.T) {
	ctx, db := t.Context(), pgtest.Migrated(t)
	// Under this default, an append that waited would not see what it waited for.
	name := db.Pool.Config().ConnConfig.Database
	if _, err := db.Exec(ctx, `alter database `+name+` set default_transaction_isolation = 'repeatable read'`); err != nil {
		t.Fatal(err)
	}
	db.Pool.Reset()
	store := postgres.New(db)
	late, err := db.Pool.Begin(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer late.Rollback(context.Background())
	if _, err := late.Exec(ctx, `select append_events('{t}', '{late}', '{0}', array[gen_random_uuid()],
		'{T}', '{1}', '{1}', '{null}', '{null}')`); err != nil {
		t.Fatal(err)
	}

	appended := make(chan error, 1)
	go func() { appended <- store.Append(ctx, storetest.Records("prompt", 0, 1)) }()
	for waiting := false; !waiting; {
		if len(appended) > 0 {
			t.Fatalf("the append did not wait: %v", <-appended)
		}
		if err := db.QueryRow(ctx, `select exists (select from pg_locks where locktype = 'advisory' and not granted)`).
			Scan(&waiting); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(late.Commit(ctx), <-appended); err != nil {
		t.Fatal(err)
	}

	for batch, err := range store.Subscribe(ctx, eventstore.Position{}) {
		if err != nil || len(batch.Records) != 2 || batch.Records[0].Stream != "late" {
			t.Errorf("got %+v, %v; want late, then prompt", batch.Records, err)
		}
		break
	}
}
