// Package kafkatest starts Kafka brokers for tests, and reads them with
// franz-go, a client that shares no code with the service's.
package kafkatest

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"pin.internal/identity/internal/relay"
	"pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// The accounts of a secured broker. Guest may do nothing.
const (
	Admin    = "admin"
	Guest    = "guest"
	Password = "kafka-test-password"
)

// Broker is one running broker. Unless it is in memory, it keeps its data over a Stop and a Start.
type Broker struct {
	// Kafka reaches it with every right.
	Kafka       relay.Kafka
	Start, Stop func()
	// PlainAddress needs no TLS or SASL. Only Apache has one.
	PlainAddress string

	delay atomic.Int64
}

// AnswerAfter makes kfake slow to take messages.
func (b *Broker) AnswerAfter(delay time.Duration) { b.delay.Store(int64(delay)) }

// Fake starts kfake, which speaks Kafka's protocol, without TLS or SASL.
func Fake(t testing.TB) *Broker { return fake(t, kfake.DataDir(t.TempDir())) }

// InMemoryFake is Fake for a test that never stops it. Saving its partitions costs more than most tests do.
func InMemoryFake(t testing.TB) *Broker { return fake(t) }

// MutualFake starts kfake with TLS, for clients that show a certificate which it trusts.
func MutualFake(t testing.TB, own tls.Certificate, clients *x509.CertPool) *Broker {
	return fake(t, kfake.TLS(&tls.Config{
		Certificates: []tls.Certificate{own}, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert,
	}))
}

// SecuredFake starts kfake with TLS and SASL.
func SecuredFake(t testing.TB) *Broker {
	certificate := loopbackCertificate()
	broker := fake(t, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}}), kfake.EnableSASL(), kfake.EnableACLs(),
		kfake.Superuser(relay.Plain, Admin, Password), kfake.Superuser(relay.ScramSHA256, Admin, Password),
		kfake.Superuser(relay.ScramSHA512, Admin, Password), kfake.User(relay.Plain, Guest, Password), kfake.DataDir(t.TempDir()))
	broker.secure(certificate)
	return broker
}

func fake(t testing.TB, options ...kfake.Opt) *Broker {
	port := freePort(t)
	options = append(options, kfake.Ports(port))
	var cluster *kfake.Cluster
	broker := &Broker{Kafka: relay.Kafka{Brokers: []string{loopback(port)}}, Stop: func() { cluster.Close() }}
	broker.Start = func() {
		started, err := kfake.NewCluster(options...)
		apitest.NoError(t, err)
		started.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (_ kmsg.Response, _ error, handled bool) {
			if delay := time.Duration(broker.delay.Load()); delay > 0 {
				started.SleepControl(func() { time.Sleep(delay) })
			}
			return nil, nil, false
		})
		cluster = started
	}
	broker.Start()
	t.Cleanup(broker.Stop)
	return broker
}

func (b *Broker) secure(certificate tls.Certificate) {
	b.Kafka.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
	b.Kafka.TLS.RootCAs.AddCert(certificate.Leaf)
	b.Kafka.SASL = relay.SASL{Mechanism: relay.Plain, Username: Admin, Password: Password}
}

// loopbackCertificate borrows the standard library's test certificate for 127.0.0.1.
func loopbackCertificate() tls.Certificate {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	certificate := server.TLS.Certificates[0]
	certificate.Leaf = server.Certificate()
	return certificate
}

func freePort(t testing.TB) int {
	port, err := machine.FreePort()
	apitest.NoError(t, err)
	return port
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }
