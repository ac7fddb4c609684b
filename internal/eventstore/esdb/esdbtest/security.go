package esdbtest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// The one account of a secure stand-in. Its password needs escaping in a URL.
const (
	User     = "identity"
	Password = "hunter2/@,?#"
)

// authenticate guards the streams service. Discovery is unary and stays open,
// because the client sends no credentials with it.
func authenticate(service any, call grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	switch given := metadata.ValueFromIncomingContext(call.Context(), "authorization"); {
	case len(given) == 0:
		return status.Error(codes.PermissionDenied, "anonymous access is off")
	case given[0] != "Basic "+base64.StdEncoding.EncodeToString([]byte(User+":"+Password)):
		return status.Error(codes.Unauthenticated, "wrong credentials")
	default:
		return next(service, call)
	}
}

// selfSigned returns a certificate for loopback, and a PEM file with which to trust it.
func selfSigned(t testing.TB) (_ tls.Certificate, caFile string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, caFile
}
