package relay

import (
	"errors"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"

	"pin.internal/identity/internal/auth/secret"
)

// The SASL mechanisms.
const (
	Plain       = sarama.SASLTypePlaintext
	ScramSHA256 = sarama.SASLTypeSCRAMSHA256
	ScramSHA512 = sarama.SASLTypeSCRAMSHA512
)

// SASL is a Kafka account. Without a mechanism there is no authentication.
type SASL struct {
	Mechanism string
	Username  string
	Password  secret.Text
}

func (s SASL) configure(config *sarama.Config) {
	settings := &config.Net.SASL
	settings.Enable, settings.Mechanism = s.Mechanism != "", sarama.SASLMechanism(s.Mechanism)
	settings.User, settings.Password = s.Username, s.Password.Reveal()
	settings.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient {
		if s.Mechanism == ScramSHA512 {
			return &scramClient{hash: scram.SHA512}
		}
		return &scramClient{hash: scram.SHA256}
	}
}

type scramClient struct {
	hash scram.HashGeneratorFcn
	*scram.ClientConversation
}

func (c *scramClient) Begin(username, password, authorizationID string) error {
	client, err := c.hash.NewClient(username, password, authorizationID)
	if err != nil {
		return errors.New("SCRAM does not allow a character of the Kafka username or password") // err quotes them
	}
	c.ClientConversation = client.NewConversation()
	return nil
}
