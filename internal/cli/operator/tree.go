package operator

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/tree"
)

type treeCommand struct {
	Restart restartTree `cmd:"" help:"Give the tree up, and begin one under a new name. Every witness will report it." example:"identity tree restart --reason \"Tiles lost, incident 12\""`
}

type restartTree struct {
	Reason   terminal.NonEmpty `required:"" placeholder:"TEXT" help:"Why, for the audit. It cannot be erased, so name nobody."`
	Database server.Database   `embed:""`
	Operator operator          `embed:""`
}

func (*restartTree) Help() string {
	return "For after damage to the tree. The new tree vouches for nothing that happened before it."
}

func (r *restartTree) Run(ctx context.Context) error {
	parameters := events.Parameters{"reason": string(r.Reason)}
	return r.Database.With(ctx, &settings.Check{}, audited(ctx, r.Operator, events.RestartTree, parameters, func(d *app.Database) error {
		if err := tree.Restart(ctx, d.DB); err != nil {
			return err
		}
		fmt.Println("A replica will begin the new tree within a few seconds. " +
			"Then give your witnesses the reason, and `identity ledger key --checkpoints`.")
		return nil
	}))
}
