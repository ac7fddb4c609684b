package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/transfer/portable"
)

type exportUsers struct {
	Output         terminal.NonEmpty `short:"o" placeholder:"FILE" help:"Where to write it. By default, or for -, standard output."`
	IncludeSecrets bool              `help:"Add hashes, authenticator secrets, recovery codes and passkeys. Needs the scope users:secrets."`

	API apiSettings `embed:""`
}

func (*exportUsers) Help() string {
	return "`identity users import --from jsonl` reads the result. Exits with 1 if a damaged account is left out."
}

func (e *exportUsers) Run(ctx context.Context) error {
	path, err := terminal.UnusedPath(e.Output)
	if err != nil {
		return err
	}
	client, err := e.API.connect(ctx)
	if err != nil {
		return err
	}
	var (
		route    = map[bool]string{false: "/users/export", true: "/users/export/secrets"}[e.IncludeSecrets]
		exported int
		damaged  []id.User
	)
	err = terminal.WriteWhole(path, func(out io.Writer) error {
		for cursor := new(""); cursor != nil; {
			page, err := apiclient.Get[portable.Page](ctx, client, route, apiclient.Query{"limit": "1000", "cursor": *cursor})
			if err != nil {
				return err
			}
			for _, u := range page.Items {
				if err := json.NewEncoder(out).Encode(u); err != nil {
					return err
				}
			}
			exported, damaged, cursor = exported+len(page.Items), append(damaged, page.Damaged...), page.NextCursor
		}
		return nil
	})
	if errors.Is(err, fault.Forbidden) {
		return fmt.Errorf("%w: --include-secrets needs a client with the scope users:secrets, and an export without it users:export", err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Exported %s.\n", typed.Counted(exported, "user"))
	if len(damaged) > 0 {
		return fmt.Errorf("these accounts are damaged, and were left out: %v", damaged)
	}
	return nil
}
