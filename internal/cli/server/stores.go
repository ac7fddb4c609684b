package server

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/migrations"
)

// ArchiveAge reads how old an event must be to be archived.
func ArchiveAge(c *settings.Check, age string, at EventStore) time.Duration {
	c.Given("ARCHIVE_URL", at.ArchiveURL, "want file:///path or s3://bucket/prefix")
	return c.Duration("ARCHIVE_OLDER_THAN", age, maintenance.MinArchiveAge, tenYears)
}

// Database says where Postgres is, and what opens its keys.
type Database struct {
	DatabaseURL string `env:"IDENTITY_DATABASE_URL" secret:"" placeholder:"URL" help:"Postgres connection string. Required."`
	MasterKey   string `env:"IDENTITY_MASTER_KEY" secret:"" placeholder:"KEY" help:"32 random bytes in base64 that wrap every other key. Required."`
}

// Check returns the master key.
func (s Database) Check(c *settings.Check) (master *seal.Box) {
	var err error
	if c.Given("DATABASE_URL", s.DatabaseURL, "want postgres://user:password@host:5432/database") {
		_, err = database.ParseURL(s.DatabaseURL)
		c.That("DATABASE_URL", err)
	}
	if c.Given("MASTER_KEY", s.MasterKey, "make one with `openssl rand -base64 32`, and keep it safe") {
		master, err = keyring.ParseMasterKey(secret.Text(s.MasterKey))
		c.That("MASTER_KEY", err)
	}
	return master
}

// With checks the settings, together with what c holds, and runs use on the open database.
// It leaves the schema alone: the database may be the wrong one, or about to be restored.
func (s Database) With(ctx context.Context, c *settings.Check, use func(*app.Database) error) error {
	return s.open(ctx, c, migrations.Check, TextLog, use)
}

// WithMigrated is With for a command that may be the first on a database.
func (s Database) WithMigrated(ctx context.Context, c *settings.Check, use func(*app.Database) error) error {
	return s.open(ctx, c, migrations.Apply, TextLog, use)
}

// TextLog is that of a command at a terminal.
var TextLog = telemetry.NewLogger(slog.NewTextHandler(os.Stderr, nil))

func (s Database) open(ctx context.Context, c *settings.Check, schema app.Schema, log *slog.Logger, use func(*app.Database) error) error {
	master := s.Check(c)
	if err := c.Err(); err != nil {
		return err
	}
	db, err := app.OpenDatabase(ctx, s.DatabaseURL, schema, master, time.Now, log)
	if err != nil {
		return err
	}
	defer db.DB.Close()
	return use(db)
}

// EventStore says where the log and its archive are.
type EventStore struct {
	EventstoreURL string `env:"IDENTITY_EVENTSTORE_URL" secret:"" placeholder:"URL" help:"Where the event log is: esdb://..., or the word postgres. Required."`
	ArchiveURL    string `env:"IDENTITY_ARCHIVE_URL" placeholder:"URL" help:"Where archived events are: file:///path or s3://bucket/prefix."`
}

// With runs use on the open log. The settings must have been checked.
func (s EventStore) With(ctx context.Context, db *app.Database, log *slog.Logger, use func(*app.Stores) error) error {
	stores, err := db.OpenLog(ctx, s.EventstoreURL, s.ArchiveURL, log)
	if err != nil {
		return err
	}
	defer stores.Close()
	return use(stores)
}

// Check does not connect.
func (s EventStore) Check(c *settings.Check) {
	if s.ArchiveURL != "" {
		settings.Parse(c, "ARCHIVE_URL", s.ArchiveURL, files.Open)
	}
	const hint = "want esdb://host:2113, or the word postgres to keep the log in the service's own database"
	switch url := s.EventstoreURL; {
	case !c.Given("EVENTSTORE_URL", url, hint), url == app.PostgresEventStore:
	case strings.HasPrefix(url, "esdb"):
		c.That("EVENTSTORE_URL", app.CheckEventStoreURL(url))
	default:
		c.That("EVENTSTORE_URL", errors.New(hint))
	}
}

// Log holds the settings of a command that reads the log itself.
type Log struct {
	Database   Database   `embed:""`
	EventStore EventStore `embed:""`
}

// With is Database.With for the log too.
func (s Log) With(ctx context.Context, c *settings.Check, use func(*app.Stores) error) error {
	s.EventStore.Check(c)
	return s.Database.With(ctx, c, func(db *app.Database) error { return s.EventStore.With(ctx, db, TextLog, use) })
}
