package process

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

func webhookSecretOf(t *testing.T, p *process) string {
	var printed struct{ Secret string }
	NoError(t, json.Unmarshal([]byte(p.wantExit(0).stdout.String()), &printed))
	return printed.Secret
}

func (c *cluster) awaitDeliveries(t *testing.T) {
	c.awaitReader(subscription.Relay)
	Eventually(t, "all is delivered", func() bool { return c.count(`select count(*) from deliveries`) == 0 })
}

func TestAWebhookIsManagedFromTheCommandLineAndOutlastsKills(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	c, endpoint := newCluster(t), NewEndpoint(t)
	r := c.serve()
	r.run("webhooks", "add", "crm", endpoint.URL, "--topic", "").wantExit(1).wantOutput("unknown topic")
	secret := webhookSecretOf(t, r.run("webhooks", "add", "crm", endpoint.URL, "--topic", "sign-ins"))
	r.run("webhooks", "list").wantExit(0).wantOutput(endpoint.URL, relay.SignInsTopic)
	r.run("webhooks", "test", "crm").wantExit(0)
	endpoint.Answer(503)
	r.run("webhooks", "test", "crm").wantExit(1).wantOutput("it answers 503")
	r.run("webhooks", "test", "other").wantExit(1).wantOutput("no webhook has that name")

	phones, want := []string{NewPhone(), NewPhone(), NewPhone()}, map[string][]string{}
	signIn := func(times int) {
		for i := range times {
			d := r.SignIn(phones[i%len(phones)])
			want[d.UserID] = append(want[d.UserID], d.SessionID)
		}
	}
	signIn(30)
	r.run("status").wantExit(1).wantOutput("webhook/crm is", "it answers 503")
	renewed := webhookSecretOf(t, r.run("webhooks", "rotate", "crm", "--overlap", "1h"))
	for range 2 { // each kill comes while a round has been taken in part
		left := 7
		endpoint.AnswerBy(func(Pushed) int {
			if left--; left == 0 {
				r.signal(syscall.SIGKILL)
			}
			return 200
		})
		Eventually(t, "the replica is killed", r.hasExited)
		endpoint.Answer(503)
		r = c.serve()
		signIn(6)
	}
	endpoint.Answer(200)
	c.awaitDeliveries(t)
	got := map[string][]string{}
	for _, hook := range endpoint.Hooks(renewed) {
		var value struct{ SessionID string }
		NoError(t, json.Unmarshal(hook.Data, &value))
		got[hook.UserID] = append(got[hook.UserID], value.SessionID)
	}
	Equal(t, "each user's sign-ins", got, want)
	Equal(t, "under the old secret, with the test", len(endpoint.Hooks(secret)), 43)

	r.run("webhooks", "replay", "crm", "--from", "1h").wantExit(0).wantOutput("Queued 42 messages")
	c.awaitDeliveries(t)
	r.run("status").wantExit(0)
	r.run("webhooks", "remove", "crm").wantExit(0)
	Eventually(t, "the audit is in the log", func() bool { return c.count(`select count(*) from audit_queue`) == 0 })
	r.run("ledger", "admin-actions").wantExit(0).wantOutput("add-webhook", "rotate-webhook", "replay-webhook", "remove-webhook")
}

func TestTheServiceRunsAndIsRestoredWithoutKafkaAndGainsItLater(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	url, endpoint := pgtest.EmptyDatabase(t), NewEndpoint(t)
	c := newClusterOn(t, url)
	c.broker.Stop()
	r := c.serve()
	r.NewUser()
	Eventually(t, "its message waits", func() bool { return c.count(`select count(*) from deliveries`) == 1 })
	r.stop(syscall.SIGTERM)

	c.env = append(c.env, "IDENTITY_KAFKA_BROKERS=none")
	r = c.serve()
	r.awaitOutput("messages that waited for a topic were dropped")
	secret := webhookSecretOf(t, r.run("webhooks", "add", "crm", endpoint.URL))
	d := r.NewUser()
	c.awaitDeliveries(t)
	c.awaitReaders()
	Equal(t, "heard and piled up", []int{len(endpoint.Hooks(secret)), c.count(`select count(*) from deliveries`)}, []int{1, 0})
	r.run("status").wantExit(0).wantOutput("no recovery record")
	r.run("kafka", "republish").wantExit(1).wantOutput("runs without Kafka")
	Equal(t, "errors", strings.Count(r.output(), `"level":"ERROR"`), 0)

	dump, left := pgtest.Dump(t, url), filepath.Join(t.TempDir(), "left.csv")
	r.Revoke(d.UserID, "").Want(200)
	r = c.restore(t, r, dump)
	r.run("restore", "--yes", "-o", left).wantExit(1).wantOutput("no lost change can be found", "The service is open")
	file, err := os.ReadFile(left)
	Equal(t, fmt.Sprint("the file says so ", err), strings.Contains(string(file), "no record says which"), true)
	Eventually(t, "the replica serves", func() bool { return r.readyz() == 200 })
	r.WantSignedOut(d)
	r.stop(syscall.SIGTERM)

	c.broker.Start()
	c.env = append(c.env, "IDENTITY_KAFKA_BROKERS="+c.broker.Kafka.Brokers[0])
	r = c.serve()
	r.SignIn(d.Phone)
	c.awaitReaders()
	r.run("kafka", "republish").wantExit(0).wantOutput("Queued 2 users", "Kafka has them all")
	Equal(t, "messages", []int{len(c.broker.Read(t, relay.UsersTopic)), len(c.broker.Read(t, relay.SignInsTopic))}, []int{2, 1})
	r.run("status").wantExit(0)
	r.run("ledger", "verify").wantExit(0)
}
