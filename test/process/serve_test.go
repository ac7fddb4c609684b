package process

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

func TestServeNamesEveryMissingOrWrongSettingAndQuotesNoSecret(t *testing.T) {
	t.Parallel()
	identity(t, nil, "serve").wantExit(1).wantOutput("IDENTITY_ISSUER", "IDENTITY_DATABASE_URL", "IDENTITY_MASTER_KEY",
		"IDENTITY_EVENTSTORE_URL", "IDENTITY_KAFKA_BROKERS", "IDENTITY_SMS_PROVIDER")

	wrong := []string{
		"IDENTITY_DATABASE_URL=postgres://u:hunter2@:x", "IDENTITY_MASTER_KEY=hunter2", "IDENTITY_EVENTSTORE_URL=esdb://u:hunter2@?x",
		"IDENTITY_ISSUER=pin", "IDENTITY_ACCESS_TTL=16m", "IDENTITY_CODE_TTL=5", "IDENTITY_REGISTRATION=closed",
		"IDENTITY_KAFKA_BROKERS=kafka", "IDENTITY_BRAND_NAME=Two\nlines",
		"IDENTITY_SMS_WEBHOOK_SECRET=hunter2", "IDENTITY_CORS_ORIGINS=*", "IDENTITY_TRUSTED_PROXIES=all", "IDENTITY_SMS_COUNTRIES=RU,XX",
		"IDENTITY_SMS_TEMPLATE=Hello", "IDENTITY_SMS_BUDGET=100", "IDENTITY_LISTEN=8080",
		"IDENTITY_DEFAULT_COUNTRY=Russia", "IDENTITY_SMS_TEST_NUMBERS=+79990000001:hunter2", "IDENTITY_SMS_TEMPLATE_EN=Hello",
		"IDENTITY_SMS_AUTOFILL_DOMAIN=https://example.com", "IDENTITY_SUPPORT_URL=javascript:alert(1)", "IDENTITY_DEFAULT_LANGUAGE=fr",
		"IDENTITY_MESSAGES_DIR=/nowhere",
	}
	serve := identity(t, wrong, "serve", "--sms-provider", "webhook").wantExit(1)
	for _, setting := range wrong {
		name, _, _ := strings.Cut(setting, "=")
		serve.wantOutput(name + " (--")
	}
	Equal(t, "a secret is quoted", strings.Contains(serve.output(), "hunter2"), false)
}

func TestServeDrainsOnSIGTERM(t *testing.T) {
	c := newCluster(t)
	r := c.serve()
	token, polled := r.MachineToken("pin-admin-system", r.AdminSecret), make(chan struct{})
	go func() {
		defer close(polled)
		r.Do("GET", "/api/internal/v1/sessions/revoked?wait=60", "", Bearer(token))
	}()
	r.NewUser()

	c.onSMS.Store(new(func() {
		r.signal(syscall.SIGTERM)
		Eventually(t, "the listener closes", func() bool { return !listens(r.URL[len("http://"):]) })
	}))
	r.AskForCode(NewPhone()).Want(200)
	r.wantExit(0)
	<-polled
	Equal(t, "leases left", c.holder(subscription.Projector)+c.holder(subscription.Relay), "")
}

// firstDeliveries returns each user's sessions in the order that Kafka first has them.
func (c *cluster) firstDeliveries() map[string][]string {
	sessions, eventIDs := map[string][]string{}, map[string]string{}
	for _, message := range c.broker.Read(c.t, relay.SignInsTopic) {
		var event struct{ EventID, SessionID string }
		NoError(c.t, json.Unmarshal(message.Value, &event))
		if first, seen := eventIDs[event.SessionID]; seen {
			Equal(c.t, "a duplicate's id", event.EventID, first)
			continue
		}
		eventIDs[event.SessionID], sessions[message.Key] = event.EventID, append(sessions[message.Key], event.SessionID)
	}
	return sessions
}

func TestAnotherReplicaTakesOverFromOneThatIsKilledOrFrozen(t *testing.T) {
	for _, fault := range []struct {
		name, store string
		signal      syscall.Signal
	}{{"killed", "postgres", syscall.SIGKILL}, {"frozen", "postgres", syscall.SIGSTOP}, {"frozen", "esdb", syscall.SIGSTOP}} {
		t.Run(fault.name+" on "+fault.store, func(t *testing.T) {
			t.Parallel()
			if fault.store == "esdb" {
				fault.store = esdbtest.URL(t)
			}
			c := newCluster(t, "IDENTITY_EVENTSTORE_URL="+fault.store)
			leader := c.serve()
			Eventually(t, "the first replica leads", func() bool {
				return c.holder(subscription.Projector) != "" && c.holder(subscription.Relay) != ""
			})
			projector, relayer, follower := c.holder(subscription.Projector), c.holder(subscription.Relay), c.serve()
			d := follower.NewUser()
			want := []string{d.SessionID}
			signIn := func(on *replica) {
				for range 20 {
					want = append(want, on.SignIn(d.Phone).SessionID)
				}
			}

			signIn(follower)
			leader.signal(fault.signal)
			struck := time.Now()
			signIn(follower)
			Eventually(t, "the other takes over", func() bool {
				return c.holder(subscription.Projector) != projector && c.holder(subscription.Relay) != relayer
			})
			t.Log("the takeover took", time.Since(struck))
			Equal(t, "sessions", len(follower.Sessions(d.UserID, "")), len(want))

			follower.Revoke(d.UserID, "").Want(200)
			if fault.signal == syscall.SIGSTOP {
				leader.signal(syscall.SIGCONT)
				leader.WantSignedOut(d)
				signIn(leader)
			}
			Equal(t, "sessions", len(follower.Sessions(d.UserID, "")), len(want))
			Eventually(t, "Kafka has every sign-in in order", func() bool { return slices.Equal(c.firstDeliveries()[d.UserID], want) })
		})
	}
}

func TestTheSettingsForNumbersAndTextsReachTheServiceAndTheCommands(t *testing.T) {
	t.Parallel()
	messages, printed := t.TempDir(), identity(t, nil, "messages").wantExit(0).stdout.String()
	NoError(t, os.WriteFile(filepath.Join(messages, "de.toml"), []byte(strings.ReplaceAll(printed, "sign-in code", "Kennzahl")), 0o600))
	r := newCluster(t, "IDENTITY_DEFAULT_COUNTRY=gb", "IDENTITY_SMS_TEST_NUMBERS=+447400123456:902817").serve(
		"IDENTITY_MESSAGES_DIR="+messages, "IDENTITY_BRAND_NAME=Acme",
		"IDENTITY_SMS_PROVIDER=print", "IDENTITY_ISSUER=http://localhost",
		"IDENTITY_SMS_AUTOFILL_DOMAIN=Пример.рф", "IDENTITY_SMS_TEMPLATE_EN=Code {code}")
	r.LatestCode = func(string) string { return "902817" }
	r.SignIn("07400 123456")
	r.run("ledger", "timeline", "07400 123456").wantExit(0).wantOutput("test number")
	status := r.run("status")
	status.awaitOutput("Test number  +44********56")
	Equal(t, "the code is shown", strings.Contains(status.output(), "902817"), false)

	r.AskForCode("07400 123458", Header{Name: "Accept-Language", Value: "de"}).Want(200)
	r.awaitOutput("SMS to +44********58: Your Acme Kennzahl: ")
	r.AskForCode("07400 123457", Header{Name: "Accept-Language", Value: "fr"}).Want(200)
	r.awaitOutput("SMS to +44********57: Code ")
	r.wantOutput("\n\n@xn--e1afmkfd.xn--p1ai #")
}
