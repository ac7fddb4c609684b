package cli

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/console"
	"pin.internal/identity/internal/http/apiclient"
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
	return serveConsole(ctx, client, c.Port)
}

func serveConsole(ctx context.Context, client *apiclient.Client, port int) error {
	page, err := console.Listen(client, port)
	if err != nil {
		return err
	}
	fmt.Printf("Open the console with this link, which works once:\n\n  %s\n\n", page.Link())
	return page.Serve(ctx)
}
