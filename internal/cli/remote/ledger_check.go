package remote

import (
	"context"
	"fmt"
	"os"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/platform/typed"
)

type checkCaseFile struct {
	File          string            `arg:"" help:"A case file."`
	PublicKey     terminal.NonEmpty `required:"" placeholder:"FILE" help:"The key, from a source that you trust."`
	CheckpointKey *verifierKey      `placeholder:"KEY" help:"The key that must have signed its checkpoint. By default the one that the file names."`
	Witnessed     terminal.NonEmpty `placeholder:"FILE" help:"A checkpoint that a witness has kept. Only the passkeys that it covers then count as the customer's."`
	Consistency   terminal.NonEmpty `placeholder:"FILE" help:"The proof that ties that checkpoint to the file's."`
}

func (c *checkCaseFile) Run(ctx context.Context) error {
	keys, err := publicKeys(ctx, c.PublicKey, "")
	if err != nil {
		return err
	}
	summary, err := readCaseFile(c.File, keys, func(casefile.Line) error { return nil })
	if err == nil && c.CheckpointKey != nil {
		var key string
		if key, err = c.CheckpointKey.read(); err == nil && !summary.Tree.IsSignedBy(key) {
			err = fmt.Errorf("%w: if the keys were replaced since the export, give the key of that time", checkpoint.ErrUnsigned)
		}
	}
	var witness *checkpoint.Checkpoint
	if err == nil {
		witness, err = c.witnessed(summary.Tree)
	}
	if err != nil {
		return fmt.Errorf("%s: %s", c.File, table.Printable(err.Error())) // it may quote the file
	}
	if summary.SignedBy.Withdrawn {
		summary.Unproved = append(summary.Unproved, "who signed it, as that key may have leaked since: use `verify --against`")
	}
	if c.CheckpointKey == nil && summary.Tree.Note != "" {
		summary.Unproved = append(summary.Unproved, "whose tree it is, without --checkpoint-key")
	}
	defer printApprovals(summary.Approvals, witness)
	defer fmt.Printf("The signature is good. %s exported this for %s at %s.\nProven: %s. Without a proof: %d.\n",
		table.Printable(summary.Issuer), summary.ExportedBy, terminal.LocalTime(summary.ExportedAt), typed.Counted(summary.Proven,
			"event"), summary.Unproven)
	return printReport(summary.Report, table.Table)
}

func readCaseFile(path string, keys []casefile.PublicKey, visit func(casefile.Line) error) (casefile.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return casefile.File{}, err
	}
	defer file.Close()
	return casefile.Read(file, keys, visit)
}
