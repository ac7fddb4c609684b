package process

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore/postgres"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/migrations"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/kafkatest"
	"pin.internal/identity/test/pgtest"
)

// cluster is the stores, a broker and an SMS provider that `identity serve` processes share.
type cluster struct {
	t      testing.TB
	env    []string
	db     *database.DB
	broker *kafkatest.Broker
	admin  Client
	codes  sync.Map
	// onSMS, if set, runs while the provider holds a request.
	onSMS atomic.Pointer[func()]
}

// fingerprint is an Android certificate's, as keytool prints it.
var fingerprint = strings.Repeat("FB:", 31) + "FF"

type replica struct {
	*process
	Client
	env    []string
	opsURL string
}

func newCluster(t testing.TB, env ...string) *cluster {
	return newClusterOn(t, pgtest.MigratedDatabase(t), env...)
}

func newClusterOn(t testing.TB, databaseURL string, env ...string) *cluster {
	c := &cluster{t: t, db: pgtest.Connect(t, databaseURL), broker: kafkatest.Fake(t)}
	provider := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct {
			Data struct{ PhoneNumber, Code string }
		}
		if err := json.NewDecoder(r.Body).Decode(&message); err == nil && message.Data.Code != "" {
			c.codes.Store(message.Data.PhoneNumber, message.Data.Code)
		}
		if hook := c.onSMS.Load(); hook != nil {
			(*hook)()
		}
	}))
	t.Cleanup(provider.Close)

	c.admin = Client{T: t, AdminID: uuid.NewString(), LatestCode: func(phone string) string {
		code, _ := c.codes.Load(phone)
		return code.(string)
	}}
	c.env = append([]string{
		"IDENTITY_DATABASE_URL=" + databaseURL, "IDENTITY_EVENTSTORE_URL=postgres",
		"IDENTITY_MASTER_KEY=" + keyring.NewMasterKey().Reveal(),
		"IDENTITY_ISSUER=https://identity.test", "IDENTITY_KAFKA_BROKERS=" + c.broker.Kafka.Brokers[0], "IDENTITY_RATE_LIMITS=off",
		"IDENTITY_SMS_PROVIDER=webhook", "IDENTITY_SMS_WEBHOOK_URL=" + provider.URL,
		"IDENTITY_SMS_WEBHOOK_SECRET=whsec_" + keyring.NewMasterKey().Reveal(),
		"IDENTITY_PASSKEY_RP_ID=identity.test", "IDENTITY_PASSKEY_ORIGINS=https://identity.test,android:apk-key-hash:" + fingerprint,
		"IDENTITY_PASSKEY_APPLE_APPS=ABCDE12345.test.identity", "IDENTITY_PASSKEY_ANDROID_APPS=test.identity",
		"IDENTITY_TRUSTED_PROXIES=127.0.0.2", "IDENTITY_CLIENT_ID=pin-admin-system", "IDENTITY_ADMIN_USER_ID=" + c.admin.AdminID,
	}, env...)
	c.admin.AdminSecret = secretOf(identity(t, c.env, "clients", "add", "pin-admin-system", "--scope", "admin"))
	c.env = append(c.env, "IDENTITY_CLIENT_SECRET="+c.admin.AdminSecret)
	return c
}

func secretOf(p *process) string {
	var printed struct{ ClientSecret string }
	NoError(p.t, json.Unmarshal([]byte(p.wantExit(0).stdout.String()), &printed))
	return printed.ClientSecret
}

// serve starts a replica. Its env also points the other commands at it.
func (c *cluster) serve(env ...string) *replica {
	api, ops := freeAddress(c.t), freeAddress(c.t)
	r := &replica{Client: c.admin, opsURL: "http://" + ops}
	r.URL = "http://" + api
	r.env = slices.Concat(c.env, []string{"IDENTITY_LISTEN=" + api, "IDENTITY_OPS_LISTEN=" + ops, "IDENTITY_URL=" + r.URL}, env)
	r.restart()
	return r
}

func (r *replica) restart() {
	r.process = r.run("serve")
	r.awaitOutput(`"msg":"listening"`)
}

func (r *replica) run(args ...string) *process { return identity(r.T, r.env, args...) }

func (r *replica) addClient(name, scope string) (secret string) {
	return secretOf(r.run("clients", "add", name, "--scope", scope))
}

func (c *cluster) holder(name subscription.Name) (holder string) {
	NoError(c.t, c.db.QueryRow(c.t.Context(), `select coalesce(holder, '') from readers where name = $1`, name).Scan(&holder))
	return holder
}

func (c *cluster) count(query string) (n int) {
	NoError(c.t, c.db.QueryRow(c.t.Context(), query).Scan(&n))
	return n
}

// awaitReaders returns once the readers have handled the whole Postgres log.
func (c *cluster) awaitReaders() {
	c.awaitReader(subscription.Projector, subscription.Relay, subscription.Tree, subscription.Recorder)
}

func (c *cluster) awaitReader(names ...subscription.Name) {
	head, err := postgres.New(c.db).Head(c.t.Context())
	NoError(c.t, err)
	for _, name := range names {
		Eventually(c.t, "the "+string(name)+" has caught up", func() bool { return HasCaughtUp(c.t.Context(), c.db, name, head) })
	}
}

// openStores goes behind the service's back.
func (c *cluster) openStores(now func() time.Time) *app.Stores {
	master, err := keyring.ParseMasterKey(secret.Text(c.setting("IDENTITY_MASTER_KEY")))
	NoError(c.t, err)
	db, err := app.OpenDatabase(c.t.Context(), c.setting("IDENTITY_DATABASE_URL"), migrations.Check, master, now, slog.Default())
	NoError(c.t, err)
	c.t.Cleanup(db.DB.Close)
	stores, err := db.OpenLog(c.t.Context(), app.PostgresEventStore, "", slog.Default())
	NoError(c.t, err)
	return stores
}
