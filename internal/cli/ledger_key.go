package cli

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"pin.internal/identity/internal/ledger"
)

type printLedgerKey struct{}

func (*printLedgerKey) Help() string { return "Example:\n\n  identity ledger key > ledger-key.pem" }

func (*printLedgerKey) Run(ctx context.Context, parent *ledgerCommand) error {
	text, err := fetchPublicKey(ctx, parent.API.URL)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

// publicKey reads the key from a file, or else from the service.
func publicKey(ctx context.Context, path nonEmpty, serviceURL string) (_ *ecdsa.PublicKey, err error) {
	var text []byte
	if path != "" {
		text, err = os.ReadFile(string(path))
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
	keyURL := strings.TrimSuffix(serviceURL, "/") + "/.well-known/ledger-key.pem"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, keyURL, nil)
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
