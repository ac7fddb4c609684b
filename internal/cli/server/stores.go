package server

import (
	"cmp"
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
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/migrations"
)

func ArchiveAge(c *settings.Check, age string, at EventStore) time.Duration {
	c.Given("ARCHIVE_URL", at.ArchiveURL, "want file:///path or s3://bucket/prefix")
	return c.Duration("ARCHIVE_OLDER_THAN", age, app.MinArchiveAge, tenYears)
}

type Database struct {
	DatabaseURL string `env:"IDENTITY_DATABASE_URL" secret:"" placeholder:"URL" help:"Postgres connection string. Required."`
	MasterKey   string `env:"IDENTITY_MASTER_KEY" secret:"" placeholder:"KEY" help:"32 random bytes in base64 that wrap every other key. Required."`
}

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

// WithStores checks the settings, together with what c holds, and runs use on the open stores.
// It leaves the schema alone: the database may be the wrong one, or about to be restored.
func (s Database) WithStores(ctx context.Context, c *settings.Check, use func(*app.Stores) error) error {
	return s.open(ctx, c, migrations.Check, time.Now, use)
}

// WithMigratedStores is withStores for a command that may be the first on a database.
func (s Database) WithMigratedStores(ctx context.Context, c *settings.Check, use func(*app.Stores) error) error {
	return s.open(ctx, c, migrations.Apply, time.Now, use)
}

func (s Database) open(ctx context.Context, c *settings.Check, schema app.Schema, now func() time.Time, use func(*app.Stores) error) error {
	master := s.Check(c)
	if err := c.Err(); err != nil {
		return err
	}
	stores, err := app.OpenStores(ctx, s.DatabaseURL, schema, master, now)
	if err != nil {
		return err
	}
	defer stores.Close()
	return use(stores)
}

type EventStore struct {
	EventstoreURL string `env:"IDENTITY_EVENTSTORE_URL" secret:"" placeholder:"URL" help:"Where the event log is: esdb://..., or the word postgres. Required."`
	ArchiveURL    string `env:"IDENTITY_ARCHIVE_URL" placeholder:"URL" help:"Where archived events are: file:///path or s3://bucket/prefix."`
}

// Open takes settings that were checked.
func (s EventStore) Open(ctx context.Context, stores *app.Stores, log *slog.Logger) (err error) {
	if s.ArchiveURL != "" {
		stores.ArchiveFiles, err = files.Open(s.ArchiveURL)
	}
	return cmp.Or(err, stores.OpenEvents(ctx, s.EventstoreURL, log))
}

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

// Log are those of a command that reads the log itself.
type Log struct {
	Database   Database   `embed:""`
	EventStore EventStore `embed:""`
}

func (s Log) WithLog(ctx context.Context, c *settings.Check, use func(*app.Stores) error) error {
	s.EventStore.Check(c)
	return s.Database.WithStores(ctx, c, func(stores *app.Stores) error {
		if err := s.EventStore.Open(ctx, stores, telemetry.NewLogger(slog.NewTextHandler(os.Stderr, nil))); err != nil {
			return err
		}
		return use(stores)
	})
}
