package main

import (
	"strings"

	"pin.internal/identity/internal/relay"
)

type kafkaSettings struct {
	KafkaBrokers string `env:"IDENTITY_KAFKA_BROKERS" placeholder:"HOST:PORT,..." help:"Kafka's bootstrap brokers. Required."`
}

func (s kafkaSettings) check(c *check) relay.Kafka {
	kafka := relay.Kafka{Brokers: splitList(s.KafkaBrokers)}
	c.given("KAFKA_BROKERS", strings.Join(kafka.Brokers, ""), "want host:port, or several with commas")
	for _, broker := range kafka.Brokers {
		c.that("KAFKA_BROKERS", checkAddress(broker))
	}
	return kafka
}
