package main

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/report"
)

type exportLedger struct {
	Whose  userChoice `embed:""`
	Output string     `short:"o" placeholder:"FILE" help:"Where to write it. By default standard output."`
}

func (*exportLedger) Help() string {
	return "Exports one user, or else the whole log without personal fields. Example:\n\n  identity ledger export +79161234567 -o case.jsonl"
}

func (e *exportLedger) Run(ctx context.Context, parent *ledgerCommand) error {
	if _, err := os.Lstat(e.Output); err == nil {
		return fmt.Errorf("%s exists, and an earlier export is evidence: choose another name", e.Output)
	}
	client, userID, err := parent.connect(ctx, e.Whose, false)
	if err != nil {
		return err
	}
	key, err := publicKey(ctx, "", parent.API.URL)
	if err != nil {
		return err
	}
	body, err := client.Open(ctx, getRequest("/ledger/export", url.Values{"userId": {userID}}))
	if err != nil {
		return err
	}
	defer body.Close()

	out, keep := io.Writer(os.Stdout), func() error { return nil }
	if e.Output != "" {
		file, err := renameio.NewPendingFile(e.Output, renameio.WithTempDir(filepath.Dir(e.Output)))
		if err != nil {
			return err
		}
		defer func() { _ = file.Cleanup() }()
		out, keep = file, file.CloseAtomicallyReplace
	}
	bar := newProgress("Exporting")
	summary, err := ledger.ReadCaseFile(io.TeeReader(body, out), key, func(line ledger.Line) error {
		if line.Progress != nil {
			bar.show(*line.Progress)
		}
		return nil
	})
	if bar.end(); err != nil {
		return err
	}
	if err := keep(); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Exported and signed %d events in %d streams.\n", summary.Events, summary.Streams)
	if !summary.Intact {
		return fmt.Errorf("%w, as the file's report says", errNotIntact)
	}
	return nil
}

type printLedgerKey struct{}

func (*printLedgerKey) Help() string { return "Example:\n\n  identity ledger key > ledger-key.pem" }

func (*printLedgerKey) Run(ctx context.Context, parent *ledgerCommand) error {
	text, err := fetchPublicKey(ctx, parent.API.URL)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

type checkCaseFile struct {
	File      string `arg:"" help:"A case file."`
	PublicKey string `required:"" placeholder:"FILE" help:"The key, from a source that you trust."`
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
	fmt.Printf("The signature is good. %s exported this for %s at %s, and found:\n", summary.Issuer, summary.ExportedBy, localTime(summary.ExportedAt))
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

// publicKey reads the key from a file, or else from the service.
func publicKey(ctx context.Context, path, serviceURL string) (_ *ecdsa.PublicKey, err error) {
	var text []byte
	if path != "" {
		text, err = os.ReadFile(path)
	} else {
		text, err = fetchPublicKey(ctx, serviceURL)
	}
	if err != nil {
		return nil, err
	}
	return ledger.ParsePublicKey(text)
}

func fetchPublicKey(ctx context.Context, serviceURL string) ([]byte, error) {
	if err := checkHTTPURL(serviceURL); err != nil {
		return nil, fmt.Errorf("IDENTITY_URL (--url): %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(serviceURL, "/")+"/.well-known/ledger-key.pem", nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("fetch the ledger's key: %s", response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, 4096))
}
