package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/console"
	"pin.internal/identity/internal/dev/demo"
	"pin.internal/identity/internal/dev/devstack"
	"pin.internal/identity/internal/dev/sample"
	apihttp "pin.internal/identity/internal/http"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/migrations"
)

type Dev struct {
	DataDir     string `env:"IDENTITY_DATA_DIR" default:"~/.pin-identity" help:"Where dev keeps its data between runs."`
	Listen      string `env:"IDENTITY_LISTEN" default:"127.0.0.1:8080" help:"Address of the API. Port 0 picks a free one."`
	OpsListen   string `env:"IDENTITY_OPS_LISTEN" default:"127.0.0.1:8081" help:"Address of /healthz, /readyz and /metrics."`
	KafkaListen string `env:"IDENTITY_KAFKA_LISTEN" default:"127.0.0.1:9092" help:"Address of the Kafka broker of dev."`
	ArchiveURL  string `env:"IDENTITY_ARCHIVE_URL" placeholder:"URL" help:"Where archived events are. By default a folder beside the data."`

	Demo bool `help:"Play a small story through the API, and open the investigator's console on it."`

	Rules ruleSettings `embed:""`

	clock  demo.Clock
	sample sample.App
}

func (d *Dev) Run(ctx context.Context) error {
	c := &settings.Check{}
	d.Rules.Access = d.Rules.Access.forDev()
	config := d.Rules.check(c)
	EventStore{app.PostgresEventStore, d.ArchiveURL}.Check(c)
	if err := c.Err(); err != nil {
		return err
	}
	dir, err := expandHome(d.DataDir)
	if err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	stack, err := devstack.Start(ctx, devstack.Config{
		Dir: dir, Listen: d.Listen, OpsListen: d.OpsListen, KafkaListen: d.KafkaListen, ArchiveURL: d.ArchiveURL, Notices: os.Stderr,
	})
	if err != nil {
		return err
	}
	defer stack.Stop()
	if d.sample, err = sample.Listen(stack.API.Addr()); err != nil {
		return err
	}
	defer d.sample.Close()

	config.Dev, config.AnyClock = true, d.Demo
	config.SMS = sms.Printer{Out: d.clock.Hush(os.Stdout)}
	config.Log = telemetry.NewLogger(slog.NewTextHandler(d.clock.Hush(os.Stderr), nil))
	config.Tokens.Issuer = "http://" + stack.API.Addr().String()
	config.Kafka = relay.Kafka{Brokers: []string{stack.KafkaAddress}}
	if config.Passkeys == nil {
		pages := append([]apihttp.Origin{apihttp.Origin(d.sample.URL())}, config.CORSOrigins...)
		if config.Passkeys, err = localPasskeys(stack.API.Addr(), pages, config.AuthenticatorName); err != nil {
			return err
		}
	}
	if d.Demo {
		config.TrustedProxies = append(config.TrustedProxies, netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"))
	}
	err = Database{stack.DatabaseURL(), stack.MasterKey}.open(ctx, c, migrations.Apply, d.clock.Now,
		func(stores *app.Stores) error {
			return d.serve(ctx, stack, stores, config)
		})
	if errors.Is(err, keyring.ErrWrongMasterKey) {
		return fmt.Errorf("%w: if you changed it, put the new one in %s", err, stack.StatePath())
	}
	return err
}

// expandHome goes by $HOME, as the shell does that reads the env file. The flag parser would ask the account database.
func expandHome(path string) (string, error) {
	rest, inHome := strings.CutPrefix(path, "~/")
	if !inHome {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func (d *Dev) serve(ctx context.Context, stack *devstack.Stack, stores *app.Stores, config app.Config) error {
	if err := (EventStore{app.PostgresEventStore, stack.ArchiveURL()}).Open(ctx, stores, config.Log); err != nil {
		return err
	}
	if err := errors.Join(stores.BindToLog(ctx), config.Kafka.EnsureTopics(), ensureAdminClient(ctx, stack, stores.Clients())); err != nil {
		return err
	}
	parts, ctx := errgroup.WithContext(ctx)
	listeners := app.Listeners{API: stack.API, Ops: stack.Ops, Profiles: stack.Ops}
	parts.Go(func() error { return app.New(stores, config).Serve(ctx, listeners) })
	parts.Go(func() error { return d.servePages(ctx, parts, stack, config) })
	parts.Go(func() error {
		select {
		case <-ctx.Done():
			return nil
		case <-stack.Postgres.Exited():
			return fmt.Errorf("the Postgres server stopped: see %s", stack.Postgres.LogPath())
		}
	})
	return parts.Wait()
}

// servePages serves the sample app and, after the demo's story, the console.
func (d *Dev) servePages(ctx context.Context, parts *errgroup.Group, stack *devstack.Stack, config app.Config) error {
	api := config.Tokens.Issuer
	admin, err := apiclient.Connect(ctx, apiclient.Config{
		URL: api, ClientID: clients.AdminSystem, ClientSecret: secret.Text(stack.ClientSecret), Admin: stack.AdminUserID,
	})
	if err != nil {
		return err
	}
	if d.Demo {
		fmt.Println("Playing the story...")
		if err := demo.Play(ctx, api, admin, &d.clock); err != nil {
			return err
		}
	}
	parts.Go(func() error {
		return d.sample.Serve(ctx, gateway.Config{
			URL: api, ClientID: clients.AdminSystem, ClientSecret: stack.ClientSecret, Audience: config.Tokens.Audience, Log: config.Log,
		}, admin)
	})
	if err := announce(stack, config, d.sample.URL()); err != nil || !d.Demo {
		return err
	}
	fmt.Printf("The client with the number %s says that someone else was in her account.\n", demo.Phone)
	return console.Run(ctx, admin, 0)
}

// ensureAdminClient makes sure that the secret in the env file works, even if someone rotated or removed it.
func ensureAdminClient(ctx context.Context, stack *devstack.Stack, register clients.Register) error {
	if _, err := register.Authenticate(ctx, clients.AdminSystem, secret.Text(stack.ClientSecret)); !errors.Is(err, fault.Unauthorized) {
		return err
	}
	password, err := register.Add(ctx, clients.AdminSystem, []clients.Scope{clients.Admin})
	if errors.Is(err, clients.ErrExists) {
		password, err = register.Rotate(ctx, clients.AdminSystem, 0)
	}
	if err != nil {
		return err
	}
	stack.ClientSecret = password.Reveal()
	return stack.Save()
}
