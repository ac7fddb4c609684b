package kafkatest

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// Script is the path of kafka.sh from a package under test/.
const Script = "../../scripts/kafka/kafka.sh"

const apacheSettings = `
listeners=PLAINTEXT://%[1]s,SASL_SSL://%[2]s,CONTROLLER://%[3]s
ssl.keystore.type=PEM
ssl.keystore.location=%[4]s
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \
  user_admin="%[5]s" user_guest="%[5]s";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:admin;User:ANONYMOUS
`

// Apache starts real Apache Kafka with TLS and SASL, in a long run.
func Apache(t testing.TB) *Broker {
	machine.OnlyIfLong(t)
	dir, certificate := t.TempDir(), loopbackCertificate()
	plainPort, securePort, controllerPort := freePort(t), freePort(t), freePort(t)
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	keystore := filepath.Join(dir, "keystore.pem")
	apitest.NoError(t, errors.Join(err,
		os.WriteFile(keystore, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
			pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Leaf.Raw})...), 0o600),
		os.WriteFile(filepath.Join(dir, "extra.properties"), fmt.Appendf(nil, apacheSettings,
			loopback(plainPort), loopback(securePort), loopback(controllerPort), keystore, Password), 0o600),
		os.WriteFile(filepath.Join(dir, "scram.users"), fmt.Appendf(nil,
			"SCRAM-SHA-256=[name=%[1]s,password=%[2]s]\nSCRAM-SHA-512=[name=%[1]s,password=%[2]s]\n", Admin, Password), 0o600),
	))

	broker := &Broker{PlainAddress: loopback(plainPort)}
	broker.Kafka.Brokers = []string{loopback(securePort)}
	broker.secure(certificate)
	var (
		process *os.Process
		exited  chan struct{}
	)
	end := func(signal syscall.Signal) {
		_ = process.Signal(signal) // it may have ended
		<-exited
	}
	broker.Stop = func() { end(syscall.SIGTERM) }
	broker.Start = func() {
		output := &apitest.Buffer{}
		cmd := exec.Command(Script, "broker", dir, strconv.Itoa(plainPort), strconv.Itoa(controllerPort))
		cmd.Stdout, cmd.Stderr = output, output
		apitest.NoError(t, cmd.Start())
		process, exited = cmd.Process, make(chan struct{})
		t.Cleanup(func() { end(syscall.SIGKILL) })
		go func() {
			_ = cmd.Wait() // the output says why
			close(exited)
		}()
		apitest.Eventually(t, "Apache Kafka answers", func() bool {
			select {
			case <-exited:
				t.Fatalf("Apache Kafka stopped:\n%s", output)
			default:
			}
			return broker.answers(t)
		})
	}
	broker.Start()
	return broker
}
