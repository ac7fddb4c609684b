package kafkatest

import (
	"context"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"pin.internal/identity/test/apitest"
)

// Message is one record of a topic.
type Message struct {
	Key       string
	Value     []byte
	Headers   map[string]string
	Partition int32
}

// Read returns all that a topic holds now, in order within each partition.
func (b *Broker) Read(t testing.TB, topic string) []Message {
	t.Helper()
	client := b.connect(t, kgo.ConsumeTopics(topic), kgo.FetchMaxWait(50*time.Millisecond))
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	apitest.NoError(t, err)
	apitest.NoError(t, ends.Error())
	var total int
	ends.Each(func(end kadm.ListedOffset) { total += int(end.Offset) })

	var messages []Message
	for len(messages) < total {
		fetches := client.PollFetches(ctx)
		apitest.NoError(t, fetches.Err())
		for _, record := range fetches.Records() {
			message := Message{string(record.Key), record.Value, map[string]string{}, record.Partition}
			for _, header := range record.Headers {
				message.Headers[header.Key] = string(header.Value)
			}
			messages = append(messages, message)
		}
	}
	return messages
}

func (b *Broker) answers(t testing.TB) bool {
	client := b.connect(t)
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	brokers, err := kadm.NewClient(client).ListBrokers(ctx)
	return err == nil && len(brokers) > 0
}

func (b *Broker) connect(t testing.TB, options ...kgo.Opt) *kgo.Client {
	options = append(options, kgo.SeedBrokers(b.Kafka.Brokers...))
	if b.Kafka.TLS != nil {
		options = append(options, kgo.DialTLSConfig(b.Kafka.TLS), kgo.SASL(plain.Auth{User: Admin, Pass: Password}.AsMechanism()))
	}
	client, err := kgo.NewClient(options...)
	apitest.NoError(t, err)
	return client
}

// Write adds a message to a topic, as anyone with access to the broker could.
func (b *Broker) Write(t testing.TB, topic string, value []byte) {
	if err := b.connect(t).ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: value}).FirstErr(); err != nil {
		t.Fatal(err)
	}
}
