package acceptance

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
)

func (w *world) userID(text string) (parsed id.User) {
	NoError(w.t, parsed.UnmarshalText([]byte(text)))
	return parsed
}

// stream returns a stream's events, with what the owner's key opens.
func (w *world) stream(name string) []events.Stored {
	owner, _ := events.StreamOwner(name)
	key, err := w.stores.Vault.Key(w.t.Context(), owner)
	NoError(w.t, err)
	var all []events.Stored
	for record, err := range w.stores.Events.Read(w.t.Context(), name, 0) {
		NoError(w.t, err)
		stored, err := events.Decode(record)
		NoError(w.t, err)
		NoError(w.t, events.Open(stored.Event, key))
		all = append(all, stored)
	}
	return all
}

func eventsOf[E events.Event](w *world, stream string) []E {
	var matching []E
	for _, stored := range w.stream(stream) {
		if event, ok := stored.Event.(E); ok {
			matching = append(matching, event)
		}
	}
	return matching
}

type revoked struct{ Session, Reason, By string }

// revocations returns a user's SessionRevokedEvents.
func (w *world) revocations(userID string) []revoked {
	var all []revoked
	for _, e := range eventsOf[*events.SessionRevoked](w, "user-"+userID) {
		r := revoked{Session: e.SessionID.String(), Reason: string(e.Reason)}
		if !e.By.IsZero() {
			r.By = e.By.String()
		}
		all = append(all, r)
	}
	return all
}

func revokedAs(reason, by string, devices ...Device) []revoked {
	var all []revoked
	for _, d := range devices {
		all = append(all, revoked{d.SessionID, reason, by})
	}
	return all
}

func (w *world) head() eventstore.Position {
	head, err := w.stores.Events.Head(w.t.Context())
	NoError(w.t, err)
	return head
}

// awaitReader returns once a reader has handled all that is in the log.
func (w *world) awaitReader(name subscription.Name) {
	head := w.head()
	Eventually(w.t, "the "+string(name)+" has caught up", func() bool {
		return HasCaughtUp(w.t.Context(), w.stores.DB, name, head)
	})
}

// stopReader takes a reader's lease, as a replica that holds it and does nothing would.
func (w *world) stopReader(name subscription.Name) (resume func()) {
	w.exec(`update readers set holder = 'test', renewed_at = 'infinity' where name = '` + string(name) + `'`)
	return func() { w.exec(`update readers set holder = null where name = '` + string(name) + `'`) }
}

func (w *world) exec(statement string) {
	// The recorder would take the deletion of an event that it has just sent for a loss, and stop the service.
	if strings.Contains(statement, "delete from events") {
		if recording, _ := subscription.IsRunning(w.t.Context(), w.stores.DB, subscription.Recorder); recording {
			w.awaitReader(subscription.Recorder)
		}
	}
	_, err := w.stores.DB.Exec(w.t.Context(), statement)
	NoError(w.t, err)
}

// published returns all that the log so far causes a topic to hold for a user.
func (w *world) published(topic, userID string) []kafkatest.Message {
	w.awaitReader(subscription.Relay)
	Eventually(w.t, "the notices have left", func() bool {
		return topic != relay.SecurityTopic || w.count(`select count(*) from deliveries where receiver like 'topic/%'`) == 0
	})
	return slices.DeleteFunc(w.broker.Read(w.t, topic), func(m kafkatest.Message) bool { return m.Key != userID })
}

type kafkaEvent struct {
	UserID, SessionID, SignInMethod, AnonymousID string
	Device                                       struct{ Platform, ID string }
	Status, FirstName, ReferrerURL               string
}

func (w *world) kafkaEvents(topic, userID string) []kafkaEvent {
	var all []kafkaEvent
	for _, message := range w.published(topic, userID) {
		var event kafkaEvent
		NoError(w.t, json.Unmarshal(message.Value, &event))
		all = append(all, event)
	}
	return all
}

// notices returns the changes that the security topic tells of.
func (w *world) notices(userID string) (changes []string) {
	for _, message := range w.published(relay.SecurityTopic, userID) {
		var notice struct{ Change string }
		NoError(w.t, json.Unmarshal(message.Value, &notice))
		changes = append(changes, notice.Change)
	}
	return changes
}

type logLine struct {
	Msg, Method, PhoneNumber, Result string
	UserID, SessionID, AdminUserID   string
	RevokedCount, Count              int
	AllDevices                       bool
}

func (w *world) logged(message string) []logLine {
	var matching []logLine
	for text := range strings.Lines(w.logs.String()) {
		var line logLine
		NoError(w.t, json.Unmarshal([]byte(text), &line))
		if line.Msg == message {
			matching = append(matching, line)
		}
	}
	return matching
}

func (w *world) ops(path string) (status int, body string) {
	response, err := http.Get(w.opsURL + path)
	NoError(w.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	NoError(w.t, err)
	return response.StatusCode, string(text)
}

func (w *world) wantMetrics(lines ...string) {
	w.t.Helper()
	_, page := w.ops("/metrics")
	for _, line := range lines {
		if !strings.Contains(page, "\n"+line+"\n") {
			w.t.Errorf("/metrics lacks %s", line)
		}
	}
}
