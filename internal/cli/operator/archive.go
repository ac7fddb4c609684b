package operator

import (
	"context"
	"fmt"
	"runtime/debug"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/typed"
)

// archiveMemory is about twice what one file takes on its way out.
const archiveMemory = 160 << 20

type archiveCommand struct {
	Move archiveRun `cmd:"" name:"run" help:"Move old events into the archive, while the service runs." example:"identity archive run --older-than 90d"`
}

type archiveRun struct {
	OlderThan string     `name:"older-than" aliases:"archive-older-than" env:"IDENTITY_ARCHIVE_OLDER_THAN" required:"" placeholder:"AGE" help:"Such as 90d, and at least 2d."`
	Log       server.Log `embed:""`
	Operator  operator   `embed:""`
}

func (*archiveRun) Help() string {
	return "Every replica must run with the same IDENTITY_ARCHIVE_URL. It may be interrupted."
}

func (a *archiveRun) Run(ctx context.Context) error {
	c, parameters := &settings.Check{}, events.Parameters{"olderThan": a.OlderThan}
	age := server.ArchiveAge(c, a.OlderThan, a.Log.EventStore)
	return a.Log.With(ctx, c, audited(ctx, a.Operator, events.ArchiveLog, parameters, func(stores *app.Stores) error {
		if err := stores.CheckClock(ctx); err != nil {
			return err
		}
		debug.SetMemoryLimit(min(archiveMemory, debug.SetMemoryLimit(-1)))
		bar := terminal.NewProgress("Archiving")
		done, err := stores.NewArchiver().Run(ctx, maintenance.Archiving{OlderThan: age, Progress: bar.Show})
		bar.End()
		fmt.Printf("Archived %s in %s of %.1f MB.\n", typed.Counted(done.Events, "event"), typed.Counted(done.Files, "file"),
			float64(done.Bytes)/1e6)
		if a.Log.EventStore.EventstoreURL != app.PostgresEventStore {
			fmt.Println("They are copies: nothing is deleted from EventStoreDB.")
		}
		if err == nil && done.HeldBy != "" {
			return fmt.Errorf("more events are old enough, but %s has not passed them: see `identity status`", done.HeldBy)
		}
		return err
	}))
}
