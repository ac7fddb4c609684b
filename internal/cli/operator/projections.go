package operator

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
)

type projectionsCommand struct {
	Rebuild rebuildCommand `cmd:"" help:"Build the read models again from the log, while the service runs." example:"identity projections rebuild"`
}

type rebuildCommand struct {
	Log      server.Log `embed:""`
	Operator operator   `embed:""`
}

func (*rebuildCommand) Help() string {
	return "It publishes nothing to Kafka, and may be interrupted."
}

func (r *rebuildCommand) Run(ctx context.Context) error {
	return r.Log.With(ctx, &settings.Check{}, audited(ctx, r.Operator, events.RebuildProjections, nil, func(stores *app.Stores) error {
		bar := terminal.NewProgress("Rebuilding")
		err := stores.Readers.Rebuild(ctx, bar.Show)
		bar.End()
		if err != nil {
			return err
		}
		fmt.Println("The read models are rebuilt.")
		return nil
	}))
}
