package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/trace/noop"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// rig is a relay between a real log and kfake. The acceptance tests repeat some of this on Apache Kafka.
type rig struct {
	*logtest.Log
	t      *testing.T
	broker *kafkatest.Broker
	relay  relay.Relay
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{Log: logtest.Open(t), t: t, broker: kafkatest.InMemoryFake(t)}
	r.relay = relay.Relay{Outbox: r.Outbox, Kafka: r.broker.Kafka, Log: r.Logger, Tracer: noop.NewTracerProvider().Tracer("")}
	NoError(t, r.broker.Kafka.EnsureTopics())
	return r
}

func (r *rig) start() {
	r.Background(func(ctx context.Context) { subscription.Run(ctx, r.DB, subscription.Relay, r.Logger, r.relay.Forward) })
}

func (r *rig) awaitRelay() {
	head, err := r.Events.Head(r.t.Context())
	NoError(r.t, err)
	Eventually(r.t, "the relay has caught up", func() bool { return HasCaughtUp(r.t.Context(), r.DB, subscription.Relay, head) })
}

// heard returns, in a word or two each, what a consumer that drops duplicates has of a user.
func (r *rig) heard(topic string, owner id.User) (summaries []string) {
	seen := map[string]bool{}
	for _, message := range r.broker.Read(r.t, topic) {
		if message.Key != owner.String() || seen[message.Headers["event-id"]] {
			continue
		}
		seen[message.Headers["event-id"]] = true
		value := struct{ Status, FirstName, SignInMethod string }{Status: "tombstone"}
		if message.Value != nil {
			value.Status = ""
			NoError(r.t, json.Unmarshal(message.Value, &value))
		}
		summaries = append(summaries, strings.TrimSpace(value.SignInMethod+value.Status+" "+value.FirstName))
	}
	return summaries
}

func TestOnlySignInsNamesStatusesAndErasuresArePublished(t *testing.T) {
	r := newRig(t)
	signIn := r.SignIn()
	owner := r.NewUser(&events.CodeRequested{}, signIn, logtest.Rename("Анна"), &events.EmailChanged{}, &events.SecurityReset{},
		&events.SessionRevoked{SessionID: signIn.SessionID}, &events.UserStatusChanged{Status: events.Blocked}, &events.UserErased{})
	r.start()
	r.awaitRelay()
	Equal(t, "sign-ins", r.heard(relay.SignInsTopic, owner), []string{"Sms"})
	Equal(t, "users", r.heard(relay.UsersTopic, owner), []string{"Active Анна", "Blocked", "tombstone"})
}

func TestABusyUserDoesNotHoldUpTheOthersOnASlowBroker(t *testing.T) {
	r := newRig(t)
	var (
		renames []events.Event
		want    []string
	)
	for i := range 3000 {
		renames, want = append(renames, logtest.Rename(fmt.Sprint(i))), append(want, fmt.Sprint("Active ", i))
	}
	busy, other := r.NewUser(renames...), r.NewUser(r.SignIn(), logtest.Rename("Анна"))
	r.broker.AnswerAfter(10 * time.Millisecond)
	r.start()

	Eventually(t, "the other user is published", func() bool {
		return r.heard(relay.SignInsTopic, other) != nil && r.heard(relay.UsersTopic, other) != nil
	})
	Equal(t, "the busy user's messages went first", len(r.heard(relay.UsersTopic, busy)) == len(want), false)
	r.broker.AnswerAfter(0)
	r.awaitRelay()
	Equal(t, "the busy user's messages", r.heard(relay.UsersTopic, busy), want)
}

func TestARefusedMessageHoldsBackOnlyItsUserOnItsTopic(t *testing.T) {
	r := newRig(t)
	r.broker.Configure(t, relay.UsersTopic, "max.message.bytes", "1000")
	long := strings.Repeat("я", 1000)
	held := r.NewUser(logtest.Rename("before"), logtest.Rename(long), logtest.Rename("after"), r.SignIn())
	others := AtOnce(24, func(int) id.User { return r.NewUser(logtest.Rename("Анна")) })
	r.start()
	r.awaitRelay()
	r.Append(held, logtest.Rename("later"))
	r.awaitRelay()

	Equal(t, "messages, with no repeats", len(r.broker.Read(t, relay.UsersTopic)), len(others)+1)
	Equal(t, "the user's sign-ins", r.heard(relay.SignInsTopic, held), []string{"Sms"})
	refused, err := r.relay.Receivers.RefusedByKafka(t.Context())
	if err != nil || len(refused) != 1 || refused[0].UserID != held {
		t.Fatalf("refused: %+v, %v", refused, err)
	}
	Equal(t, "the log names it", strings.Contains(r.Output.String(), refused[0].EventID.String()), true)

	r.broker.Configure(t, relay.UsersTopic, "max.message.bytes", "")
	Eventually(t, "the queue is empty", func() bool { return r.Count(`select count(*) from deliveries`) == 0 })
	Equal(t, "the user's names", r.heard(relay.UsersTopic, held),
		[]string{"Active before", "Active " + long, "Active after", "Active later"})
}

func TestATopicThatTakesNothingDoesNotStopTheOther(t *testing.T) {
	r := newRig(t)
	r.broker.Configure(t, relay.SignInsTopic, "max.message.bytes", "1")
	owner := r.NewUser(r.SignIn(), logtest.Rename("Анна"))
	r.start()
	r.awaitRelay()
	Equal(t, "users", r.heard(relay.UsersTopic, owner), []string{"Active Анна"})
}

func TestOnlyAuthenticEventsArePublished(t *testing.T) {
	r := newRig(t)
	owner := r.NewUser(logtest.Rename("garbled"), logtest.Rename("authentic"))
	r.Garble(owner, 1)
	r.Exec(`insert into events select 100, 3, gen_random_uuid(), stream, 'UserErasedEvent', metadata, '{}' from events where revision = 2`)
	r.start()
	r.awaitRelay()
	Equal(t, "users", r.heard(relay.UsersTopic, owner), []string{"Active authentic"})
	Equal(t, "damaged streams", r.Damaged(), []string{events.UserStream(owner)})
}

func TestAFieldThatTheKeyDoesNotOpenIsPublishedBlankAndReported(t *testing.T) {
	r := newRig(t)
	owner, other := r.NewUser(logtest.Rename("Анна")), r.NewUser(logtest.Rename("Олег"))
	r.Exec(`update vault set wrapped_key = $2 where user_id = $1`, owner, r.Keys.Current().Vault.Seal(seal.NewKey(), owner.String()))
	r.start()
	r.awaitRelay()
	Equal(t, "users", slices.Concat(r.heard(relay.UsersTopic, owner), r.heard(relay.UsersTopic, other)), []string{"Active", "Active Олег"})
	Equal(t, "damaged streams", r.Damaged(), []string{events.UserStream(owner)})
}

func TestRepublishingGivesEachUsersLatestStanding(t *testing.T) {
	r := newRig(t)
	invitation := &events.AdminActed{Operation: events.InviteUser, Key: id.NewIdempotencyKey()}
	want := map[id.User][]string{
		r.NewUser(r.SignIn(), logtest.Rename("Аня"), logtest.Rename("Анна"), r.SignIn()): {"Active Анна"},
		r.NewUser(r.SignIn(), &events.UserStatusChanged{Status: events.Blocked}):         {"Blocked"},
		r.NewUser(logtest.Rename("Олег"), &events.UserErased{}):                          {"tombstone"},
		r.NewUser(r.SignIn()):              {"Active"},
		r.NewUser(invitation):              {"Invited"},
		r.NewUser(invitation, r.SignIn()):  {"Active"},
		r.NewUser(&events.CodeRequested{}): nil,
	}
	erasedIllegibly := r.NewUser(logtest.Rename("Ольга"), &events.UserErased{})
	NoError(t, r.Vault.Forget(t.Context(), erasedIllegibly))
	r.Garble(erasedIllegibly, 2)
	want[erasedIllegibly] = nil
	r.start()
	r.awaitRelay()
	r.broker.Delete(t, relay.UsersTopic)

	users, err := r.relay.Republish(t.Context(), func(float64) {})
	NoError(t, err)
	Equal(t, "users", users, 6)
	r.awaitRelay()
	for owner, summaries := range want {
		Equal(t, "messages", r.heard(relay.UsersTopic, owner), summaries)
	}
}

func TestTheUsersTopicGetsACompactionLagUnlessItHasOne(t *testing.T) {
	r, setting := newRig(t), "max.compaction.lag.ms"
	Equal(t, "a new topic", r.broker.Setting(t, relay.UsersTopic, setting), "86400000")
	for before, after := range map[string]string{"": "86400000", "3600000": "3600000"} {
		r.broker.Configure(t, relay.UsersTopic, setting, before)
		Equal(t, "Check complains", r.broker.Kafka.Check() != nil, before == "")
		NoError(t, r.broker.Kafka.EnsureTopics())
		Equal(t, "a topic with "+before, r.broker.Setting(t, relay.UsersTopic, setting), after)
	}
}
