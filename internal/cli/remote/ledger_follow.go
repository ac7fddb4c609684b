package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/wire"
)

const followRetryEvery = 2 * time.Second

type followAudit struct {
	CursorFile terminal.NonEmpty `placeholder:"FILE" help:"Keeps the place between runs. Without it, or while it does not exist, the feed starts at the first event."`
}

func (*followAudit) Help() string {
	return "It waits for new events, and through outages. After a kill it may repeat some, which metadata.uid gives away."
}

func (f *followAudit) Run(ctx context.Context, parent *ledgerCommand) error {
	cursor, err := f.load()
	if err != nil {
		return fmt.Errorf("--cursor-file: %w", err)
	}
	client, err := parent.API.connectAsMachine(ctx)
	if err != nil {
		return err
	}
	out := table.Printer[json.RawMessage]{Out: os.Stdout, Format: table.JSONLines}
	for ctx.Err() == nil {
		page, err := apiclient.Get[wire.Feed[json.RawMessage]](ctx, client, wire.FollowAuditEventsRoute.Path,
			apiclient.Query{"cursor": cursor, "wait": "30"})
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, fault.CursorExpired), errors.Is(err, fault.Validation):
			return fmt.Errorf("%s does not hold a place in this log, which may have been restored: delete it to start again (%w)",
				f.CursorFile, err)
		case err != nil && apiclient.MayPass(err):
			fmt.Fprintln(os.Stderr, "identity: trying again:", err)
			wait.For(ctx, followRetryEvery)
		case err != nil:
			return err
		case page.Cursor != cursor:
			if err := out.Page(page.Items); err != nil {
				return err
			}
			if err := f.save(page.Cursor); err != nil { // only now, so that nothing is skipped
				return fmt.Errorf("--cursor-file: %w", err)
			}
			cursor = page.Cursor
		}
	}
	return nil
}

// load also finds out, before anything is printed, whether the place can be kept.
func (f *followAudit) load() (string, error) {
	text, err := settings.ReadSmallFile(string(f.CursorFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", f.save("")
	}
	return strings.TrimSpace(string(text)), err
}

func (f *followAudit) save(cursor string) error {
	if f.CursorFile == "" {
		return nil
	}
	return renameio.WriteFile(string(f.CursorFile), []byte(cursor+"\n"), 0o600)
}
