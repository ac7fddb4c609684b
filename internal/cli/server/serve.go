// Package server holds `serve` and `dev`, and turns the settings of a replica into its configuration.
package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/migrations"
)

// heapBallast is never touched, so it takes no memory. It makes the collector, which paces itself by the heap's size, run less often.
const heapBallast = 32 << 20

// Serve is `identity serve`.
type Serve struct {
	Listeners listenerSettings `embed:""`

	Issuer string `env:"IDENTITY_ISSUER" placeholder:"URL" help:"The service's public URL, and the iss of its tokens. Required."`

	ArchiveOlderThan string `env:"IDENTITY_ARCHIVE_OLDER_THAN" placeholder:"AGE" help:"Archive events of this age once a day, such as 90d. By default nothing is."`

	Database   Database     `embed:""`
	EventStore EventStore   `embed:""`
	Kafka      Kafka        `embed:""`
	SMS        smsSettings  `embed:""`
	Rules      ruleSettings `embed:""`
}

// Check does not connect to anything.
func (s *Serve) Check(c *settings.Check) (app.Config, *tls.Config) {
	secure := s.Listeners.check(c)
	if c.Given("ISSUER", s.Issuer, "want the service's public URL") {
		c.That("ISSUER", settings.HTTPURL(s.Issuer))
	}
	s.EventStore.Check(c)
	config := s.Rules.check(c)
	if s.ArchiveOlderThan != "" {
		config.ArchiveOlderThan = ArchiveAge(c, s.ArchiveOlderThan, s.EventStore)
	}
	config.Tokens.Issuer, config.Kafka, config.SMS = s.Issuer, s.Kafka.Check(c), s.SMS.check(c, s.Issuer)
	config.ShutdownDelay = c.Duration("SHUTDOWN_DELAY", s.Listeners.ShutdownDelay, 0, 10*time.Minute)
	return config, secure
}

// Run serves until ctx ends.
func (s *Serve) Run(ctx context.Context) error {
	c := &settings.Check{}
	config, secure := s.Check(c)
	config.Log = telemetry.NewLogger(slog.NewJSONHandler(os.Stderr, nil))
	return s.Database.open(ctx, c, migrations.Apply, config.Log, func(db *app.Database) error {
		return s.EventStore.With(ctx, db, config.Log, func(stores *app.Stores) error { return s.serve(ctx, stores, config, secure) })
	})
}

func (s *Serve) serve(ctx context.Context, stores *app.Stores, config app.Config, secure *tls.Config) error {
	if err := stores.Readers.CheckBookmarks(ctx); err != nil {
		return err
	}
	if err := stores.BindToLog(ctx); err != nil {
		return err
	}
	listeners, addresses, err := s.Listeners.open(secure)
	if err != nil {
		return err
	}
	debug.FreeOSMemory() // start-up's garbage
	defer runtime.KeepAlive(make([]byte, heapBallast))
	config.Log.LogAttrs(ctx, slog.LevelInfo, "listening", addresses...)
	defer config.Log.InfoContext(ctx, "stopped")
	return app.New(stores, config).Serve(ctx, listeners)
}
