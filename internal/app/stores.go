package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"pin.internal/identity/internal/clients"
	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/keyring"
	"pin.internal/identity/internal/reader"
	"pin.internal/identity/internal/seal"
	"pin.internal/identity/internal/vault"
	"pin.internal/identity/migrations"
)

// PostgresEventStore stands in place of a URL, and keeps the log in the service's own database.
const PostgresEventStore = "postgres"

// Stores is where the service keeps its data.
type Stores struct {
	DB     *pgxpool.Pool
	Keys   *keyring.Keyring
	Events eventstore.Store // nil until OpenEvents
	Now    func() time.Time

	closeEvents func()
}

// OpenStores connects to Postgres, migrates it and opens the keyring.
func OpenStores(ctx context.Context, databaseURL string, masterKey *seal.Box, now func() time.Time) (*Stores, error) {
	db, err := database.Connect(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	s := &Stores{DB: db, Now: now, closeEvents: func() {}}
	if err = migrations.Apply(ctx, db); err == nil {
		s.Keys, err = keyring.Open(ctx, db, masterKey, now)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return s, nil
}

// OpenEvents opens the log. It refuses another kind than the database was first used with.
func (s *Stores) OpenEvents(ctx context.Context, url string, log *slog.Logger) error {
	kind := "esdb"
	if url == PostgresEventStore {
		kind = PostgresEventStore
	}
	var recorded string
	if err := s.DB.QueryRow(ctx, `insert into deployment (event_store) values ($1)
		on conflict (singleton) do update set singleton = true returning event_store`, kind).Scan(&recorded); err != nil {
		return err
	}
	if recorded != kind {
		return fmt.Errorf("IDENTITY_EVENTSTORE_URL names %s, but this database belongs to an event log in %s", kind, recorded)
	}
	if kind == PostgresEventStore {
		s.Events = postgres.New(s.DB)
		return nil
	}
	store, err := esdb.Open(url, log)
	if err != nil {
		return err
	}
	s.Events, s.closeEvents = store, store.Close
	return nil
}

// CheckCheckpoints refuses a log that ends before what was already read of it.
// The readers would skip the next events, revocations among them.
func (s *Stores) CheckCheckpoints(ctx context.Context) error {
	for _, name := range []reader.Name{reader.Projector, reader.Relay} {
		at, readErr := reader.Checkpoint(ctx, s.DB, name)
		head, headErr := s.Events.Head(ctx)
		if err := errors.Join(readErr, headErr); err != nil {
			return err
		}
		if head.Before(at) {
			return fmt.Errorf("the event log ends at %s, but the %s has read to %s: this is another log, or it was restored "+
				"to an earlier time; if that is meant, run `identity projections rebuild`", head, name, at)
		}
	}
	return nil
}

// Clients returns the register of machine clients.
func (s *Stores) Clients() clients.Register {
	return clients.Register{DB: s.DB, Key: s.Keys.ClientSecrets}
}

// Vault returns the table of people's keys.
func (s *Stores) Vault() *vault.Vault { return vault.New(s.DB, s.Keys) }

// Close ends every connection.
func (s *Stores) Close() {
	s.closeEvents()
	s.DB.Close()
}
