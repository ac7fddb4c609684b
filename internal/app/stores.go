package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/database"
)

// PostgresEventStore stands in place of a URL, and keeps the log in the service's own database.
const PostgresEventStore = "postgres"

// Stores is where the service keeps its data.
type Stores struct {
	DB    *database.DB
	Keys  *keyring.Keyring
	Vault *vault.Vault
	// ArchiveFiles may be set before OpenEvents.
	ArchiveFiles files.Store
	// Events, Archive and Damage are nil until OpenEvents.
	Events  eventstore.Store
	Archive *archive.Archive
	Damage  *damage.Register
	Now     func() time.Time

	// live is the part of the log that is not archived.
	live        eventstore.Store
	kind        string
	closeEvents func()
}

// Schema is migrations.Apply for a caller that may set a database up, and otherwise migrations.Check.
type Schema func(context.Context, *database.DB) error

// OpenStores connects to Postgres and opens the keyring.
func OpenStores(ctx context.Context, databaseURL string, schema Schema, masterKey *seal.Box, now func() time.Time) (*Stores, error) {
	db, err := database.Connect(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	s := &Stores{DB: db, ArchiveFiles: files.None{}, Now: now, closeEvents: func() {}}
	if err = schema(ctx, db); err == nil {
		s.Keys, err = keyring.Open(ctx, db, masterKey, now)
	}
	if err == nil {
		err = s.Clients().SealOld(ctx)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	s.Vault = vault.New(db, s.Keys)
	return s, nil
}

// CheckEventStoreURL validates an EventStoreDB connection string without connecting.
func CheckEventStoreURL(url string) error { return esdb.CheckURL(url) }

// OpenEvents opens the log. It refuses another kind than the database is bound to.
func (s *Stores) OpenEvents(ctx context.Context, url string, log *slog.Logger) error {
	s.Damage, s.Archive = damage.NewRegister(s.DB, log), archive.New(s.DB, s.ArchiveFiles)
	if url == PostgresEventStore {
		s.live, s.kind = postgres.New(s.DB), PostgresEventStore
		s.Events = archive.Log{Store: s.live, Archive: s.Archive}
		return s.checkKind(ctx)
	}
	store, err := esdb.Open(url, log)
	if err != nil {
		return err
	}
	s.Events, s.live, s.kind, s.closeEvents = store, store, "esdb", store.Close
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

// Close ends every connection.
func (s *Stores) Close() {
	s.closeEvents()
	s.DB.Close()
}
