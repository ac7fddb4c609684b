package remote

import (
	"context"

	"pin.internal/identity/internal/console"
)

type consoleCommand struct {
	Port int `help:"The port on 127.0.0.1. By default a free one."`

	API apiSettings `embed:""`
}

func (*consoleCommand) Help() string {
	return "It needs a client with the scope ledger:read, and all that you open is audited under your id."
}

func (c *consoleCommand) Run(ctx context.Context) error {
	client, err := c.API.connect(ctx)
	if err != nil {
		return err
	}
	return console.Run(ctx, client, c.Port)
}
