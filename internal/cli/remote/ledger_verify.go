package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/platform/typed"
)

// tipsPerRequest keeps a request under the API's 64 KiB.
const tipsPerRequest = 400

var errNotIntact = errors.New("the record is NOT intact")

type verifyLedger struct {
	Whose     userChoice        `embed:""`
	Output    formatChoice      `embed:""`
	Against   terminal.NonEmpty `placeholder:"FILE" help:"A witness's file, or an earlier export. Also finds what the holder of the master key has changed since, so it checks the whole log."`
	PublicKey terminal.NonEmpty `placeholder:"FILE" help:"The key to check that export with. By default the service's."`
}

func (*verifyLedger) Help() string {
	return "Checks one user, or else the whole log, and exits with 1 if anything is wrong."
}

func (v *verifyLedger) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, v.Whose)
	if err != nil {
		return err
	}
	var (
		earlier checkpoint.Checkpoint
		lost    []casefile.Flaw
	)
	if v.Against != "" {
		if earlier, lost, err = v.readEarlier(ctx, client, parent.API.URL, userID); err != nil {
			return fmt.Errorf("%s: %w", v.Against, err)
		}
	}
	if earlier.Note != "" { // only a walk of every leaf shows that none of a user's is passed over
		userID = id.User{}
	}
	bar := terminal.NewProgress("Verifying")
	result, err := client.Verify(ctx, userID, bar.Show)
	bar.End()
	if err != nil && len(lost) == 0 { // a deleted stream is also an unknown user
		return err
	}
	if earlier.Note != "" {
		lost = append(lost, v.compare(ctx, parent.API.URL, earlier, cmp.Or(result.Checkpoint, &casefile.Coverage{}).Note)...)
	}
	result.Flaws = append(result.Flaws, lost...)
	result.Intact = result.Intact && len(lost) == 0
	return printReport(result, v.Output.Format)
}

// readEarlier takes either kind of file.
func (v *verifyLedger) readEarlier(
	ctx context.Context, client *apiclient.Client, serviceURL string, userID id.User,
) (_ checkpoint.Checkpoint, lost []casefile.Flaw, _ error) {
	earlier, err := readCheckpoint(string(v.Against))
	if errors.Is(err, checkpoint.ErrNotACheckpoint) {
		var keys []casefile.PublicKey
		if keys, err = publicKeys(ctx, v.PublicKey, serviceURL); err == nil {
			earlier, lost, err = compareWithExport(ctx, client, string(v.Against), keys, userID)
		}
	}
	if key, _ := fetchWellKnown(ctx, serviceURL, checkpointKeyPath); err == nil && earlier.IsSpoiledUnder(strings.TrimSpace(string(key))) {
		err = errSpoiled
	}
	return earlier, lost, err
}

// compare ties an earlier checkpoint to the very one that the events were compared with. The latest could be another tree's.
func (v *verifyLedger) compare(ctx context.Context, serviceURL string, earlier checkpoint.Checkpoint, used string) []casefile.Flaw {
	switch _, conflict, err := compareCheckpoints(ctx, serviceURL, earlier, used); {
	case err != nil:
		return []casefile.Flaw{{Problem: "the checkpoints could not be compared: " + err.Error()}}
	case conflict != nil:
		return []casefile.Flaw{{Problem: conflict.Detail}}
	}
	fmt.Fprintf(os.Stderr, "The tree still begins with the %s of %s.\n", typed.Counted(int(earlier.N), "event"), v.Against)
	return nil
}

// compareWithExport checks the export's tips: all of them, or one user's.
func compareWithExport(
	ctx context.Context, client *apiclient.Client, path string, keys []casefile.PublicKey, userID id.User,
) (_ checkpoint.Checkpoint, lost []casefile.Flaw, _ error) {
	// The first pass only checks the signature, so that no forged tip is sent.
	if _, err := readCaseFile(path, keys, func(casefile.Line) error { return nil }); err != nil {
		return checkpoint.Checkpoint{}, nil, err
	}
	var (
		tips    []events.Tip
		covered bool
	)
	file, err := readCaseFile(path, keys, func(line casefile.Line) error {
		if line.Tip != nil && (userID.IsZero() || line.Tip.Stream == events.UserStream(userID)) {
			tips, covered = append(tips, *line.Tip), true
		}
		if len(tips) < tipsPerRequest && line.Report == nil {
			return nil
		}
		form := map[string][]events.Tip{"tips": tips}
		result, err := apiclient.Post[casefile.Report](ctx, client, "/ledger/verify-tips", form)
		tips = nil
		if len(lost) < tipsPerRequest {
			lost = append(lost, result.Flaws...)
		}
		return err
	})
	if err == nil && !covered && !userID.IsZero() {
		err = errors.New("the export does not include that user")
	}
	return file.Tree, lost, err
}

func printReport(result casefile.Report, format table.Format) (err error) {
	type row = casefile.Flaw
	switch {
	case format == table.JSON:
		err = terminal.PrintJSON(result)
	case format == table.Table && result.Intact:
		fmt.Println(table.Printable(result.Verdict()))
		if c := result.Checkpoint; c != nil {
			fmt.Printf("Compared with the checkpoint of %s at %s. Not covered yet: %d.\n", table.Printable(cmp.Or(c.Origin, "no tree")),
				typed.Counted(int(c.Size), "event"), c.Uncovered)
		}
	default:
		if format == table.Table {
			fmt.Println(table.Printable(result.Verdict()))
		}
		err = (&table.Printer[row]{Out: os.Stdout, Format: format, Columns: []table.Column[row]{
			{Name: "stream", Title: "STREAM", Cell: func(f row) string { return f.Stream }},
			{Name: "revision", Title: "REVISION", Cell: func(f row) string { return terminal.Optional(f.Revision) }},
			{Name: "eventId", Title: "EVENT", Cell: func(f row) string { return terminal.UnlessZero(f.EventID) }},
			{Name: "problem", Title: "PROBLEM", Cell: func(f row) string { return f.Problem }},
		}}).Page(result.Flaws)
	}
	if !result.Intact {
		return errNotIntact
	}
	return err
}
