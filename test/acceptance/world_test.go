// Package acceptance tests the whole service in process: real HTTP, real
// Postgres, each event store, a Kafka-protocol broker, and a clock that tests move.
package acceptance

import (
	"context"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/text/language"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
	"pin.internal/identity/migrations"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	issuer   = "https://identity.test"
	pin      = "739184"
	password = "correct horse battery"
	day      = 24 * time.Hour
)

var authenticator = Passkey{Domain: "identity.test", Origin: issuer}

// world is one deployment. It embeds its first replica.
type world struct {
	*replica
	t             *testing.T
	databaseURL   string
	eventStoreURL string
	archiveDir    string
	masterKey     secret.Text
	broker        *kafkatest.Broker
	config        app.Config
	wrapStore     func(eventstore.Store) eventstore.Store
	logs, mail    Buffer
	clock         atomic.Pointer[time.Time]
}

type replica struct {
	*Client
	app    *app.App
	stores *app.Stores
	opsURL string
	stop   func()
}

type option func(*world)

func throttled(w *world) { w.config.Policy.Throttle = true }

// trusting is for a test in which each new device must be able to do everything.
func trusting(w *world) { w.config.Policy.Probation = 0 }

// onEachStore runs a test on the Postgres log and on EventStoreDB. It is for the specification's criteria, and for
// what rests on positions, conflicts or subscriptions.
func onEachStore(t *testing.T, test func(*testing.T, *world), options ...option) {
	t.Parallel()
	t.Run("postgres", func(t *testing.T) { test(t, newWorld(t, options...)) })
	t.Run("esdb", func(t *testing.T) {
		machine.OnlyIfLong(t)
		test(t, newWorld(t, append(options, func(w *world) { w.eventStoreURL = esdbtest.URL(t) })...))
	})
}

// inRussian is shared, since the testing package keeps every world until the last test has ended.
var inRussian = sync.OnceValues(func() (*words.Catalogue, error) { return words.New(words.Operator{Brand: "PIN"}, language.Russian) })

func newWorld(t *testing.T, options ...option) *world {
	usualWords, err := inRussian()
	NoError(t, err)
	w := &world{
		t: t, databaseURL: pgtest.MigratedDatabase(t), eventStoreURL: app.PostgresEventStore, masterKey: keyring.NewMasterKey(),
		archiveDir: filepath.Join(t.TempDir(), "archive"),
		config: app.Config{
			Policy: user.Policy{
				CodeTTL: 5 * time.Minute, Lockout: 15 * time.Minute, RefreshGrace: 10 * time.Second,
				SessionIdleTTL: 30 * day, SessionMaxTTL: 90 * day, Probation: probation,
			},
			Tokens: token.Config{Issuer: issuer, Audience: "pin", AccessTTL: 15 * time.Minute},
			SMS:    []sms.Provider{{Name: "print", Sender: sms.Printer{Out: io.Discard}}},
			Words:  usualWords, DefaultCountry: "RU",
			CachedUsers: 1000, Dev: true, AnyClock: true, HangsAfter: 3 * time.Second, AuthenticatorName: "PIN",
			Traces: sdktrace.NewTracerProvider(), StaffLimits: staff.Limits{Downloads: 10, DeniedAccounts: 25, Reads: 200, Blocks: 50},
		},
	}
	site, err := passkey.NewSite(authenticator.Domain, "PIN", []string{authenticator.Origin})
	NoError(t, err)
	w.config.Passkeys = site
	w.clock.Store(new(time.Now().UTC().Truncate(time.Second)))
	w.config.Log = telemetry.NewLogger(slog.NewJSONHandler(&w.logs, nil))
	for _, apply := range options {
		apply(w)
	}
	if w.broker == nil {
		w.broker = kafkatest.InMemoryFake(t)
	}
	if w.config.Kafka.Brokers == nil {
		w.config.Kafka = w.broker.Kafka
	}
	t.Cleanup(func() {
		if t.Failed() {
			logs := w.logs.String()
			t.Log("the end of the service's log:\n" + logs[max(0, len(logs)-3000):])
		}
	})
	w.replica = w.addReplica()
	if w.AdminSecret == "" {
		w.AdminSecret, w.AdminID = w.addClient(clients.AdminSystem, clients.Admin), uuid.NewString()
	}
	return w
}

func speaking(t *testing.T, by words.Operator, byDefault language.Tag) *words.Catalogue {
	catalogue, err := words.New(by, byDefault)
	NoError(t, err)
	return catalogue
}

func (w *world) now() time.Time { return *w.clock.Load() }

func (w *world) advance(d time.Duration) { w.clock.Store(new(w.now().Add(d))) }

func (w *world) openStores() (*app.Stores, error) {
	master, err := keyring.ParseMasterKey(w.masterKey)
	NoError(w.t, err)
	db, err := app.OpenDatabase(w.t.Context(), w.databaseURL, migrations.Apply, master, w.now, w.config.Log)
	if err != nil {
		return nil, err
	}
	w.t.Cleanup(db.DB.Close)
	stores, err := db.OpenLog(w.t.Context(), w.eventStoreURL, "file://"+w.archiveDir, w.config.Log)
	if err == nil {
		w.t.Cleanup(stores.Close)
	}
	return stores, err
}

func (w *world) addReplica() *replica {
	stores, err := w.openStores()
	NoError(w.t, err)
	NoError(w.t, stores.BindToLog(w.t.Context()))
	if w.wrapStore != nil {
		stores = stores.Over(w.wrapStore(stores.Events))
	}
	api, ops := w.listen(), w.listen()
	own := stores.Over(stores.Events) // a test that plays the operator shares no cache with the replica
	r := &replica{
		Client: &Client{T: w.t}, app: app.New(own, w.config), stores: stores, opsURL: "http://" + ops.Addr().String(),
	}
	if w.replica != nil {
		*r.Client = *w.Client
	}
	r.URL = "http://" + api.Addr().String()

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- r.app.Serve(ctx, app.Listeners{API: api, Ops: ops, Profiles: ops}) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-stopped; err != nil {
			w.t.Error(err)
		}
	})
	w.t.Cleanup(r.stop)
	return r
}

// restart replaces the first replica by one with empty caches.
func (w *world) restart() {
	w.stop()
	w.replica = w.addReplica()
}

func (w *world) listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NoError(w.t, err)
	return listener
}

func (w *world) addClient(name string, scopes ...clients.Scope) (clientSecret string) {
	created, err := w.stores.Clients.Add(w.t.Context(), name, clients.Holding(scopes...))
	NoError(w.t, err)
	return created.Reveal()
}

func (w *world) tokenWith(scopes ...clients.Scope) string {
	name := "client-" + uuid.NewString()
	return w.MachineToken(name, w.addClient(name, scopes...))
}

// userWithSecrets has both a PIN and a password.
func (w *world) userWithSecrets() Device {
	d := w.NewUser()
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	w.Set(d, "password", Object("password", password)).Want(204)
	return d
}

// devices signs one new user in so many times.
func (w *world) devices(n int) []Device {
	all, phone := make([]Device, n), NewPhone()
	for i := range all {
		all[i] = w.SignIn(phone)
	}
	return all
}
