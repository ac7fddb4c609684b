package cli

import (
	"context"
	"fmt"
	"os"

	"pin.internal/identity/internal/cli/report"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/ledger/tree"
)

type checkCaseFile struct {
	File          string       `arg:"" help:"A case file."`
	PublicKey     nonEmpty     `required:"" placeholder:"FILE" help:"The key, from a source that you trust."`
	CheckpointKey *verifierKey `placeholder:"KEY" help:"The key that must have signed its checkpoint. By default the one that the file names."`
}

func (c *checkCaseFile) Run(ctx context.Context) error {
	keys, err := publicKeys(ctx, c.PublicKey, "")
	if err != nil {
		return err
	}
	summary, err := readCaseFile(c.File, keys, func(ledger.Line) error { return nil })
	if err == nil && c.CheckpointKey != nil {
		var key string
		if key, err = c.CheckpointKey.read(); err == nil && !summary.Tree.IsSignedBy(key) {
			err = fmt.Errorf("%w: if the keys were replaced since the export, give the key of that time", tree.ErrUnsigned)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if summary.SignedBy.Withdrawn {
		summary.Unproved = append(summary.Unproved, "who signed it, as that key may have leaked since: use `verify --against`")
	}
	if c.CheckpointKey == nil && summary.Tree.Note != "" {
		summary.Unproved = append(summary.Unproved, "whose tree it is, without --checkpoint-key")
	}
	defer fmt.Printf("The signature is good. %s exported this for %s at %s.\nProven: %s. Without a proof: %d.\n",
		summary.Issuer, summary.ExportedBy, localTime(summary.ExportedAt), counted(summary.Proven, "event"), summary.Unproven)
	return printReport(summary.Report, report.Table)
}

func readCaseFile(path string, keys []ledger.PublicKey, visit func(ledger.Line) error) (ledger.CaseFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return ledger.CaseFile{}, err
	}
	defer file.Close()
	return ledger.ReadCaseFile(file, keys, visit)
}
