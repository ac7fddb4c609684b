package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"runtime/debug"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/telemetry"
)

// heapBallast is never touched, so it takes no memory. It makes the collector, which paces itself by the heap's size, run less often.
const heapBallast = 32 << 20

type serveCommand struct {
	Listen    string `env:"IDENTITY_LISTEN" default:":8080" help:"Address of the API."`
	OpsListen string `env:"IDENTITY_OPS_LISTEN" default:"127.0.0.1:8081" help:"Address of /healthz, /readyz and /metrics."`
	Issuer    string `env:"IDENTITY_ISSUER" placeholder:"URL" help:"The service's public URL, and the iss of its tokens. Required."`

	ArchiveOlderThan string `env:"IDENTITY_ARCHIVE_OLDER_THAN" placeholder:"AGE" help:"Archive events of this age once a day, such as 90d. By default nothing is."`

	Database   databaseSettings   `embed:""`
	EventStore eventStoreSettings `embed:""`
	Kafka      kafkaSettings      `embed:""`
	SMS        smsSettings        `embed:""`
	Rules      ruleSettings       `embed:""`
}

func (*serveCommand) Help() string {
	return "Example:\n\n  identity serve --listen :8080 --issuer https://id.example.com --eventstore-url postgres"
}

func (s *serveCommand) check(c *check) app.Config {
	c.that("LISTEN", checkAddress(s.Listen))
	c.that("OPS_LISTEN", checkAddress(s.OpsListen))
	if c.given("ISSUER", s.Issuer, "want the service's public URL") {
		c.that("ISSUER", checkHTTPURL(s.Issuer))
	}
	s.EventStore.check(c)
	config := s.Rules.check(c, "on")
	if s.ArchiveOlderThan != "" {
		config.ArchiveOlderThan = archiveAge(c, s.ArchiveOlderThan, s.EventStore)
	}
	config.Tokens.Issuer, config.Kafka, config.SMS = s.Issuer, s.Kafka.check(c), s.SMS.check(c)
	return config
}

func (s *serveCommand) Run(ctx context.Context) error {
	c := &check{}
	config := s.check(c)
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
		api, err := net.Listen("tcp", s.Listen)
		if err != nil {
			return fmt.Errorf("IDENTITY_LISTEN: %w", err)
		}
		ops, err := net.Listen("tcp", s.OpsListen)
		if err != nil {
			return fmt.Errorf("IDENTITY_OPS_LISTEN: %w", err)
		}
		debug.FreeOSMemory() // start-up's garbage
		defer runtime.KeepAlive(make([]byte, heapBallast))
		config.Log.InfoContext(ctx, "listening", "api", api.Addr().String(), "ops", ops.Addr().String())
		defer config.Log.InfoContext(ctx, "stopped")
		return app.New(stores, config).Serve(ctx, api, ops)
	})
}
