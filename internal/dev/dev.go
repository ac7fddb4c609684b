// Package dev runs the whole system on loopback: the service, its own Postgres and broker, the sample app and the demo.
package dev

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/dev/demo"
	"pin.internal/identity/internal/dev/devstack"
	"pin.internal/identity/internal/dev/sample"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/migrations"
)

type run struct {
	withDemo     bool
	clock        demo.Clock
	sample       sample.App
	sampleSecret secret.Text
}

// Run completes config with the parts that it starts, and serves until ctx ends.
func Run(ctx context.Context, where devstack.Config, config app.Config, withDemo bool) error {
	d := &run{withDemo: withDemo}
	stack, err := devstack.Start(ctx, where)
	if err != nil {
		return err
	}
	defer stack.Stop()
	if d.sample, err = sample.Listen(stack.API.Addr()); err != nil {
		return err
	}
	defer d.sample.Close()

	config.Dev, config.AnyClock = true, d.withDemo
	config.SMS = []sms.Provider{{Name: "print", Sender: sms.Printer{Out: d.clock.Hush(os.Stdout)}}}
	if config.Mail == nil {
		config.Mail = notices.Printer{Out: d.clock.Hush(os.Stdout)}
	}
	config.Log = telemetry.NewLogger(slog.NewTextHandler(d.clock.Hush(os.Stderr), nil))
	config.Tokens.Issuer = "http://" + stack.API.Addr().String()
	config.PagesURL = fmt.Sprint("http://localhost:", stack.API.Addr().(*net.TCPAddr).Port)
	config.Kafka = relay.Kafka{Brokers: []string{stack.KafkaAddress}}
	if config.Passkeys == nil {
		if config.Passkeys, err = localPasskeys(config); err != nil {
			return err
		}
	}
	if d.withDemo {
		config.TrustedProxies = append(config.TrustedProxies, netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128"))
	}
	return d.serve(ctx, stack, config)
}

func (d *run) serve(ctx context.Context, stack *devstack.Stack, config app.Config) error {
	master, err := keyring.ParseMasterKey(secret.Text(stack.MasterKey))
	if err != nil {
		return fmt.Errorf("the master key in %s: %w", stack.StatePath(), err)
	}
	db, err := app.OpenDatabase(ctx, stack.DatabaseURL(), migrations.Apply, master, d.clock.Now, config.Log)
	if errors.Is(err, keyring.ErrWrongMasterKey) {
		return fmt.Errorf("%w: if you changed it, put the new one in %s", err, stack.StatePath())
	} else if err != nil {
		return err
	}
	defer db.DB.Close()
	stores, err := db.OpenLog(ctx, app.PostgresEventStore, stack.ArchiveURL(), config.Log)
	if err != nil {
		return err
	}
	if err := errors.Join(stores.BindToLog(ctx), config.Kafka.EnsureTopics()); err != nil {
		return err
	}
	parts, ctx := errgroup.WithContext(ctx)
	listeners := app.Listeners{API: stack.API, Ops: stack.Ops, Profiles: stack.Ops}
	service := app.New(stores, config)
	parts.Go(func() error { return service.Serve(ctx, listeners) })
	parts.Go(func() (err error) {
		if err := service.AwaitFitness(ctx, func() error { return askForRestore(stack, config) }); err != nil || ctx.Err() != nil {
			return err
		}
		if d.sampleSecret, err = registerSample(ctx, d.sample.Powers(config.Tokens.Audience), stores.Clients); err != nil {
			return err
		}
		if err := ensureAdminClient(ctx, stack, stores.Clients); err != nil {
			return err
		}
		return d.servePages(ctx, parts, stack, config)
	})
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

// servePages plays the demo's story, and serves the sample app.
func (d *run) servePages(ctx context.Context, parts *errgroup.Group, stack *devstack.Stack, config app.Config) error {
	api := config.Tokens.Issuer
	admin, err := apiclient.Connect(ctx, apiclient.Config{
		URL: api, ClientID: clients.AdminSystem, ClientSecret: secret.Text(stack.ClientSecret), Admin: stack.AdminUserID,
	})
	if err != nil {
		return err
	}
	if d.withDemo {
		fmt.Println("Playing the story...")
		if err := demo.Play(ctx, api, admin, &d.clock); err != nil {
			return err
		}
	}
	parts.Go(func() error {
		service := gateway.Config{
			URL: api, ClientID: sample.ClientID, ClientSecret: d.sampleSecret.Reveal(), Audience: config.Tokens.Audience, Log: config.Log,
		}
		return d.sample.Serve(ctx, sample.Config{
			Service: service, Admin: admin, Dir: filepath.Join(stack.Dir, "sample"),
			Brand: config.Words.Brand, Language: config.Words.Default().Tag,
		})
	})
	if err := announce(stack, config, d.sample.URL()); err != nil || !d.withDemo {
		return err
	}
	fmt.Printf("The client with the number %s says that someone else was in her account. Open the console to look.\n", demo.Phone)
	return nil
}

// ensureAdminClient makes sure that the secret in the env file works, even if someone rotated or removed it.
func ensureAdminClient(ctx context.Context, stack *devstack.Stack, register clients.Register) error {
	if _, err := register.Authenticate(ctx, clients.AdminSystem, secret.Text(stack.ClientSecret)); !errors.Is(err, fault.Unauthorized) {
		return err
	}
	password, err := register.Add(ctx, clients.AdminSystem, clients.Holding(clients.Admin))
	if errors.Is(err, clients.ErrExists) {
		password, err = register.Rotate(ctx, clients.AdminSystem, 0)
	}
	if err != nil {
		return err
	}
	stack.ClientSecret = password.Reveal()
	return stack.Save()
}

// registerSample does so at each start, since its port may be another.
func registerSample(ctx context.Context, powers clients.Powers, register clients.Register) (secret.Text, error) {
	if _, err := register.Update(ctx, sample.ClientID, func(p *clients.Powers) { *p = powers }); errors.Is(err, clients.ErrNotFound) {
		return register.Add(ctx, sample.ClientID, powers)
	} else if err != nil {
		return "", err
	}
	return register.Rotate(ctx, sample.ClientID, 0)
}

// localPasskeys are dev's. WebAuthn takes no address for a domain, so they work on localhost only.
func localPasskeys(config app.Config) (*passkey.Site, error) {
	origins := []string{config.PagesURL}
	for _, origin := range config.CORSOrigins {
		origins = append(origins, string(origin))
	}
	return passkey.NewSite("localhost", config.AuthenticatorName, origins)
}
