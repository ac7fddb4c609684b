package relay

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/IBM/sarama"
)

const (
	topicPartitions = 6
	brokerDefault   = -1

	// Without a longest lag, Kafka may never compact a quiet topic, and an erased name would stay in it.
	compactionLagSetting = "max.compaction.lag.ms"
	compactionLag        = 24 * time.Hour
)

// EnsureTopics creates the topics that do not exist.
func (k Kafka) EnsureTopics() (err error) {
	for _, topic := range k.topics() {
		_, topicErr := k.ensureTopic(topic)
		err = errors.Join(err, topicErr)
	}
	return err
}

func (k Kafka) ensureTopic(topic string) (created bool, _ error) {
	admin, err := k.admin()
	if err != nil {
		return false, err
	}
	defer admin.Close()
	found, err := exists(admin, topic)
	if err != nil {
		return false, err
	}
	lag := new(fmt.Sprint(compactionLag.Milliseconds()))
	if found {
		if topic == UsersTopic && lacksCompactionLag(admin) {
			set := map[string]sarama.IncrementalAlterConfigsEntry{
				compactionLagSetting: {Operation: sarama.IncrementalAlterConfigsOperationSet, Value: lag},
			}
			_ = admin.IncrementalAlterConfig(sarama.TopicResource, topic, set, false) // if the account may not, Check says so
		}
		return false, nil
	}
	detail := &sarama.TopicDetail{NumPartitions: topicPartitions, ReplicationFactor: brokerDefault}
	if topic == UsersTopic {
		detail.ConfigEntries = map[string]*string{"cleanup.policy": new("compact"), compactionLagSetting: lag} // so that a tombstone erases
	}
	if err = admin.CreateTopic(topic, detail, false); err != nil && !errors.Is(err, sarama.ErrTopicAlreadyExists) {
		return false, fmt.Errorf("the topic %s is missing and could not be created: %w", topic, err)
	}
	return err == nil, nil
}

// Check reaches the cluster and looks at the topics. It changes nothing.
func (k Kafka) Check() error {
	admin, err := k.admin()
	if err != nil {
		return err
	}
	defer admin.Close()
	for _, topic := range k.topics() {
		err = errors.Join(err, checkExists(admin, topic))
	}
	if err == nil && lacksCompactionLag(admin) {
		return fmt.Errorf("the topic %s has no %s, so an erased name can stay in it: set one", UsersTopic, compactionLagSetting)
	}
	return err
}

func (k Kafka) admin() (sarama.ClusterAdmin, error) {
	admin, err := sarama.NewClusterAdmin(k.Brokers, k.SaramaConfig())
	if err != nil {
		return nil, fmt.Errorf("reach Kafka at %s: %w", strings.Join(k.Brokers, ","), err)
	}
	return admin, nil
}

func exists(admin sarama.ClusterAdmin, topic string) (bool, error) {
	described, err := admin.DescribeTopics([]string{topic})
	if err != nil {
		return false, fmt.Errorf("describe the topic %s: %w", topic, err)
	}
	return len(described) == 1 && errors.Is(described[0].Err, sarama.ErrNoError), nil
}

// lacksCompactionLag is false if the account may not see the topic's settings.
func lacksCompactionLag(admin sarama.ClusterAdmin) bool {
	settings := settingsOf(admin, UsersTopic)
	unlimited := slices.Contains([]string{"", fmt.Sprint(math.MaxInt64)}, settings[compactionLagSetting])
	return settings["cleanup.policy"] == "compact" && unlimited
}

// SettingsOf fails if a topic is missing. It returns none if the account may not see them.
func (k Kafka) SettingsOf(topic string) (map[string]string, error) {
	admin, err := k.admin()
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	return settingsOf(admin, topic), checkExists(admin, topic)
}

func checkExists(admin sarama.ClusterAdmin, topic string) error {
	found, err := exists(admin, topic)
	if err == nil && !found {
		return fmt.Errorf("the topic %s is missing, or this account may not see it", topic)
	}
	return err
}

func settingsOf(admin sarama.ClusterAdmin, name string) map[string]string {
	topic := &sarama.ConfigResource{Type: sarama.TopicResource, Name: name}
	described, _ := admin.DescribeConfigs([]*sarama.ConfigResource{topic}, sarama.DescribeConfigsOptions{})
	settings := map[string]string{}
	for _, result := range described {
		for _, entry := range result.Configs {
			settings[entry.Name] = entry.Value
		}
	}
	return settings
}
