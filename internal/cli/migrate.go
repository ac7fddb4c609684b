package cli

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/app"
)

type migrateCommand struct {
	Database databaseSettings `embed:""`
}

func (*migrateCommand) Help() string {
	return "`serve`, `dev` and `clients add` do this too."
}

func (m *migrateCommand) Run(ctx context.Context) error {
	return m.Database.withMigratedStores(ctx, &check{}, func(*app.Stores) error {
		fmt.Println("The schema is up to date.")
		return nil
	})
}
