package acceptance

import (
	"context"
	"iter"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
)

func TestEveryonesAddressesAndNumbersNeedScopesOfTheirOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, reader := w.NewUser(), Bearer(w.tokenWith(clients.LedgerRead))
	w.poll(w.tokenWith(clients.SessionsRead), "events", "").Want(403)
	w.Admin("GET", "/users/export", "", reader).Want(403)
	showsNumber := func(r *Response) bool { return strings.Contains(string(r.Want(200).Body), d.Phone) }
	Equal(t, "who sees the number", []bool{
		showsNumber(w.Admin("GET", "/users", "", reader)), showsNumber(w.Admin("GET", "/users", "")),
		showsNumber(w.Admin("GET", "/users/export", "", Bearer(w.tokenWith(clients.UsersExport)))),
	}, []bool{false, true, true})
	refused := w.Do("POST", "/oauth/introspect", "token=x", FormType, Bearer("x")).Want(401)
	Equal(t, "the challenge", refused.Header.Get("WWW-Authenticate"), `Bearer realm="identity", error="invalid_token"`)
}

// heldReads makes whole reads of one stream wait.
type heldReads struct {
	eventstore.Store
	stream  *atomic.Pointer[string]
	reached chan<- struct{}
}

func (h heldReads) Read(ctx context.Context, stream string, from uint64) iter.Seq2[eventstore.Record, error] {
	if held := h.stream.Load(); held != nil && *held == stream && from == 0 {
		h.reached <- struct{}{}
		<-ctx.Done()
	}
	return h.Store.Read(ctx, stream, from)
}

func TestAUsersExportsHoldUpNeitherStaffNorMoreThanOnePlace(t *testing.T) {
	t.Parallel()
	var held atomic.Pointer[string]
	reached := make(chan struct{}, 1)
	w := newWorld(t, func(w *world) {
		w.wrapStore = func(s eventstore.Store) eventstore.Store { return heldReads{s, &held, reached} }
	})
	d, other := w.NewUser(), w.NewUser()
	held.Store(new("user-" + d.UserID))
	slow, err := http.NewRequestWithContext(t.Context(), http.MethodGet, w.URL+MePath+"/export", nil)
	NoError(t, err)
	slow.Header.Set("Authorization", "Bearer "+d.Access)
	go func() { _, _ = http.DefaultClient.Do(slow) }() //nolint:bodyclose // it is never answered
	<-reached
	w.Do("GET", MePath+"/export", "", Bearer(d.Access)).Want(429)
	w.Admin("GET", "/ledger/users/"+other.UserID+"/timeline", "").Want(200)
}

func TestARefreshRenewsTheDeviceCookie(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	Equal(t, "the cookie", w.Do("POST", RefreshPath, "",
		Header{Name: "Cookie", Value: "pin:refresh=" + d.Refresh + "; pin_device=" + d.Token}).
		Want(200).DeviceCookie(), d.Token)
}

func TestWithTheSecurityTopicOffNothingWaitsForIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) {
		w.broker = kafkatest.InMemoryFake(t)
		w.config.Kafka = w.broker.Kafka
		w.config.Kafka.WithoutSecurityTopic = true
	})
	w.userWithSecrets()
	w.awaitReader(subscription.Relay)
	NoError(t, w.config.Kafka.Check())
	w.wantMetrics("identity_kafka_waiting_notices 0")
	Equal(t, "the topic is missing", w.broker.Kafka.Check() != nil, true)
}
