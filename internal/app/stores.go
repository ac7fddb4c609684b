package app

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
)

// PostgresEventStore stands in place of a URL, and keeps the log in the service's own database.
const PostgresEventStore = "postgres"

// Database holds the parts that open without the event log, which are all that some commands need.
type Database struct {
	DB         *database.DB
	Keys       *keyring.Keyring
	Vault      *vault.Vault
	Damage     *damage.Register
	Clients    clients.Register
	Receivers  relay.Receivers
	SMSOutages sms.Outages
	Now        func() time.Time
}

// Stores adds the log, its archive, and the parts that read the log. Each part is built once, when the log is opened.
type Stores struct {
	*Database
	Events     eventstore.Store
	Archive    *archive.Archive
	ReadModels *projections.ReadModels
	Tree       *tree.Tree
	Outbox     relay.Outbox
	Readers    maintenance.Readers

	// live is the part of the log that is not archived.
	live        eventstore.Store
	files       files.Store
	kind        string
	closeEvents func()
}

// Schema is migrations.Apply for a caller that may set a database up, and otherwise migrations.Check.
type Schema func(context.Context, *database.DB) error

// OpenDatabase connects to Postgres and opens the keyring. Close its DB.
func OpenDatabase(
	ctx context.Context, url string, schema Schema, masterKey *seal.Box, now func() time.Time, log *slog.Logger,
) (*Database, error) {
	db, err := database.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	var keys *keyring.Keyring
	if err = schema(ctx, db); err == nil {
		keys, err = keyring.Open(ctx, db, masterKey, now)
	}
	register := clients.Register{DB: db, Keys: keys, Now: now}
	if err == nil {
		err = register.SealOld(ctx)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return &Database{
		DB: db, Keys: keys, Vault: vault.New(db, keys), Damage: damage.NewRegister(db, log), Clients: register, Now: now,
		Receivers:  relay.Receivers{Queue: relay.Queue{DB: db.Share(2)}, Keys: keys, Clients: register, Now: now},
		SMSOutages: sms.Outages{DB: db.Share(1), Now: now},
	}, nil
}

// AuditQueue returns where operators' commands are put on record. It is a method so that one interface covers Database and Stores.
func (d *Database) AuditQueue() journal.AuditQueue {
	return journal.AuditQueue{DB: d.DB, Key: d.Keys.Queue, Now: d.Now}
}

// Configure runs change in one transaction, with the audit. Meanwhile nobody else changes a client or a receiver.
func (d *Database) Configure(ctx context.Context, change func(clients.Register, relay.Receivers, journal.AuditQueue) error) error {
	return d.DB.Atomically(ctx, func(tx *database.DB) error {
		if _, err := tx.Exec(ctx, `set local idle_in_transaction_session_timeout = '15s';
			lock table clients, receivers in share row exclusive mode`); err != nil {
			return err
		}
		register, receivers, audit := d.Clients, d.Receivers, d.AuditQueue()
		register.DB, receivers.DB, receivers.Clients.DB, audit.DB = tx, tx, tx, tx
		return change(register, receivers, audit)
	})
}

// CheckEventStoreURL validates an EventStoreDB connection string without connecting.
func CheckEventStoreURL(url string) error { return esdb.CheckURL(url) }

// OpenLog refuses another kind of log than the database is bound to. archiveURL may be empty.
func (d *Database) OpenLog(ctx context.Context, url, archiveURL string, log *slog.Logger) (_ *Stores, err error) {
	s := &Stores{Database: d, files: files.None{}, kind: PostgresEventStore, closeEvents: func() {}}
	if archiveURL != "" {
		if s.files, err = files.Open(archiveURL); err != nil {
			return nil, err
		}
	}
	s.Archive = archive.New(d.DB, s.files)
	if url == PostgresEventStore {
		s.live = postgres.New(d.DB)
		s.Events = archive.Log{Store: s.live, Archive: s.Archive}
	} else {
		store, err := esdb.Open(url, log)
		if err != nil {
			return nil, err
		}
		s.Events, s.live, s.kind, s.closeEvents = store, store, "esdb", store.Close
	}
	if err := s.checkKind(ctx); err != nil {
		s.closeEvents()
		return nil, err
	}
	return s.Over(s.Events), nil
}

// Over returns a copy of the stores with new parts, which read and write through log. Tests use it to wrap the log.
func (s *Stores) Over(log eventstore.Store) *Stores {
	s = new(*s)
	s.Events = log
	s.ReadModels = projections.New(s.DB, log, s.live, s.Vault, s.newDecoder(), s.Keys, s.Now)
	s.Tree = s.newTree()
	s.Outbox = relay.Outbox{Store: log, Live: s.live, Decoder: s.newDecoder(), Vault: s.Vault, Receivers: s.Receivers}
	s.Readers = maintenance.Readers{
		DB: s.DB, Events: log, ReadModels: s.ReadModels, Tree: s.newTree(), Queue: relay.Queue{DB: s.DB}, Now: s.Now,
	}
	return s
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

// Close ends the connections to EventStoreDB, if any. The database stays open.
func (s *Stores) Close() { s.closeEvents() }
