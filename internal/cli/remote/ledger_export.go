package remote

import (
	"context"
	"fmt"
	"io"
	"os"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
)

type exportLedger struct {
	Whose  userChoice        `embed:""`
	Output terminal.NonEmpty `short:"o" placeholder:"FILE" help:"Where to write it. By default, or for -, standard output."`
}

func (*exportLedger) Help() string {
	return "Exports one user, or else the whole log without personal fields."
}

func (e *exportLedger) Run(ctx context.Context, parent *ledgerCommand) error {
	path, err := terminal.UnusedPath(e.Output)
	if err != nil {
		return err
	}
	client, userID, err := parent.connect(ctx, e.Whose)
	if err != nil {
		return err
	}
	return parent.export(ctx, client, userID, path)
}

// export writes a case file, to standard output if path is empty.
func (l *ledgerCommand) export(ctx context.Context, client *apiclient.Client, userID id.User, path string) error {
	keys, err := publicKeys(ctx, "", l.API.URL)
	if err != nil {
		return err
	}
	body, err := client.Stream(ctx, "/ledger/export", apiclient.Query{"userId": terminal.UnlessZero(userID)})
	if err != nil {
		return err
	}
	defer body.Close()

	var summary casefile.File
	if err := terminal.WriteWhole(path, func(out io.Writer) (err error) {
		bar := terminal.NewProgress("Exporting")
		defer bar.End()
		summary, err = casefile.Read(io.TeeReader(body, out), keys, func(line casefile.Line) error {
			if line.Progress != nil {
				bar.Show(*line.Progress)
			}
			return nil
		})
		return err
	}); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Exported and signed %s in %s.\n", typed.Counted(summary.Events, "event"),
		typed.Counted(summary.Streams, "stream"))
	if !summary.Intact {
		return fmt.Errorf("%w, as the file's report says", errNotIntact)
	}
	return nil
}
