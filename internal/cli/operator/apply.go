package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/relay"
)

type applyCommand struct {
	File   terminal.NonEmpty `arg:"" help:"A YAML file with the sections clients and webhooks."`
	DryRun bool              `help:"Print what would change, and change nothing."`
	Prune  bool              `help:"Also remove the clients and webhooks that the file does not name, and revoke those apps' sessions."`
	overlapFlag
	Database   server.Database   `embed:""`
	EventStore server.EventStore `embed:""`
	Operator   operator          `embed:""`
}

func (*applyCommand) Help() string {
	return "Under each name, the keys are the flags of `clients add` or `webhooks add`. Either every change is made, or none."
}

var errOnlyTrying = errors.New("this is a dry run")

func (a *applyCommand) Run(ctx context.Context) error {
	wanted, err := readConfiguration(string(a.File))
	if err := cmp.Or(a.check(), err); err != nil {
		return err
	}
	open, operation := a.Database.WithMigrated, events.ApplyFile
	if a.DryRun {
		open, operation = a.Database.With, events.PreviewFile
	}
	return open(ctx, &settings.Check{}, func(db *app.Database) error {
		m := &matching{wanted: wanted, prune: a.Prune, overlap: a.Overlap, dryRun: a.DryRun, by: a.Operator}
		if err := audited(ctx, a.Operator, operation, nil, func(db *app.Database) error { return a.match(ctx, db, m) })(db); err != nil {
			return err
		}
		_, unprinted := fmt.Print(m.report())
		if a.DryRun {
			return unprinted
		} else if unprinted != nil {
			unprinted = fmt.Errorf("the changes are made, but could not be printed: %w", unprinted)
		}
		if m.touchedApp {
			time.Sleep(clients.Memory)
		}
		return errors.Join(unprinted, a.endSessions(ctx, db, m.removedApps))
	})
}

// match makes a dry run's changes too, and rolls them back. So it finds each fault that the real run would.
func (a *applyCommand) match(ctx context.Context, db *app.Database, m *matching) error {
	err := db.Configure(ctx, func(register clients.Register, receivers relay.Receivers, audit journal.AuditQueue) error {
		m.register, m.receivers, m.audit = register, receivers, audit
		err := m.all(ctx)
		if err == nil && m.removedApps != nil { // no app is removed unless its sessions can be revoked
			err = withLog(ctx, a.EventStore, db, func(*app.Stores) error { return nil })
		}
		if err == nil && a.DryRun {
			return errOnlyTrying
		}
		return err
	})
	switch {
	case err == nil, errors.Is(err, errOnlyTrying):
		return nil
	case database.IsOutage(err) || ctx.Err() != nil:
		return fmt.Errorf("%w\nEither every change was made, or none: run this again", err)
	}
	return fmt.Errorf("%w\nNothing was changed", err)
}

func (a *applyCommand) endSessions(ctx context.Context, db *app.Database, apps []string) error {
	if apps == nil {
		return nil
	}
	err := withLog(ctx, a.EventStore, db, func(stores *app.Stores) error {
		for ; len(apps) > 0; apps = apps[1:] {
			ended, err := stores.NewRemovedApps().EndSessions(ctx, a.Operator.id(), events.App(apps[0]))
			if err != nil {
				return err
			}
			fmt.Printf("Revoked %s of %s.\n", typed.Counted(int(ended), "session"), apps[0])
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("the changes are made, but not all sessions are revoked: %w; run `identity clients remove` for %s",
			err, strings.Join(apps, ", "))
	}
	return nil
}
