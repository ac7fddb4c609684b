package remote

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/outbound"
)

const (
	exportKeysPath    = "ledger-key.pem"
	checkpointKeyPath = "ledger/checkpoint-key"
)

type printLedgerKey struct {
	Checkpoints bool `help:"Print the key that verifies checkpoints instead."`
}

func (p *printLedgerKey) Run(ctx context.Context, parent *ledgerCommand) error {
	path := exportKeysPath
	if p.Checkpoints {
		path = checkpointKeyPath
	}
	text, err := fetchWellKnown(ctx, parent.API.URL, path)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

// publicKeys reads the keys of case files from a file, or else from the service.
func publicKeys(ctx context.Context, path terminal.NonEmpty, serviceURL string) (_ []casefile.PublicKey, err error) {
	var text []byte
	if path != "" {
		text, err = settings.ReadSmallFile(string(path))
	} else {
		text, err = fetchWellKnown(ctx, serviceURL, exportKeysPath)
	}
	if err != nil {
		return nil, err
	}
	return casefile.ParsePublicKeys(text)
}

func fetchWellKnown(ctx context.Context, serviceURL, path string) ([]byte, error) {
	if err := settings.HTTPURL(serviceURL); err != nil {
		return nil, fmt.Errorf("IDENTITY_URL (--url): %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(serviceURL, "/")+"/.well-known/"+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: outbound.Named(http.DefaultTransport)}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("fetch %s: %s", request.URL.Path, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, 1<<20))
}
