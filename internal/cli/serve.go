package cli

import (
	"context"
	"crypto/tls"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/platform/telemetry"
)

// heapBallast is never touched, so it takes no memory. It makes the collector, which paces itself by the heap's size, run less often.
const heapBallast = 32 << 20

type serveCommand struct {
	Listeners listenerSettings `embed:""`

	Issuer string `env:"IDENTITY_ISSUER" placeholder:"URL" help:"The service's public URL, and the iss of its tokens. Required."`

	ArchiveOlderThan string `env:"IDENTITY_ARCHIVE_OLDER_THAN" placeholder:"AGE" help:"Archive events of this age once a day, such as 90d. By default nothing is."`

	Database   databaseSettings   `embed:""`
	EventStore eventStoreSettings `embed:""`
	Kafka      kafkaSettings      `embed:""`
	SMS        smsSettings        `embed:""`
	Rules      ruleSettings       `embed:""`
}

func (s *serveCommand) check(c *check) (app.Config, *tls.Config) {
	secure := s.Listeners.check(c)
	if c.given("ISSUER", s.Issuer, "want the service's public URL") {
		c.that("ISSUER", checkHTTPURL(s.Issuer))
	}
	s.EventStore.check(c)
	config := s.Rules.check(c)
	if s.ArchiveOlderThan != "" {
		config.ArchiveOlderThan = archiveAge(c, s.ArchiveOlderThan, s.EventStore)
	}
	config.Tokens.Issuer, config.Kafka, config.SMS = s.Issuer, s.Kafka.check(c), s.SMS.check(c, s.Issuer)
	config.ShutdownDelay = c.duration("SHUTDOWN_DELAY", s.Listeners.ShutdownDelay, 0, 10*time.Minute)
	return config, secure
}

func (s *serveCommand) Run(ctx context.Context) error {
	c := &check{}
	config, secure := s.check(c)
	config.Log = telemetry.NewLogger(slog.NewJSONHandler(os.Stderr, nil))
	return s.Database.withMigratedStores(ctx, c, func(stores *app.Stores) error {
		if err := s.EventStore.open(ctx, stores, config.Log); err != nil {
			return err
		}
		if err := stores.CheckCheckpoints(ctx); err != nil {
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
	})
}
