package operator

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
)

type damageCommand struct {
	Database server.Database `embed:""`
	Operator operator        `embed:""`

	List        listDamage        `cmd:"" help:"Print, as JSON, the damaged streams that nobody has dealt with." example:"identity damage list"`
	Acknowledge acknowledgeDamage `cmd:"" help:"Stop reporting damaged streams. Their bad events stay set aside." example:"identity damage acknowledge admin-5b1f3c0e-8a41-4c2d-9e77-1a2b0000002a"`
}

type listDamage struct{}

func (*listDamage) Run(ctx context.Context, parent *damageCommand) error {
	return parent.Database.With(ctx, &settings.Check{}, func(stores *app.Database) error {
		open, err := stores.Damage.Open(ctx)
		if err != nil {
			return err
		}
		return terminal.PrintJSON(open)
	})
}

type acknowledgeDamage struct {
	Streams []string `arg:"" name:"stream" help:"A stream, as the list names it."`
}

func (*acknowledgeDamage) Help() string {
	return "A security reset or an erasure does this for an account."
}

func (a *acknowledgeDamage) Run(ctx context.Context, parent *damageCommand) error {
	acknowledge := func(stores *app.Database) (unknown error) {
		register := stores.Damage
		for _, stream := range a.Streams {
			switch wasOpen, err := register.Acknowledge(ctx, stream); {
			case err != nil:
				return err
			case wasOpen:
				fmt.Printf("Acknowledged %s.\n", stream)
			default:
				unknown = errors.Join(unknown, fmt.Errorf("%q is not in `identity damage list`", stream))
			}
		}
		return unknown
	}
	parameters := events.Parameters{"streams": strings.Join(a.Streams, " ")}
	return parent.Database.With(ctx, &settings.Check{},
		audited(ctx, parent.Operator, events.AcknowledgeDamage, parameters, acknowledge))
}
