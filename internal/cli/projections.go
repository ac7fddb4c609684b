package cli

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/events"
)

type projectionsCommand struct {
	Rebuild rebuildCommand `cmd:"" help:"Build the read models again from the log, while the service runs." example:"identity projections rebuild"`
}

type rebuildCommand struct {
	Log      logSettings `embed:""`
	Operator operator    `embed:""`
}

func (*rebuildCommand) Help() string {
	return "It publishes nothing to Kafka, and may be interrupted."
}

func (r *rebuildCommand) Run(ctx context.Context) error {
	return r.Log.withLog(ctx, &check{}, r.Operator.audited(ctx, events.RebuildProjections, nil, func(stores *app.Stores) error {
		bar := newProgress("Rebuilding")
		err := stores.Rebuild(ctx, bar.show)
		bar.end()
		if err != nil {
			return err
		}
		fmt.Println("The read models are rebuilt.")
		return nil
	}))
}
