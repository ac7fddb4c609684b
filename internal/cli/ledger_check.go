package cli

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"os"

	"pin.internal/identity/internal/cli/report"
	"pin.internal/identity/internal/ledger"
)

type checkCaseFile struct {
	File      string   `arg:"" help:"A case file."`
	PublicKey nonEmpty `required:"" placeholder:"FILE" help:"The key, from a source that you trust."`
}

func (*checkCaseFile) Help() string {
	return "Example:\n\n  identity ledger check case.jsonl --public-key ledger-key.pem"
}

func (c *checkCaseFile) Run(ctx context.Context) error {
	key, err := publicKey(ctx, c.PublicKey, "")
	if err != nil {
		return err
	}
	summary, err := readCaseFile(c.File, key, func(ledger.Line) error { return nil })
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	fmt.Printf("The signature is good. %s exported this for %s at %s, and found:\n",
		summary.Issuer, summary.ExportedBy, localTime(summary.ExportedAt))
	return printReport(summary.Report, report.Table)
}

func readCaseFile(path string, key *ecdsa.PublicKey, visit func(ledger.Line) error) (ledger.CaseFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return ledger.CaseFile{}, err
	}
	defer file.Close()
	return ledger.ReadCaseFile(file, key, visit)
}
