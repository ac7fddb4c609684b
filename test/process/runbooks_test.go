package process

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

// It follows the runbook for a stuck reader.
func TestStatusNamesWhatIsWrongAndWhatToDo(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r := c.serve()
	r.NewUser()
	c.awaitReaders()
	r.run("status").wantExit(0).
		wantOutput("ok   Postgres", "ok   Event log", "ok   Replicas", "ok   Projector    0s behind", "ok   Relay",
			"signing, 0 days old", "ok   Kafka")

	c.broker.Stop()
	r.NewUser()
	r.stop(syscall.SIGTERM)
	_, err := c.db.Exec(t.Context(),
		`update keyring set created_at = now() - interval '200 days'; update readers set position = default where name = 'relay';
		update read_models set position = (select position from readers where name = 'relay');
		update events set metadata = regexp_replace(metadata, '"at":"[^"]*"',
			'"at":"' || $$`+time.Now().Add(-time.Hour).Format(time.RFC3339)+`$$ || '"')`)
	NoError(t, err)
	r.run("status").wantExit(1).
		wantOutput("BAD  Projector    1h", "BAD  Relay", "BAD  Kafka", "Sign-ins go on", "200 days old", "identity keys rotate")
	r.run("projections", "rebuild").wantExit(0)
	r.run("status").wantExit(1).wantOutput("ok   Projector", "BAD  Replicas")
	r.run("status", "--database-url", "postgres://"+freeAddress(t)+"/none").wantExit(1).wantOutput("BAD  Postgres", "Nobody can sign in")
}

// It follows the runbook for a damaged stream.
func TestADamagedStreamIsReportedUntilItIsDealtWith(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r := c.serve()
	d := r.NewUser()
	r.Sessions(d.UserID, "")
	Eventually(t, "the audit is in the log", func() bool { return c.count(`select count(*) from audit_queue`) == 0 })
	r.stop(syscall.SIGTERM)
	_, err := c.db.Exec(t.Context(), `insert into events
		select position + 100, revision + 1, gen_random_uuid(), stream, 'UserErasedEvent', metadata, '{}'
		from events e where type in ('UserSignedInEvent', 'AdminAccessedEvent', 'ClientChangedEvent')
			and revision = (select max(revision) from events where stream = e.stream)`)
	NoError(t, err)
	r.restart()
	Equal(t, "another user's sessions", len(r.Sessions(r.NewUser().UserID, "")), 1)
	Equal(t, "keys", c.count(`select count(*) from vault`), 2)

	r.run("status").wantExit(1).wantOutput("BAD  Streams      2 streams damaged", "identity damage list", "ok   Projector")
	r.run("damage", "list").wantExit(0).wantOutput("user-"+d.UserID, "admin-"+r.AdminID, "the hash chain is broken")
	r.run("ledger", "export", d.UserID, "-o", "evidence.jsonl").wantExit(1).wantOutput("Exported and signed 4 events")
	r.Admin("POST", "/users/"+d.UserID+"/security/reset", "").Want(200)
	r.run("damage", "acknowledge", "admin-"+r.AdminID, "user-0").wantExit(1).wantOutput("Acknowledged admin-", `"user-0" is not in`)
	r.run("status").wantExit(0)
	Equal(t, "the owner's account", r.SignIn(d.Phone).UserID, d.UserID)
	r.run("ledger", "verify", d.UserID).wantExit(1)
}

func TestStatusNamesARefusedMessageAndRepublishWaitsForKafka(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r := c.serve()
	d := r.NewUser()
	c.awaitReaders()
	c.broker.Configure(t, relay.UsersTopic, "max.message.bytes", "1")
	r.run("kafka", "republish").wantExit(1).wantOutput("Queued 1 user", "refuses 1 message")
	r.run("status").wantExit(1).wantOutput("BAD  Messages", "of user "+d.UserID, "max.message.bytes", "ok   Relay")

	c.broker.Configure(t, relay.UsersTopic, "max.message.bytes", "")
	Eventually(t, "the queue is empty", func() bool { return c.count(`select count(*) from deliveries`) == 0 })
	r.run("kafka", "republish").wantExit(0).wantOutput("Kafka has them all")
	Equal(t, "messages", len(c.broker.Read(t, relay.UsersTopic)), 2)
}

// It follows the runbook for restarting.
func TestOnlyCommandsThatSetUpTouchAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	c, empty := newCluster(t), pgtest.EmptyDatabase(t)
	env := slices.Concat(c.env, []string{"IDENTITY_DATABASE_URL=" + empty})
	for _, command := range []string{"status", "keys list", "keys rotate", "clients list", "clients remove edge", "projections rebuild"} {
		identity(t, env, strings.Fields(command)...).wantExit(1).wantOutput("lacks this release's schema")
	}
	var tables int
	NoError(t, pgtest.Connect(t, empty).QueryRow(t.Context(), `select count(*) from pg_stat_user_tables`).Scan(&tables))
	Equal(t, "tables", tables, 0)
}

func TestALogThatNeverAnsweredDoesNotBindTheDatabase(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	mistyped := "--eventstore-url=esdb://" + freeAddress(t) + "?tls=false"
	for _, command := range []string{"status", "serve", "projections rebuild"} {
		identity(t, c.env, append(strings.Fields(command), mistyped)...).wantExit(1).wantOutput("the event store is unavailable")
	}
	c.serve().run("serve", mistyped).wantExit(1).wantOutput("belongs to an event log in postgres")
}
