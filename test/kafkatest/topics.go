package kafkatest

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"pin.internal/identity/test/apitest"
)

// Configure changes one setting of a topic. The empty value restores its default.
func (b *Broker) Configure(t testing.TB, topic, setting, value string) {
	t.Helper()
	change := kadm.AlterConfig{Name: setting, Value: &value}
	if value == "" {
		change = kadm.AlterConfig{Op: kadm.DeleteConfig, Name: setting}
	}
	answers, err := b.admin(t).AlterTopicConfigs(t.Context(), []kadm.AlterConfig{change}, topic)
	apitest.NoError(t, err)
	apitest.NoError(t, answers[0].Err)
	apitest.Eventually(t, "the broker has the setting", func() bool { return value == "" || b.Setting(t, topic, setting) == value })
}

// Setting returns one setting of a topic.
func (b *Broker) Setting(t testing.TB, topic, setting string) string {
	t.Helper()
	answers, err := b.admin(t).DescribeTopicConfigs(t.Context(), topic)
	apitest.NoError(t, err)
	for _, config := range answers[0].Configs {
		if config.Key == setting {
			return config.MaybeValue()
		}
	}
	return ""
}

// Delete deletes a topic with all its messages.
func (b *Broker) Delete(t testing.TB, topic string) {
	t.Helper()
	_, err := b.admin(t).DeleteTopic(t.Context(), topic)
	apitest.NoError(t, err)
}

func (b *Broker) admin(t testing.TB) *kadm.Client {
	client := b.connect(t)
	t.Cleanup(client.Close)
	return kadm.NewClient(client)
}

// AllowGuest lets Guest write some topics, and no others.
func (b *Broker) AllowGuest(t testing.TB, topics ...string) {
	t.Helper()
	rights := kadm.NewACLs().Allow("User:"+Guest).AllowHosts("*").Topics(topics...).
		ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpWrite, kadm.OpDescribe)
	answers, err := b.admin(t).CreateACLs(t.Context(), rights)
	apitest.NoError(t, err)
	apitest.NoError(t, answers[0].Err)
}
