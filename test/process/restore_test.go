package process

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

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
func (c *cluster) restore(t *testing.T, old *replica, dump string) (_ *replica, url string) {
	old.stop(syscall.SIGTERM)
	url = startOwnPostgres(t).URL("postgres")
	psql(t, url, dump)
	c.db, c.env = pgtest.Connect(t, url), append(c.env, "IDENTITY_DATABASE_URL="+url)
	return c.serve(), url
}

func TestADumpCarriesOnInANewCluster(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyDatabase(t)
	c := newClusterOn(t, url)
	r := c.serve()
	revoked := r.NewUser()
	r.Revoke(revoked.UserID, Object("reason", "stolen")).Want(200)
	c.awaitReaders()
	c.broker.Stop()
	unpublished := r.NewUser()

	r, _ = c.restore(t, r, pgtest.Dump(t, url))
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

// It follows the runbook for a restore to an earlier time.
func TestARestoreToAnEarlierTimeIsMadeSafe(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"curl", "jq", "openssl"} {
		machine.Program(t, tool)
	}
	url := pgtest.EmptyDatabase(t)
	c := newClusterOn(t, url)
	r := c.serve()
	thief, erased, blocked, pardoned, reset := r.NewUser(), r.NewUser(), r.NewUser(), r.NewUser(), r.NewUser()
	act := func(d Device, action string) { r.Admin("POST", "/users/"+d.UserID+"/"+action, "").Want(200) }
	for _, d := range []Device{pardoned, reset} {
		r.Set(d, "pin-code", Object("pinCode", "739184")).Want(204)
	}
	c.awaitReaders()
	backedUp, dump := time.Now().In(time.FixedZone("", -5*3600-1800)).Format(time.RFC3339Nano), pgtest.Dump(t, url)
	act(blocked, "block")
	act(pardoned, "block")
	act(pardoned, "unblock")
	act(reset, "security/reset")
	act(r.NewUser(), "block")
	r.Revoke(thief.UserID, "").Want(200)
	r.Admin("DELETE", "/users/"+erased.UserID+"?mode=erase", "").Want(200)
	forgotten := r.SignIn(thief.Phone)
	c.awaitReaders()

	logs := writeFile(t, "replica.log", r.output())
	r, url = c.restore(t, r, dump)
	thief = r.Refresh(thief) // the danger is real
	Equal(t, "the erased number is back", r.Me(erased).PhoneNumber, erased.Phone)

	everyone := writeFile(t, "everyone.txt", psql(t, url, "", "-c", "select user_id from vault"))
	r.run("sessions", "revoke", "--users-file", everyone, "--reason", "Restore", "--yes").wantExit(0)
	r.run("keys", "rotate", "--emergency").wantExit(0)
	for range 2 {
		repeat := exec.Command("../../deploy/repeat-admin-changes.sh", backedUp, logs)
		repeat.Env = append(os.Environ(), r.env...)
		start(t, repeat).wantExit(0).wantOutput("erase-user "+erased.UserID+": done", "not in the backup")
	}
	standing := func(d Device) string {
		profile := As[Profile](r.Admin("GET", "/users/"+d.UserID, "").Want(200))
		return fmt.Sprint(profile.Status, " PIN:", profile.HasPinCode)
	}
	Equal(t, "accounts", []string{standing(blocked), standing(pardoned), standing(reset)},
		[]string{"Blocked PIN:false", "Active PIN:true", "Active PIN:false"})
	Equal(t, "changes of status", c.count(`select count(*) from events where type = 'UserStatusChangedEvent'`), 3)

	for _, d := range []Device{thief, erased, forgotten} {
		r.WantSignedOut(d)
		r.Do("GET", MePath, "", Bearer(d.Access)).Want(401)
	}
	Equal(t, "keys left", c.count(`select count(*) from vault`), 4)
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
