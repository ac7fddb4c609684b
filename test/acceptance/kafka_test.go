package acceptance

import (
	"bytes"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
)

// TestRelay shares one broker among its parts, since Apache Kafka is slow to start.
func TestRelay(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *kafkatest.Broker{"kfake": kafkatest.SecuredFake, "apache": kafkatest.Apache} {
		t.Run(name, func(t *testing.T) {
			broker := start(t)
			on := func(w *world) { w.broker = broker }
			t.Run("names the topics that it may not create", func(t *testing.T) { namesForbiddenTopics(t, broker) })
			t.Run("refuses a wrong password or certificate", func(t *testing.T) { refusesWrongCredentials(t, broker) })
			for _, mechanism := range []string{relay.Plain, relay.ScramSHA256, relay.ScramSHA512} {
				t.Run("publishes what the schemas say under "+mechanism, func(t *testing.T) {
					publishesTheContract(t, newWorld(t, on, func(w *world) {
						w.config.Kafka = broker.Kafka
						w.config.Kafka.SASL.Mechanism = mechanism
					}))
				})
			}
			t.Run("goes on without the security topic", func(t *testing.T) { goesOnWithoutNotices(t, broker) })
			t.Run("loses nothing while the broker is down", func(t *testing.T) { survivesAnOutage(t, newWorld(t, on)) })
			t.Run("holds back only the user whose message is too large", func(t *testing.T) { holdsBackOneUser(t, newWorld(t, on)) })
			t.Run("fills a deleted topic again", func(t *testing.T) { fillsADeletedTopic(t, newWorld(t, on)) })
			if name == "apache" {
				t.Run("partitions as the Java client does", func(t *testing.T) { partitionsAsJava(t, newWorld(t, on)) })
			}
		})
	}
}

func namesForbiddenTopics(t *testing.T, broker *kafkatest.Broker) {
	guest := broker.Kafka
	guest.SASL.Username = kafkatest.Guest
	err := guest.EnsureTopics()
	if err == nil || !strings.Contains(err.Error(), relay.SignInsTopic) || !strings.Contains(err.Error(), relay.UsersTopic) {
		t.Errorf("got %v", err)
	}
}

func refusesWrongCredentials(t *testing.T, broker *kafkatest.Broker) {
	impostor, distrustful := broker.Kafka, broker.Kafka
	impostor.SASL.Password, distrustful.TLS = "hunter2", &tls.Config{}
	for _, kafka := range []relay.Kafka{impostor, distrustful} {
		if err := kafka.EnsureTopics(); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}

func publishesTheContract(t *testing.T, w *world) {
	code, traceID := w.RequestCode(NewPhone()), "0af7651916cd43dd8448eb211c80319c"
	trace := Header{Name: "Traceparent", Value: "00-" + traceID + "-b7ad6b7169203331-01"}
	d := w.Confirm(code.Form("firstName", "Анна", "referrerUrl", "friend"),
		Header{Name: "X-Client-Platform", Value: "android"}, Header{Name: "X-Device-Id", Value: "pixel"},
		Header{Name: "X-Anonymous-Id", Value: "visitor"}, trace,
	).Device(code.Phone)

	want := kafkaEvent{UserID: d.UserID, SessionID: d.SessionID, SignInMethod: "Sms", AnonymousID: "visitor"}
	want.Device.Platform, want.Device.ID = "android", "pixel"
	Equal(t, "sign-ins", w.kafkaEvents(relay.SignInsTopic, d.UserID), []kafkaEvent{want})

	w.Do("PUT", MePath+"/pin-code", Object("pinCode", pin), Bearer(d.Access), trace).Want(204)
	for topic, file := range map[string]string{
		relay.SignInsTopic: "user-signed-in", relay.UsersTopic: "user-upserted", relay.SecurityTopic: "user-security-changed",
	} {
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		schema, message := compiler.MustCompile("../../api/"+file+".schema.json"), w.published(topic, d.UserID)[0]
		schema.AdditionalProperties = false
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(message.Value))
		NoError(t, err)
		NoError(t, schema.Validate(value))
		Equal(t, "headers", []string{message.Headers["event-id"], message.Headers["event-type"], message.Headers["traceparent"][3:35]},
			[]string{identify(t, message).EventID, schema.Title, traceID})
	}
}

func goesOnWithoutNotices(t *testing.T, broker *kafkatest.Broker) {
	broker.AllowGuest(t, relay.SignInsTopic, relay.UsersTopic)
	w := newWorld(t, func(w *world) {
		w.broker, w.config.Kafka = broker, broker.Kafka
		w.config.Kafka.SASL.Username = kafkatest.Guest
	})
	d := w.userWithSecrets()
	w.patch(w.SignIn(d.Phone), Object("firstName", "Анна")).Want(200)
	Eventually(t, "only the notices wait", func() bool {
		return w.count(`select count(*) from deliveries where receiver <> 'topic/`+relay.SecurityTopic+`'`) == 0 &&
			w.count(`select count(*) from readers where name = 'relay' and position = '\x`+hex.EncodeToString(w.head().Bytes())+`'`) == 1
	})
	w.exec(`update deliveries set queued_at = now() - interval '8d'`)
	Equal(t, "the topic is named", strings.Contains(fmt.Sprint(w.config.Kafka.Check()), relay.SecurityTopic), true)
	w.wantMetrics("identity_kafka_waiting_notices 2", "identity_kafka_refused_messages 0")
	_, metrics := w.ops("/metrics")
	Equal(t, "the relay lags by eight days", strings.Contains(metrics, `identity_reader_lag_seconds{reader="relay"} 6912`), true)

	broker.AllowGuest(t, relay.SecurityTopic)
	Equal(t, "the notices that waited", w.notices(d.UserID), []string{"PinCodeSet", "PasswordSet"})
}

type identifiers struct{ EventID, SessionID string }

func identify(t *testing.T, message kafkatest.Message) (ids identifiers) {
	NoError(t, json.Unmarshal(message.Value, &ids))
	return ids
}

func survivesAnOutage(t *testing.T, w *world) {
	histories := AtOnce(8, func(int) []Device { return []Device{w.NewUser()} })
	signInUntil := func(done <-chan struct{}) {
		AtOnce(len(histories), func(i int) bool {
			for round := 0; round < 3 || round < 200 && !isClosed(done); round++ {
				histories[i] = append(histories[i], w.SignIn(histories[i][0].Phone))
			}
			return true
		})
	}
	w.awaitReader(subscription.Relay)
	stopped := make(chan struct{})
	go func() {
		w.broker.Stop()
		close(stopped)
	}()
	signInUntil(stopped)
	<-stopped
	w.restart() // the service starts with Kafka down
	signInUntil(stopped)
	status, _ := w.ops("/readyz")
	Equal(t, "/readyz without Kafka", status, 200)
	w.broker.Start()

	for _, history := range histories {
		var firstDeliveries []identifiers
		for _, message := range w.published(relay.SignInsTopic, history[0].UserID) {
			if ids := identify(t, message); !slices.Contains(firstDeliveries, ids) {
				firstDeliveries = append(firstDeliveries, ids)
			}
		}
		var sessions []string
		for _, ids := range firstDeliveries {
			sessions = append(sessions, ids.SessionID)
		}
		Equal(t, "sessions in Kafka", sessions, sessionIDs(history...))
	}
}

func holdsBackOneUser(t *testing.T, w *world) {
	const setting = "max.message.bytes"
	NoError(t, w.broker.Kafka.EnsureTopics())
	w.broker.Configure(t, relay.UsersTopic, setting, "700")
	resume, held, long := w.stopReader(subscription.Relay), w.NewUser(), strings.Repeat("𝒜", 128)
	w.patch(held, Object("firstName", long)).Want(200)
	w.patch(held, Object("firstName", "Анна")).Want(200)
	others := AtOnce(24, func(int) Device { return w.NewUser() })
	for _, d := range others {
		w.patch(d, Object("firstName", "Олег")).Want(200)
	}
	resume()

	for _, d := range others {
		Equal(t, "another user's messages", len(w.published(relay.UsersTopic, d.UserID)), 1)
	}
	Equal(t, "the user's sign-ins", len(w.published(relay.SignInsTopic, held.UserID)), 1)
	w.wantMetrics("identity_kafka_refused_messages 1")
	w.broker.Configure(t, relay.UsersTopic, setting, "")
	Eventually(t, "the queue is empty", func() bool { return w.count(`select count(*) from deliveries`) == 0 })
	Equal(t, "the user's names", w.kafkaEvents(relay.UsersTopic, held.UserID),
		[]kafkaEvent{{UserID: held.UserID, Status: "Active", FirstName: long}, {UserID: held.UserID, Status: "Active", FirstName: "Анна"}})
}

func fillsADeletedTopic(t *testing.T, w *world) {
	d := w.NewUser()
	w.patch(d, Object("firstName", "Анна")).Want(200)
	want := w.kafkaEvents(relay.UsersTopic, d.UserID)
	w.broker.Delete(t, relay.UsersTopic)
	Eventually(t, "the topic is gone", func() bool { return w.broker.Kafka.Check() != nil })

	_, err := w.stores.Outbox.Republish(t.Context(), func(float64) {})
	NoError(t, err)
	Equal(t, "messages", w.kafkaEvents(relay.UsersTopic, d.UserID), want)
	Equal(t, "compaction lag", w.broker.Setting(t, relay.UsersTopic, "max.compaction.lag.ms"), "86400000")
	Equal(t, "the log says to republish", strings.Contains(w.logs.String(), "identity kafka republish"), true)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func partitionsAsJava(t *testing.T, w *world) {
	var lines strings.Builder
	users := AtOnce(24, func(int) Device { return w.NewUser() })
	for _, d := range users {
		lines.WriteString(d.UserID + "\tfrom Java\n")
	}
	w.awaitReader(subscription.Relay)
	producer := exec.Command(kafkatest.Script, "java", "org.apache.kafka.tools.ConsoleProducer",
		"--bootstrap-server", w.broker.PlainAddress, "--topic", relay.SignInsTopic, "--property", "parse.key=true")
	producer.Stdin = strings.NewReader(lines.String())
	if output, err := producer.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	partitions := map[string][]int32{}
	for _, message := range w.broker.Read(t, relay.SignInsTopic) {
		partitions[message.Key] = append(partitions[message.Key], message.Partition)
	}
	for _, d := range users {
		if p := partitions[d.UserID]; len(p) != 2 || p[0] != p[1] {
			t.Errorf("key %s is in partitions %v", d.UserID, p)
		}
	}
}
