package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/platform/telemetry"
)

const withOps, off = "ops", "off"

type listenerSettings struct {
	Listen         string `env:"IDENTITY_LISTEN" default:":8080" help:"Address of the API."`
	AdminListen    string `env:"IDENTITY_ADMIN_LISTEN" placeholder:"HOST:PORT" help:"Address of the routes for admins and machines, which then leave the API's."`
	OpsListen      string `env:"IDENTITY_OPS_LISTEN" default:"127.0.0.1:8081" help:"Address of /healthz, /readyz and /metrics."`
	ProfilesListen string `env:"IDENTITY_PROFILES_LISTEN" default:"ops" help:"Where /debug/pprof/ is: an address, ops for the ops listener, or off."`
	TLSCertFile    string `env:"IDENTITY_TLS_CERT_FILE" placeholder:"PATH" help:"A PEM certificate chain, which turns TLS on for the API and the admin listener."`
	TLSKeyFile     string `env:"IDENTITY_TLS_KEY_FILE" placeholder:"PATH" help:"Its key. Both files are read again when they change."`
	OpsTLS         string `env:"IDENTITY_OPS_TLS" default:"off" help:"on to use that certificate for ops and profiles too."`
	ShutdownDelay  string `env:"IDENTITY_SHUTDOWN_DELAY" default:"0s" help:"How long /readyz fails after SIGTERM before the listeners close."`
}

// check returns nil without TLS.
func (s listenerSettings) check(c *settings.Check) *tls.Config {
	c.That("LISTEN", settings.Address(s.Listen))
	c.That("OPS_LISTEN", settings.Address(s.OpsListen))
	if s.AdminListen != "" {
		c.That("ADMIN_LISTEN", settings.Address(s.AdminListen))
	}
	if s.ProfilesListen != withOps && s.ProfilesListen != off {
		c.That("PROFILES_LISTEN", settings.Address(s.ProfilesListen))
	}
	if c.OneOf("OPS_TLS", s.OpsTLS, "on", off) == "on" {
		c.Given("TLS_CERT_FILE", s.TLSCertFile, "IDENTITY_OPS_TLS needs it")
	}
	pair := readCertificate(c, "TLS", s.TLSCertFile, s.TLSKeyFile)
	if pair == nil {
		return nil
	}
	return &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair.current(), nil }, CipherSuites: tls12Ciphers,
	}
}

// tls12Ciphers are those that RFC 9325 recommends. Go's own list still has CBC.
var tls12Ciphers = []uint16{
	tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
	tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
}

// readCertificate reads the settings <prefix>_CERT_FILE and <prefix>_KEY_FILE. It returns nil if there are none.
func readCertificate(c *settings.Check, prefix, certPath, keyPath string) *certificateFiles {
	if certPath+keyPath == "" || !c.Given(prefix+"_CERT_FILE", certPath, "the key needs it") ||
		!c.Given(prefix+"_KEY_FILE", keyPath, "the certificate needs it") {
		return nil
	}
	pair := &certificateFiles{certPath: certPath, keyPath: keyPath, log: telemetry.NewLogger(slog.NewJSONHandler(os.Stderr, nil))}
	c.That(prefix+"_CERT_FILE", pair.reload())
	return pair
}

// open also returns the addresses, for the log.
func (s listenerSettings) open(secure *tls.Config) (on app.Listeners, addresses []slog.Attr, _ error) {
	opsSecure := secure
	if !strings.EqualFold(s.OpsTLS, "on") {
		opsSecure = nil
	}
	for _, l := range []struct {
		name, setting, address string
		secure                 *tls.Config
		into                   *net.Listener
	}{
		{"api", "LISTEN", s.Listen, secure, &on.API}, {"admin", "ADMIN_LISTEN", s.AdminListen, secure, &on.Admin},
		{"ops", "OPS_LISTEN", s.OpsListen, opsSecure, &on.Ops}, {"profiles", "PROFILES_LISTEN", s.ProfilesListen, opsSecure, &on.Profiles},
	} {
		switch l.address {
		case "", off:
		case withOps:
			*l.into = on.Ops
		default:
			listener, err := net.Listen("tcp", l.address)
			if err != nil {
				return on, nil, fmt.Errorf("IDENTITY_%s: %w", l.setting, err)
			}
			if *l.into, addresses = listener, append(addresses, slog.String(l.name, listener.Addr().String())); l.secure != nil {
				*l.into = tls.NewListener(listener, l.secure)
			}
		}
	}
	return on, addresses, nil
}
