package remote

import (
	"context"
	"fmt"
	"strings"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/wire"
)

type consoleCommand struct {
	API apiSettings `embed:""`
}

func (*consoleCommand) Help() string {
	return "It needs a client with the scope ledger:read. The link has that client's powers, and all that you do is audited under your id."
}

func (c *consoleCommand) Run(ctx context.Context) error {
	client, err := c.API.connect(ctx)
	if err != nil {
		return err
	}
	link, err := apiclient.Post[wire.Link](ctx, client, "/staff/links", struct{}{})
	if err != nil {
		return err
	}
	how := "Sign in to the console with your company's account:"
	if link.OneTime {
		how = "Open the console with this link, which works once, within 10 minutes:"
	}
	fmt.Printf("%s\n\n  %s%s\n\n", how, strings.TrimSuffix(c.API.URL, "/"), link.Path)
	return nil
}
