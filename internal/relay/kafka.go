package relay

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"github.com/ThreeDotsLabs/watermill-kafka/v3/pkg/kafka"
	"github.com/ThreeDotsLabs/watermill/message"
)

const (
	// keyHeader carries the partition key from translate to the marshaler.
	keyHeader       = "user-id"
	topicPartitions = 6
	brokerDefault   = -1
)

// Kafka says how to reach the cluster.
type Kafka struct {
	Brokers []string
	TLS     *tls.Config // nil for plain text
	SASL    SASL
}

// connect makes sure of the topics and returns a publisher.
func (k Kafka) connect() (message.Publisher, error) {
	if err := k.EnsureTopics(); err != nil {
		return nil, err
	}
	return kafka.NewPublisher(kafka.PublisherConfig{
		Brokers: k.Brokers,
		Marshaler: kafka.NewWithPartitioningMarshaler(func(_ string, msg *message.Message) (string, error) {
			return msg.Metadata.Get(keyHeader), nil
		}),
		OverwriteSaramaConfig: k.saramaConfig(),
	}, nil)
}

// EnsureTopics creates the topics that do not exist.
func (k Kafka) EnsureTopics() error {
	return k.forMissingTopics(func(admin sarama.ClusterAdmin, topic string) error {
		detail := &sarama.TopicDetail{NumPartitions: topicPartitions, ReplicationFactor: brokerDefault}
		if topic == UsersTopic {
			detail.ConfigEntries = map[string]*string{"cleanup.policy": new("compact")} // so that a tombstone erases
		}
		if err := admin.CreateTopic(topic, detail, false); err != nil && !errors.Is(err, sarama.ErrTopicAlreadyExists) {
			return fmt.Errorf("the topic %s is missing and could not be created: %w", topic, err)
		}
		return nil
	})
}

// Check reaches the cluster and looks for the topics. It changes nothing.
func (k Kafka) Check() error {
	return k.forMissingTopics(func(_ sarama.ClusterAdmin, topic string) error {
		return fmt.Errorf("the topic %s is missing, or this account may not see it", topic)
	})
}

func (k Kafka) forMissingTopics(do func(admin sarama.ClusterAdmin, topic string) error) error {
	admin, err := sarama.NewClusterAdmin(k.Brokers, k.saramaConfig())
	if err != nil {
		return fmt.Errorf("reach Kafka at %s: %w", strings.Join(k.Brokers, ","), err)
	}
	defer admin.Close()
	topics, err := admin.DescribeTopics([]string{SignInsTopic, UsersTopic})
	if err != nil {
		return fmt.Errorf("describe the topics %s and %s: %w", SignInsTopic, UsersTopic, err)
	}
	for _, topic := range topics {
		if !errors.Is(topic.Err, sarama.ErrNoError) {
			err = errors.Join(err, do(admin, topic.Name))
		}
	}
	return err
}

func (k Kafka) saramaConfig() *sarama.Config {
	config := sarama.NewConfig()
	config.ClientID, config.Version = "pin-identity", sarama.V2_8_0_0
	config.Net.DialTimeout, config.Net.ReadTimeout, config.Net.WriteTimeout = 3*time.Second, 15*time.Second, 5*time.Second
	config.Net.TLS.Enable, config.Net.TLS.Config = k.TLS != nil, k.TLS
	k.SASL.configure(config)
	config.Metadata.Full, config.Metadata.AllowAutoTopicCreation = false, false

	// Together these keep a retry from losing, doubling or reordering messages.
	config.Producer.RequiredAcks, config.Producer.Idempotent, config.Net.MaxOpenRequests = sarama.WaitForAll, true, 1
	config.Producer.Return.Successes = true
	config.Producer.Partitioner = sarama.NewMurmur2Partitioner // as the Java client
	return config
}
