package cli

import (
	"context"
	"fmt"
	"log/slog"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/subscription"
)

type projectionsCommand struct {
	Rebuild rebuildCommand `cmd:"" help:"Build the read models again from the log, while the service runs."`
}

func (*projectionsCommand) Help() string { return new(rebuildCommand).Help() }

type rebuildCommand struct {
	Database   databaseSettings   `embed:""`
	EventStore eventStoreSettings `embed:""`
}

func (*rebuildCommand) Help() string {
	return "It publishes nothing to Kafka, and may be interrupted. Example:\n\n  identity projections rebuild"
}

func (r *rebuildCommand) Run(ctx context.Context) error {
	c := &check{}
	r.EventStore.check(c)
	return r.Database.withStores(ctx, c, func(stores *app.Stores) error {
		if err := stores.OpenEvents(ctx, r.EventStore.EventstoreURL, slog.Default()); err != nil {
			return err
		}
		bar := newProgress("Rebuilding")
		err := stores.ReadModels().Rebuild(ctx, bar.show)
		bar.end()
		if err != nil {
			return err
		}
		if err := subscription.Rewind(ctx, stores.DB, stores.Events, subscription.Relay); err != nil {
			return err
		}
		fmt.Println("The read models are rebuilt.")
		return nil
	})
}
