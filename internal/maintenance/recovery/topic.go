package recovery

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"

	"pin.internal/identity/internal/relay"
)

const (
	// Topic has one partition, and is for this service alone.
	Topic     = "pin.identity.recovery.v1"
	retention = 35 * 24 * time.Hour

	readTimeout = 10 * time.Second
)

// topic is a connection to it. Watermill cannot read from one offset up to another, so this uses its client directly.
type topic struct {
	client   sarama.Client
	producer sarama.SyncProducer
}

// within leaves a call to Kafka, which ignores contexts, to its own time-out.
func within[T any](ctx context.Context, call func() (T, error), abandon func(T)) (none T, _ error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result)
	go func() {
		value, err := call()
		select {
		case done <- result{value, err}:
		case <-ctx.Done():
			if err == nil && abandon != nil {
				abandon(value)
			}
		}
	}()
	select {
	case r := <-done:
		if r.err != nil {
			return none, fmt.Errorf("the topic %s: %w", Topic, r.err)
		}
		return r.value, nil
	case <-ctx.Done():
		return none, fmt.Errorf("the topic %s: %w", Topic, ctx.Err())
	}
}

// openTopic creates it if it is missing.
func openTopic(ctx context.Context, kafka relay.Kafka) (topic, error) {
	return within(ctx, func() (t topic, err error) {
		config := kafka.SaramaConfig()
		config.Producer.Partitioner, config.Consumer.MaxWaitTime = sarama.NewManualPartitioner, 10*time.Millisecond
		config.Metadata.Retry.Backoff = 50 * time.Millisecond
		if t.client, err = sarama.NewClient(kafka.Brokers, config); err != nil {
			return t, err
		}
		if err = t.ensure(); err == nil {
			t.producer, err = sarama.NewSyncProducerFromClient(t.client)
		}
		if err != nil {
			_ = t.client.Close()
		}
		return t, err
	}, topic.close)
}

func (t topic) ensure() error {
	admin, err := sarama.NewClusterAdminFromClient(t.client)
	if err != nil {
		return err
	}
	described, err := admin.DescribeTopics([]string{Topic})
	if err != nil || len(described) == 1 && errors.Is(described[0].Err, sarama.ErrNoError) {
		return err
	}
	err = admin.CreateTopic(Topic, &sarama.TopicDetail{NumPartitions: 1, ReplicationFactor: -1, ConfigEntries: map[string]*string{
		"cleanup.policy": new("delete"), "retention.ms": new(fmt.Sprint(retention.Milliseconds())), "retention.bytes": new("-1"),
	}}, false)
	if errors.Is(err, sarama.ErrTopicAlreadyExists) {
		return nil
	}
	return err
}

// CheckTopic fails if the topic would forget a change too soon. It changes nothing, and says so if it may not see the settings.
func CheckTopic(kafka relay.Kafka) (isChecked bool, _ error) {
	settings, err := kafka.SettingsOf(Topic)
	if err != nil || len(settings) == 0 {
		return false, err
	}
	var wrong []string
	keeps, _ := strconv.ParseInt(settings["retention.ms"], 10, 64) // one that is missing counts as too short
	if keeps >= 0 && keeps < retention.Milliseconds() {
		wrong = append(wrong, fmt.Sprintf("retention.ms=%d instead of %d", keeps, retention.Milliseconds()))
	}
	for _, wanted := range [][2]string{{"retention.bytes", "-1"}, {"cleanup.policy", "delete"}} {
		if name, value := wanted[0], wanted[1]; settings[name] != value {
			wrong = append(wrong, fmt.Sprintf("%s=%s instead of %s", name, settings[name], value))
		}
	}
	if wrong != nil {
		err = fmt.Errorf("the topic %s may forget changes within 35 days: it has %s", Topic, strings.Join(wrong, ", and "))
	}
	return true, err
}

func (t topic) close() { go func() { _, _ = t.producer.Close(), t.client.Close() }() }

func (t topic) send(ctx context.Context, value []byte) error {
	_, err := within(ctx, func() (int64, error) {
		_, offset, err := t.producer.SendMessage(&sarama.ProducerMessage{Topic: Topic, Value: sarama.ByteEncoder(value)})
		return offset, err
	}, nil)
	return err
}

// offset takes sarama.OffsetOldest or sarama.OffsetNewest.
func (t topic) offset(ctx context.Context, which int64) (int64, error) {
	return within(ctx, func() (int64, error) { return t.client.GetOffset(Topic, 0, which) }, nil)
}

// read shows visit the messages from one offset, up to but without another.
func (t topic) read(ctx context.Context, from, end int64, visit func([]byte) error) error {
	if from >= end {
		return nil
	}
	stop := func(p sarama.PartitionConsumer) { go p.Close() }
	partition, err := within(ctx, func() (sarama.PartitionConsumer, error) {
		consumer, err := sarama.NewConsumerFromClient(t.client)
		if err != nil {
			return nil, err
		}
		return consumer.ConsumePartition(Topic, 0, from)
	}, stop)
	if err != nil {
		return err
	}
	defer stop(partition)
	for {
		select {
		case message, open := <-partition.Messages():
			if !open {
				return fmt.Errorf("the topic %s was cut short while it was read", Topic)
			}
			if err := visit(message.Value); err != nil || message.Offset >= end-1 {
				return err
			}
		case <-time.After(readTimeout):
			return fmt.Errorf("the topic %s does not answer", Topic)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
