// Package certificate keeps a TLS certificate up to date with its files.
package certificate

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"sync"
)

// Files is a certificate and its key, in PEM. It is safe for concurrent use.
type Files struct {
	certPath, keyPath string
	log               *slog.Logger

	mu      sync.Mutex
	pem     [2]string
	current *tls.Certificate
}

// Open fails unless the files hold a pair.
func Open(certPath, keyPath string, log *slog.Logger) (*Files, error) {
	f := &Files{certPath: certPath, keyPath: keyPath, log: log}
	return f, f.reload()
}

// Current reads the files for each handshake, which costs far less than the handshake.
// While they are no pair, as between the two writes of a renewal, the last pair serves.
func (f *Files) Current() *tls.Certificate {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.reload(); err != nil {
		f.log.Error("a certificate cannot be reloaded, so the earlier one serves", "file", f.certPath, "error", err)
	}
	return f.current
}

func (f *Files) reload() error {
	cert, certErr := os.ReadFile(f.certPath)
	key, keyErr := os.ReadFile(f.keyPath)
	pem := [2]string{string(cert), string(key)}
	if err := errors.Join(certErr, keyErr); err != nil || f.current != nil && pem == f.pem {
		return err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err == nil {
		f.pem, f.current = pem, &pair
	}
	return err
}
