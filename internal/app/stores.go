package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/subscription"
)

// PostgresEventStore stands in place of a URL, and keeps the log in the service's own database.
const PostgresEventStore = "postgres"

// Stores is where the service keeps its data.
type Stores struct {
	DB     *pgxpool.Pool
	Keys   *keyring.Keyring
	Events eventstore.Store // nil until OpenEvents
	Now    func() time.Time

	kind        string
	closeEvents func()
}

// Schema is migrations.Apply for a caller that may set a database up, and otherwise migrations.Check.
type Schema func(context.Context, *pgxpool.Pool) error

// OpenStores connects to Postgres and opens the keyring.
func OpenStores(ctx context.Context, databaseURL string, schema Schema, masterKey *seal.Box, now func() time.Time) (*Stores, error) {
	db, err := database.Connect(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	s := &Stores{DB: db, Now: now, closeEvents: func() {}}
	if err = schema(ctx, db); err == nil {
		s.Keys, err = keyring.Open(ctx, db, masterKey, now)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return s, nil
}

// CheckEventStoreURL validates an EventStoreDB connection string without connecting.
func CheckEventStoreURL(url string) error { return esdb.CheckURL(url) }

// OpenEvents opens the log. It refuses another kind than the database is bound to.
func (s *Stores) OpenEvents(ctx context.Context, url string, log *slog.Logger) error {
	if url == PostgresEventStore {
		s.Events, s.kind = postgres.New(s.DB), PostgresEventStore
		return s.checkKind(ctx)
	}
	store, err := esdb.Open(url, log)
	if err != nil {
		return err
	}
	s.Events, s.kind, s.closeEvents = store, "esdb", store.Close
	return s.checkKind(ctx)
}

// BindToLog ties the database to the open kind of log for good. The log must answer first, so that a mistyped URL binds nothing.
func (s *Stores) BindToLog(ctx context.Context) error {
	if _, err := s.Events.Head(ctx); err != nil {
		return err
	}
	if _, err := s.DB.Exec(ctx, `insert into deployment (event_store) values ($1) on conflict do nothing`, s.kind); err != nil {
		return err
	}
	return s.checkKind(ctx)
}

func (s *Stores) checkKind(ctx context.Context) error {
	var bound string
	if err := s.DB.QueryRow(ctx, `select coalesce((select event_store from deployment), $1)`, s.kind).Scan(&bound); err != nil {
		return err
	}
	if bound != s.kind {
		return fmt.Errorf("IDENTITY_EVENTSTORE_URL names %s, but this database belongs to an event log in %s", s.kind, bound)
	}
	return nil
}

// CheckCheckpoints refuses a log that ends before what was already read of it.
// The readers would skip the next events, revocations among them.
func (s *Stores) CheckCheckpoints(ctx context.Context) error {
	projected, projectorErr := s.ReadModels().FurthestCheckpoint(ctx)
	relayed, relayErr := subscription.Checkpoint(ctx, s.DB, subscription.Relay)
	head, headErr := s.Events.Head(ctx)
	if err := errors.Join(projectorErr, relayErr, headErr); err != nil {
		return err
	}
	if head.Before(projected) || head.Before(relayed) {
		return fmt.Errorf("the event log ends at %s, but the projector has read to %s and the relay to %s: this is another log, "+
			"or it was restored to an earlier time; if that is meant, run `identity projections rebuild`", head, projected, relayed)
	}
	return nil
}

// Clients returns the register of machine clients.
func (s *Stores) Clients() clients.Register {
	return clients.Register{DB: s.DB, Key: s.Keys.ClientSecrets}
}

// Vault returns the table of people's keys.
func (s *Stores) Vault() *vault.Vault { return vault.New(s.DB, s.Keys) }

// ReadModels returns the read side. The log must be open.
func (s *Stores) ReadModels() *projections.ReadModels {
	return projections.New(s.DB, s.Events, s.Vault(), s.Now)
}

// RelayLag returns the age of the oldest event that Kafka has yet to get.
func (s *Stores) RelayLag(ctx context.Context) (time.Duration, error) {
	at, err := subscription.Checkpoint(ctx, s.DB, subscription.Relay)
	if err != nil {
		return 0, err
	}
	return subscription.Lag(ctx, s.Events, at, s.Now())
}

// Close ends every connection.
func (s *Stores) Close() {
	s.closeEvents()
	s.DB.Close()
}
