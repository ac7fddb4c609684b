package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
)

type clientsCommand struct {
	Database server.Database `embed:""`
	Operator operator        `embed:""`

	Add    addClient    `cmd:"" help:"Register a client and print its secret, once." example:"identity clients add gateway --scope sessions:read"`
	Update updateClient `cmd:"" help:"Change the settings that add has given a client. Print it as JSON." example:"identity clients update shop --audience pin --scope account"`
	List   listClients  `cmd:"" help:"Print the clients as JSON." example:"identity clients list"`
	Rotate rotateClient `cmd:"" help:"Replace a client's secret. The old one and its tokens stop working." example:"identity clients rotate gateway --overlap 1h"`
	Remove removeClient `cmd:"" help:"Remove a client, and revoke an app's sessions." example:"identity clients remove gateway"`
}

func (c *clientsCommand) withRegister(ctx context.Context, event events.Audited, use func(clients.Register) error) error {
	open, access := c.Database.With, event.Access()
	if access.Operation == events.AddClient {
		open = c.Database.WithMigrated
	}
	return open(ctx, &settings.Check{}, audited(ctx, c.Operator, access.Operation, access.Parameters, func(stores *app.Database) error {
		return use(stores.Clients)
	}))
}

type addClient struct {
	clientFlags
	secretFlags
}

// wanted returns the client's powers, and its secret if the operator has chosen one.
func (a *addClient) wanted(folder string) (powers clients.Powers, chosen secret.Text, err error) {
	if a.applyTo(&powers); !powers.HasSecret() && a.secretFlags != (secretFlags{}) {
		return powers, "", errors.New("a public app has no secret, and nor has a client with a jwks-file")
	}
	if chosen, err = a.read(folder); chosen != "" {
		err = secret.CheckChosen(chosen)
	}
	return powers, chosen, a.about(err)
}

func (a *addClient) Run(ctx context.Context, parent *clientsCommand) error {
	if err := a.readKeys(""); err != nil {
		return err
	}
	powers, chosen, err := a.wanted("")
	if err != nil {
		return err
	}
	return parent.withRegister(ctx, a.change(events.AddClient), func(register clients.Register) error {
		password, err := register.AddWith(ctx, a.Name, powers, chosen)
		if err == nil && (!powers.HasSecret() || chosen != "") {
			return terminal.PrintJSON(map[string]string{"clientId": a.Name})
		}
		return printCredentials(a.Name, password, err)
	})
}

type updateClient struct{ clientFlags }

func (*updateClient) Help() string {
	return "A flag replaces all earlier values of that flag, and the value none removes them. What you leave out stays as it is. " +
		"The sessions and the logouts that are waiting stay too, and so does the secret, unless --jwks-file takes its place. " +
		"The scopes profile, phone and email stay, unless you give one of them."
}

func (u *updateClient) Run(ctx context.Context, parent *clientsCommand) error {
	if err := u.readKeys(""); err != nil {
		return err
	}
	given := u.change(events.UpdateClient).Access().Parameters
	if len(given) == 1 { // that is the client's name
		return errors.New("nothing to change: give one of the flags of `clients add`")
	}
	return parent.Database.With(ctx, &settings.Check{}, func(db *app.Database) error {
		var client clients.Client
		if err := audited(ctx, parent.Operator, events.UpdateClient, given, func(db *app.Database) (err error) {
			client, err = db.Clients.Update(ctx, u.Name, u.applyTo)
			return err
		})(db); err != nil {
			return err
		}
		removed, err := db.Receivers.RemoveStreamsBeyond(ctx, client)
		if err != nil {
			return fmt.Errorf("%s is updated, but a stream that it may no longer have could be left: %w; run this again", u.Name, err)
		}
		for _, stream := range removed {
			fmt.Fprintf(os.Stderr, "Removed the stream of signals %s, which %s may no longer have.\n", stream, u.Name)
		}
		if client.IsApp() {
			time.Sleep(clients.Memory)
		}
		client.BackchannelURI = clients.WithoutSecrets(client.BackchannelURI)
		return terminal.PrintJSON(client)
	})
}

type listClients struct{}

func (*listClients) Run(ctx context.Context, parent *clientsCommand) error {
	return parent.withRegister(ctx, &events.AdminAccessed{Operation: events.ListClients}, func(register clients.Register) error {
		all, err := register.List(ctx)
		if err != nil {
			return err
		}
		for i := range all {
			all[i].BackchannelURI = clients.WithoutSecrets(all[i].BackchannelURI)
		}
		return terminal.PrintJSON(all)
	})
}

type overlapFlag struct {
	Overlap time.Duration `placeholder:"DURATION" help:"Let the old secret work for so long, such as 1h, and at most 720h. By default it stops at once."`
}

func (o overlapFlag) check() error {
	if o.Overlap < 0 || o.Overlap > 720*time.Hour {
		return errors.New("--overlap is from 0 to 720h")
	}
	return nil
}

type rotateClient struct {
	Name string `arg:"" help:"The client's id."`
	overlapFlag
}

func (r *rotateClient) Run(ctx context.Context, parent *clientsCommand) error {
	if err := r.check(); err != nil {
		return err
	}
	change := &events.ClientChanged{Operation: events.RotateClient, Client: r.Name, OverlapNanos: int64(r.Overlap)}
	return parent.withRegister(ctx, change, func(register clients.Register) error {
		password, err := register.Rotate(ctx, r.Name, r.Overlap)
		return printCredentials(r.Name, password, err)
	})
}

type removeClient struct {
	Name       string            `arg:"" help:"The client's id."`
	EventStore server.EventStore `embed:""`
}

func (*removeClient) Help() string {
	return "For an app it also revokes every session, and so needs IDENTITY_EVENTSTORE_URL if the log is not in Postgres. " +
		"Run it again to finish after an interruption."
}

func (r *removeClient) Run(ctx context.Context, parent *clientsCommand) error {
	var (
		ended      int64
		unfinished error
		said       = "Removed " + r.Name + "."
		removal    = &events.ClientChanged{Operation: events.RemoveClient, Client: r.Name}
	)
	err := parent.Database.With(ctx, &settings.Check{},
		audited(ctx, parent.Operator, removal.Operation, removal.Access().Parameters, func(db *app.Database) error {
			client, unknown := db.Clients.Find(ctx, r.Name)
			err := db.Clients.Remove(ctx, r.Name)
			if err != nil && !errors.Is(err, clients.ErrNotFound) || unknown == nil && !client.IsApp() {
				return err
			}
			// A name that is gone may be that of an app whose removal was cut short.
			if ended, unfinished = r.endSessions(ctx, db, parent.Operator); ended == 0 && err != nil {
				return err
			}
			said += fmt.Sprintf(" Sessions revoked: %d.", ended)
			return nil
		}))
	if unfinished != nil {
		return fmt.Errorf("no client is named %s now, but its sessions may not all be revoked: %w; run this again", r.Name, unfinished)
	} else if err == nil {
		fmt.Println(said)
	}
	return err
}

func (r *removeClient) endSessions(ctx context.Context, db *app.Database, by operator) (ended int64, err error) {
	err = withLog(ctx, r.EventStore, db, func(stores *app.Stores) (err error) {
		ended, err = stores.NewRemovedApps().EndSessions(ctx, by.id(), events.App(r.Name))
		return err
	})
	return ended, err
}

// withLog takes the log to be in Postgres unless it is told otherwise.
func withLog(ctx context.Context, at server.EventStore, db *app.Database, use func(*app.Stores) error) error {
	c := &settings.Check{}
	at.EventstoreURL = cmp.Or(at.EventstoreURL, app.PostgresEventStore)
	if at.Check(c); c.Err() != nil {
		return c.Err()
	}
	return at.With(ctx, db, server.TextLog, use)
}

func printCredentials(name string, password secret.Text, err error) error {
	if err != nil {
		return err
	}
	return terminal.PrintJSON(map[string]string{"clientId": name, "clientSecret": password.Reveal()})
}
