package relay_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
)

type webhook struct {
	*Endpoint
	secret string
}

func (r *rig) tryWebhook(name, url string, topics ...string) (secret.Text, error) {
	w, err := relay.NewWebhook(name, url, topics)
	if err != nil {
		return "", err
	}
	return r.relay.Receivers.AddWebhook(r.t.Context(), w)
}

func (r *rig) addWebhook(name string, topics ...string) webhook {
	endpoint := NewEndpoint(r.t)
	secret, err := r.tryWebhook(name, endpoint.URL+"/a-secret-path", topics...)
	NoError(r.t, err)
	return webhook{endpoint, secret.Reveal()}
}

// names returns the names that it has heard of a user.
func (w webhook) names(owner id.User) (all []string) {
	for _, hook := range w.Hooks(w.secret) {
		value := struct{ FirstName string }{"tombstone"}
		if hook.UserID == owner.String() && json.Unmarshal(hook.Data, &value) == nil {
			all = append(all, value.FirstName)
		}
	}
	return all
}

func (r *rig) awaitDeliveries() {
	r.awaitRelay()
	Eventually(r.t, "all is delivered", func() bool { return r.Count(`select count(*) from deliveries`) == 0 })
}

func (r *rig) awaitBehind(want string) (behind []relay.Backlog) {
	Eventually(r.t, "these are behind: "+want, func() bool {
		var words []string
		behind, _ = r.relay.Receivers.Behind(r.t.Context())
		for _, b := range behind {
			words = append(words, fmt.Sprint(b.Receiver, " ", b.Messages, " ", b.Trouble))
		}
		return strings.Join(words, ", ") == want
	})
	return behind
}

func TestAWebhookGetsWhatItsTopicsGet(t *testing.T) {
	r := newRig(t)
	everything, users, signIn := r.addWebhook("all"), r.addWebhook("crm", "Users", relay.UsersTopic), r.SignIn()
	r.NewUser(signIn, logtest.Rename("Анна"), &events.EmailChanged{}, &events.SessionRevoked{SessionID: signIn.SessionID},
		&events.UserStatusChanged{Status: events.Closed}, &events.UserErased{})
	r.start()
	r.awaitDeliveries()
	hooks, messages := map[string][]Hook{}, map[string][]Hook{}
	for _, hook := range everything.Hooks(everything.secret) {
		hooks[hook.Topic] = append(hooks[hook.Topic], hook)
	}
	for _, topic := range []string{relay.SignInsTopic, relay.UsersTopic, relay.SecurityTopic} {
		for _, m := range r.broker.Read(t, topic) {
			if m.Value == nil {
				m.Value = []byte("null")
			}
			hook := Hook{ID: m.Headers["event-id"], Type: m.Headers["event-type"], Topic: topic, UserID: m.Key, Data: m.Value}
			messages[topic] = append(messages[topic], hook)
		}
	}
	Equal(t, "all topics", hooks, messages)
	Equal(t, "one topic", users.Hooks(users.secret), messages[relay.UsersTopic])
	Equal(t, "requests", []int{everything.Tries(), users.Tries()}, []int{6, 3})
}

func TestAWebhookThatHangsRefusesOrRedirectsHoldsUpNobodyAndCatchesUp(t *testing.T) {
	r := newRig(t)
	well, failing := r.addWebhook("well"), map[int]webhook{}
	for _, status := range []int{Hang, 307, 500} {
		failing[status] = r.addWebhook(fmt.Sprint(status))
		failing[status].Answer(status)
	}
	var (
		renames []events.Event
		want    []string
	)
	for i := range 40 {
		renames, want = append(renames, logtest.Rename(fmt.Sprint(i))), append(want, fmt.Sprint(i))
	}
	owner, erased := r.NewUser(renames...), r.NewUser(logtest.Rename("Анна"))
	r.start()
	r.awaitRelay()
	behind := r.awaitBehind("webhook/0 41 unreachable, webhook/307 41 refusing, webhook/500 41 refusing")
	Equal(t, "the problems", []any{strings.Contains(behind[0].Problem, "secret"), behind[1].Problem}, []any{false, "it answers 307"})
	Equal(t, "the others have it", []int{len(well.Taken()), len(r.heard(relay.UsersTopic, owner))}, []int{41, 40})

	r.Append(erased, &events.UserErased{})
	NoError(t, r.Vault.Forget(t.Context(), erased))
	for _, w := range failing {
		w.Answer(200)
	}
	r.awaitDeliveries()
	for _, w := range failing {
		Equal(t, "the names, in order", w.names(owner), want)
		Equal(t, "the erased person's", w.names(erased), []string{"", "tombstone"})
	}
}

func TestAMessageThatAWebhookRefusesHoldsBackOnlyItsUser(t *testing.T) {
	r := newRig(t)
	w := r.addWebhook("crm")
	w.AnswerBy(func(p Pushed) int {
		return map[bool]int{true: 400, false: 204}[bytes.Contains(p.Body, []byte(`"bad"`))]
	})
	held := r.NewUser(logtest.Rename("before"), logtest.Rename("bad"), logtest.Rename("after"))
	r.start()
	r.awaitBehind("webhook/crm 2 refusing")
	r.Append(held, logtest.Rename("later"))
	other := r.NewUser(logtest.Rename("Олег"))
	r.awaitRelay()
	r.awaitBehind("webhook/crm 3 refusing")
	Equal(t, "the names", [][]string{w.names(held), w.names(other)}, [][]string{{"before"}, {"Олег"}})

	dropped, err := r.relay.Receivers.RemoveWebhook(t.Context(), "crm")
	NoError(t, err)
	Equal(t, "dropped with the webhook", []int{dropped, r.Count(`select count(*) from deliveries`)}, []int{3, 0})
}

func TestBothSecretsSignDuringAnOverlapAndAReplayKeepsTheIDs(t *testing.T) {
	r := newRig(t)
	r.Advance(-time.Minute)
	old := r.addWebhook("crm")
	owner := r.NewUser(logtest.Rename("before"))
	r.start()
	r.awaitDeliveries()
	secret, err := r.relay.Receivers.RotateWebhook(t.Context(), "crm", time.Minute)
	NoError(t, err)
	renewed := webhook{old.Endpoint, secret.Reveal()}
	for _, name := range []string{"during", "after"} {
		r.Advance(40 * time.Second)
		r.Append(owner, logtest.Rename(name))
		r.awaitDeliveries()
	}
	Equal(t, "under each secret", [][]string{old.names(owner), renewed.names(owner)}, [][]string{{"before", "during"}, {"during", "after"}})

	for ago, want := range map[time.Duration]int{time.Hour: 3, 0: 1} {
		messages, err := r.relay.Replay(t.Context(), "crm", r.Now().Add(-ago), func(float64) {})
		NoError(t, err)
		Equal(t, "replayed", messages, want)
		r.awaitDeliveries()
	}
	Equal(t, "without duplicates", []any{renewed.names(owner), old.Tries()}, []any{[]string{"during", "after", "before"}, 7})
}

func TestNeitherAChangedRowNorADamagedEventIsPassedOverInSilence(t *testing.T) {
	r := newRig(t)
	w, _ := r.addWebhook("crm"), r.addWebhook("other")
	w.Answer(503)
	r.Exec(`update receivers set sealed = (select sealed from receivers where id = 'webhook/crm') where id = 'webhook/other'`)
	owner := r.NewUser(logtest.Rename("garbled"), logtest.Rename("authentic"))
	r.start()
	r.awaitBehind("webhook/crm 2 refusing, webhook/other 0 damaged")
	r.Garble(owner, 1)
	Eventually(t, "the log says so", func() bool { return strings.Contains(r.Output.String(), "a message will not be delivered") })
	w.Answer(200)
	r.awaitDeliveries()
	Equal(t, "the names", w.names(owner), []string{"authentic"})
}

func TestAWebhookNeedsAGoodNameURLAndTopic(t *testing.T) {
	r := newRig(t)
	r.addWebhook("crm")
	for want, given := range map[string][]string{
		"exists": {"crm", "https://a.test"}, "a name is": {"a/b", "https://a.test"}, "the URL must": {"a", "a.test/hooks"},
		"a port from": {"a", "https://a.test:99999"}, "at most 4096": {"a", "https://a.test/" + strings.Repeat("a", 100_000)},
		"unknown topic": {"a", "https://a.test", "revocations"},
	} {
		_, err := r.tryWebhook(given[0], given[1], given[2:]...)
		Equal(t, fmt.Sprint(err, " says ", want), strings.Contains(fmt.Sprint(err), want), true)
	}
}

func TestAWebhookIsListedWithoutTheSecretsInItsURL(t *testing.T) {
	r := newRig(t)
	_, err := r.tryWebhook("crm", "https://me:secret@crm.test/hooks?key=secret")
	NoError(t, err)
	listed, err := r.relay.Receivers.Webhooks(t.Context())
	NoError(t, err)
	Equal(t, "the URL", listed[0].URL, "https://xxxxx@crm.test/hooks?xxxxx")
}

func TestAWebhookThatIsGoneIsPausedAndKeepsItsMessages(t *testing.T) {
	r := newRig(t)
	w := r.addWebhook("crm")
	w.Answer(410)
	owner := r.NewUser(logtest.Rename("first"))
	r.start()
	r.awaitBehind("webhook/crm 1 gone")
	w.Answer(200)
	other := r.NewUser(logtest.Rename("meanwhile"))
	r.awaitRelay()
	r.awaitBehind("webhook/crm 2 gone")
	Equal(t, "requests while it is paused", w.Tries(), 1)
	_, err := r.relay.Receivers.ResumeWebhook(t.Context(), "crm")
	NoError(t, err)
	r.awaitDeliveries()
	Equal(t, "the names, and the agent", []any{w.names(owner), w.names(other), w.Taken()[0].Header.Get("User-Agent")},
		[]any{[]string{"first"}, []string{"meanwhile"}, "pin-identity"})
}

func TestRetryAfterPutsOffTheMessageAndFromABusyReceiverAllOthers(t *testing.T) {
	r := newRig(t)
	busy, picky, well := r.addWebhook("busy"), r.addWebhook("picky"), r.addWebhook("well")
	busy.Say(429, "", "Retry-After", "600")
	picky.Say(500, "", "Retry-After", time.Now().Add(48*time.Hour).UTC().Format(http.TimeFormat))
	r.NewUser(logtest.Rename("first"))
	r.start()
	Eventually(t, "both are put off, by an hour at most", func() bool {
		return r.Count(`select count(*) from deliveries where retry_at - now() between '9 min' and '60 min'`) == 2
	})
	r.NewUser(logtest.Rename("second"))
	Eventually(t, "the others are asked", func() bool { return picky.Tries() == 2 && well.Tries() == 2 })
	Equal(t, "requests to the busy one", busy.Tries(), 1)
}

func TestANewMessageGoesAheadOfOtherUsersBacklog(t *testing.T) {
	r := newRig(t)
	w := r.addWebhook("crm")
	w.AnswerBy(func(p Pushed) int {
		return map[bool]int{true: Hang, false: 204}[bytes.Contains(p.Body, []byte(`"bad"`))]
	})
	AtOnce(64, func(int) id.User { return r.NewUser(logtest.Rename("bad")) })
	_, err := r.relay.Replay(t.Context(), "crm", time.Time{}, func(float64) {})
	NoError(t, err)
	r.Exec(`update deliveries set queued_at = now() - interval '1h', retry_at = now() - interval '1h'`)
	r.start()
	Eventually(t, "the backlog hangs", func() bool { return w.Tries() >= 12 })
	healthy := r.NewUser(logtest.Rename("Олег"))
	Eventually(t, "the new one arrives", func() bool { return w.names(healthy) != nil })
	Equal(t, "most of the backlog is still untried", w.Tries() < 32, true)
}
