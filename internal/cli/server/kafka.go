package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/relay"
)

// Kafka says how to reach the brokers.
type Kafka struct {
	KafkaBrokers  string `env:"IDENTITY_KAFKA_BROKERS" placeholder:"HOST:PORT,..." help:"Kafka's bootstrap brokers, or none to run on Postgres alone. Required."`
	KafkaTLS      string `env:"IDENTITY_KAFKA_TLS" default:"off" help:"on to reach Kafka over TLS."`
	KafkaCAFile   string `env:"IDENTITY_KAFKA_CA_FILE" placeholder:"PATH" help:"PEM certificates to trust for Kafka, in place of the system's."`
	KafkaCertFile string `env:"IDENTITY_KAFKA_CERT_FILE" placeholder:"PATH" help:"A PEM client certificate to show Kafka."`
	KafkaKeyFile  string `env:"IDENTITY_KAFKA_KEY_FILE" placeholder:"PATH" help:"Its key. Both files are read again for each connection."`
	KafkaSASL     string `env:"IDENTITY_KAFKA_SASL" default:"off" help:"off, plain, scram-sha-256 or scram-sha-512."`
	KafkaUsername string `env:"IDENTITY_KAFKA_USERNAME" placeholder:"NAME" help:"The SASL account."`
	KafkaPassword string `env:"IDENTITY_KAFKA_PASSWORD" secret:"" placeholder:"SECRET" help:"Its password."`

	KafkaSecurityTopic string `env:"IDENTITY_KAFKA_SECURITY_TOPIC" default:"on" help:"off to publish no security messages, and to drop those that wait."`
}

// Check does not connect.
func (s Kafka) Check(c *settings.Check) relay.Kafka {
	if settings.IsWord(s.KafkaBrokers, "none") {
		return relay.Kafka{}
	}
	kafka := relay.Kafka{Brokers: settings.Split(s.KafkaBrokers)}
	kafka.WithoutSecurityTopic = c.OneOf("KAFKA_SECURITY_TOPIC", s.KafkaSecurityTopic, "on", "off") == "off"
	c.Given("KAFKA_BROKERS", strings.Join(kafka.Brokers, ""), "want host:port, several with commas, or none")
	for _, broker := range kafka.Brokers {
		c.That("KAFKA_BROKERS", settings.Address(broker))
	}

	if c.OneOf("KAFKA_TLS", s.KafkaTLS, "on", "off") == "on" {
		roots, err := readRoots(s.KafkaCAFile)
		c.That("KAFKA_CA_FILE", err)
		kafka.TLS = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
		if pair := readCertificate(c, "KAFKA", s.KafkaCertFile, s.KafkaKeyFile); pair != nil {
			kafka.TLS.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return pair.current(), nil }
		}
	} else if s.KafkaCAFile+s.KafkaCertFile+s.KafkaKeyFile != "" {
		c.That("KAFKA_TLS", errors.New("must be on when there is a CA file or a certificate"))
	}

	if mechanism := c.OneOf("KAFKA_SASL", s.KafkaSASL, "off", "plain", "scram-sha-256", "scram-sha-512"); mechanism != "off" {
		c.Given("KAFKA_USERNAME", s.KafkaUsername, "SASL needs it")
		c.Given("KAFKA_PASSWORD", s.KafkaPassword, "SASL needs it")
		kafka.SASL = relay.SASL{Mechanism: strings.ToUpper(mechanism), Username: s.KafkaUsername, Password: secret.Text(s.KafkaPassword)}
	} else if s.KafkaUsername != "" {
		c.That("KAFKA_SASL", errors.New("must name a mechanism when there is a username"))
	}
	return kafka
}

// readRoots returns nil, which means the system's roots, for no path.
func readRoots(path string) (roots *x509.CertPool, err error) {
	if path != "" {
		var pem []byte
		roots = x509.NewCertPool()
		if pem, err = settings.ReadSmallFile(path); err == nil && !roots.AppendCertsFromPEM(pem) {
			err = errors.New(path + " holds no PEM certificate")
		}
	}
	return roots, err
}
