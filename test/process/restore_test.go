package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pin.internal/identity/internal/maintenance/recovery"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

func psql(t *testing.T, url, input string, args ...string) string {
	cmd := exec.Command(pgtest.Tool(t, "psql"), append(args, "-qAt", "-v", "ON_ERROR_STOP=1", url)...)
	cmd.Stdin = strings.NewReader(input)
	return start(t, cmd).wantExit(0).stdout.String()
}

// restore loads a dump into a new Postgres cluster, and moves the service there.
func (c *cluster) restore(t *testing.T, old *replica, dump string) *replica {
	old.stop(syscall.SIGTERM)
	url := startOwnPostgres(t).URL("postgres")
	psql(t, url, dump)
	c.db, c.env = pgtest.Connect(t, url), append(c.env, "IDENTITY_DATABASE_URL="+url)
	return c.serve()
}

func TestADumpCarriesOnInANewCluster(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	url := pgtest.EmptyDatabase(t)
	c := newClusterOn(t, url)
	r := c.serve()
	revoked := r.NewUser()
	r.Revoke(revoked.UserID, Object("reason", "stolen")).Want(200)
	c.awaitReaders()
	c.broker.Stop()
	unpublished := r.NewUser()

	r = c.restore(t, r, pgtest.Dump(t, url))
	c.broker.Start()
	r.Me(unpublished)
	r.Refresh(unpublished)
	r.WantSignedOut(revoked)
	later := r.SignIn(unpublished.Phone)
	c.awaitReaders()
	Equal(t, "sign-ins in Kafka", c.firstDeliveries()[later.UserID], []string{unpublished.SessionID, later.SessionID})
	r.run("ledger", "list").wantExit(0).wantOutput("stolen")
	r.run("ledger", "verify").wantExit(0)
}

// It follows the runbook. What a restore does to each kind of change is tested beside the rule, and in process.
func TestARestoreToAnEarlierTimeIsMadeSafe(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	url := pgtest.EmptyDatabase(t)
	c := newClusterOn(t, url)
	r := c.serve()
	thief, changed, gateway := r.NewUser(), r.NewUser(), r.addClient("gateway", "sessions:read")
	r.Set(changed, "pin-code", Object("pinCode", "739184")).Want(204)
	r.addClient("siem", "ledger:read")
	Eventually(t, "the audit is in the log", func() bool { return c.count(`select count(*) from audit_queue`) == 0 })
	c.awaitReaders()
	w, dump := r.newWitness(), pgtest.Dump(t, url)
	r.run("clients", "remove", "gateway").wantExit(0)
	r.run("clients", "update", "siem", "--scope", "signals").wantExit(0)
	r.Set(changed, "pin-code", Object("pinCode", "481937")).Want(204)
	Eventually(t, "the audit is in the log", func() bool { return c.count(`select count(*) from audit_queue`) == 0 })
	c.awaitReaders()
	w.look("--init").wantExit(0)
	newcomer := r.NewUser()
	r.Revoke(thief.UserID, "").Want(200) // and the replica stops at once

	r = c.restore(t, r, dump)
	r.TryRefresh(thief).WantProblem(503, "UNAVAILABLE")
	r.awaitOutput("run `identity restore`")
	Equal(t, "readiness", r.readyz(), 503)
	w.r = r
	w.look().wantExit(2)
	r.run("status").wantExit(1).wantOutput("identity restore")
	r.run("restore", "--dry-run").wantExit(0).wantOutput("The record reaches from the database's own time", "3 accounts and 2 clients",
		changed.UserID)
	r.run("restore").wantExit(1).wantOutput("nothing was changed")
	r.run("restore", "--yes", "--issuer", "https://other.test").wantExit(1).wantOutput("holds nothing of this deployment")

	result := filepath.Join(t.TempDir(), "left.csv")
	interrupted := r.run("restore", "--yes", "-o", result)
	interrupted.awaitOutput("Opening the service")
	interrupted.stop(syscall.SIGKILL)
	r.TryRefresh(thief).Want(503)
	r.run("restore", "--yes", "-o", result+"2").wantExit(0).wantOutput("Left for a person: 2 matters")
	r.run("restore", "--yes").wantExit(0).wantOutput("has lost nothing since")
	left, err := os.ReadFile(result + "2")
	NoError(t, err)
	Equal(t, "the file names her", strings.Contains(string(left), changed.UserID+",,"), true)
	Equal(t, "and the update", strings.Contains(string(left), "run `clients update` again"), true)

	Eventually(t, "the replica serves", func() bool { return r.readyz() == 200 })
	for _, d := range []Device{thief, changed, newcomer} {
		r.WantSignedOut(d)
		r.Do("GET", MePath, "", Bearer(d.Access)).Want(401)
	}
	Equal(t, "the newcomer's id", r.SignIn(newcomer.Phone).UserID, newcomer.UserID)
	r.run("ledger", "list", "--client-id", "gateway", "--client-secret", gateway).wantExit(1).wantOutput("invalid_client")
	c.awaitReaders()
	w.look().wantExit(1).wantOutput("was given up")
	r.newWitness().look("--init").wantExit(0)
	r.run("ledger", "verify").wantExit(0)
	r.run("ledger", "admin-actions").wantExit(0).wantOutput("restore")

	c.broker.Delete(t, recovery.Topic)
	Eventually(t, "the gap is seen", func() bool { return c.count(`select count(gap_seen_at) from recovery`) == 1 })
	r.run("status").wantExit(1).wantOutput("take a new backup")
	r.run("restore", "--yes", "-o", result+"3").wantExit(1).wantOutput("does not reach back")
}

func TestServeRefusesALogThatIsOlderThanItsCheckpointsOrAKeyringWithGaps(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	r := c.serve()
	Eventually(t, "the client's audit is in the log", func() bool { return c.count(`select count(*) from events`) == 1 })
	d := r.NewUser()
	r.SignOut(r.SignIn(d.Phone), "").Want(204)
	c.awaitReaders()
	r.stop(syscall.SIGTERM)
	_, err := c.db.Exec(t.Context(), `delete from events where revision > 2`)
	NoError(t, err)

	r.run("serve").wantExit(1).wantOutput("identity projections rebuild")
	r.run("projections", "rebuild").wantExit(0)
	r.restart()
	later := r.SignIn(d.Phone)
	c.awaitReaders()
	Equal(t, "sessions", len(r.Sessions(d.UserID, "")), 2)
	Equal(t, "the next sign-in in Kafka", c.firstDeliveries()[d.UserID][2], later.SessionID)

	_, err = c.db.Exec(t.Context(), `delete from keyring where purpose = 'phone-index'`)
	NoError(t, err)
	r.run("serve").wantExit(1).wantOutput("the keyring has lost its phone-index key")
}
