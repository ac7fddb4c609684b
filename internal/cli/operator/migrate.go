package operator

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
)

type migrateCommand struct {
	Database server.Database `embed:""`
}

func (*migrateCommand) Help() string {
	return "`serve`, `dev` and `clients add` do this too."
}

func (m *migrateCommand) Run(ctx context.Context) error {
	return m.Database.WithMigrated(ctx, &settings.Check{}, func(*app.Database) error {
		fmt.Println("The schema is up to date.")
		return nil
	})
}
