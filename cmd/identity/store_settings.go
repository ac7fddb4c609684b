package main

import (
	"context"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/keyring"
	"pin.internal/identity/internal/seal"
	"pin.internal/identity/internal/secret"
)

type databaseSettings struct {
	DatabaseURL string `env:"IDENTITY_DATABASE_URL" placeholder:"URL" help:"Postgres connection string. Required."`
	MasterKey   string `env:"IDENTITY_MASTER_KEY" placeholder:"KEY" help:"32 random bytes in base64 that wrap every other key. Required."`
}

func (s databaseSettings) check(c *check) (master *seal.Box) {
	var err error
	if c.given("DATABASE_URL", s.DatabaseURL, "want postgres://user:password@host:5432/database") {
		_, err = database.ParseURL(s.DatabaseURL)
		c.that("DATABASE_URL", err)
	}
	if c.given("MASTER_KEY", s.MasterKey, "make one with `openssl rand -base64 32`, and keep it safe") {
		master, err = keyring.ParseMasterKey(secret.Text(s.MasterKey))
		c.that("MASTER_KEY", err)
	}
	return master
}

// withStores checks the settings, together with what c holds, and runs use on the open stores.
func (s databaseSettings) withStores(ctx context.Context, c *check, use func(*app.Stores) error) error {
	return s.withStoresAt(ctx, c, time.Now, use)
}

func (s databaseSettings) withStoresAt(ctx context.Context, c *check, now func() time.Time, use func(*app.Stores) error) error {
	master := s.check(c)
	if err := c.err(); err != nil {
		return err
	}
	stores, err := app.OpenStores(ctx, s.DatabaseURL, master, now)
	if err != nil {
		return err
	}
	defer stores.Close()
	return use(stores)
}

type eventStoreSettings struct {
	EventstoreURL string `env:"IDENTITY_EVENTSTORE_URL" placeholder:"URL" help:"Where the event log is: esdb://..., or the word postgres. Required."`
}

func (s eventStoreSettings) check(c *check) {
	given := c.given("EVENTSTORE_URL", s.EventstoreURL, "want esdb://host:2113, or the word postgres")
	if given && s.EventstoreURL != app.PostgresEventStore {
		c.that("EVENTSTORE_URL", esdb.CheckURL(s.EventstoreURL))
	}
}
