package server

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"sync"
)

// certificateFiles keeps a TLS certificate and its key up to date with their PEM files. It is safe for concurrent use.
type certificateFiles struct {
	certPath, keyPath string
	log               *slog.Logger

	mu       sync.Mutex
	pem      [2]string
	lastGood *tls.Certificate
}

// current reads the files for each handshake, which costs far less than the handshake.
// While the two files do not match, as between the two writes of a renewal, it returns the last pair that did.
func (f *certificateFiles) current() *tls.Certificate {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.reload(); err != nil {
		f.log.Error("a certificate cannot be reloaded, so the earlier one serves", "file", f.certPath, "error", err)
	}
	return f.lastGood
}

func (f *certificateFiles) reload() error {
	cert, certErr := os.ReadFile(f.certPath)
	key, keyErr := os.ReadFile(f.keyPath)
	pem := [2]string{string(cert), string(key)}
	if err := errors.Join(certErr, keyErr); err != nil || f.lastGood != nil && pem == f.pem {
		return err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err == nil {
		f.pem, f.lastGood = pem, &pair
	}
	return err
}
