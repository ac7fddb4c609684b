package process

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pin.internal/identity/internal/platform/database"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

func (r *replica) readyz() int {
	status, _ := fetch(r.T, "GET", r.opsURL+"/readyz")
	return status
}

func TestALockThatStopsNewCodesLeavesConnectionsForEverythingElse(t *testing.T) {
	for name, lock := range map[string]string{"vault": `lock table vault in share mode`, "budget": `select from sms_budget for update`} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, "IDENTITY_RATE_LIMITS=on", "IDENTITY_ADDRESS_SMS_LIMIT=100/1m")
			r := c.serve()
			d := r.NewUser()
			r.stop(syscall.SIGTERM) // so that the user must be loaded, with their key
			r.restart()

			release, asked := pgtest.Hold(t, c.db, lock), make(chan []*Response)
			go func() { asked <- AtOnce(20, func(int) *Response { return r.AskForCode(NewPhone()) }) }()
			waiting := func() int {
				return c.count(`select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`)
			}
			Eventually(t, "requests wait for the lock", func() bool { return waiting() >= 2 })
			for range 5 {
				d = r.Refresh(d)
			}
			r.Revoke(d.UserID, "").Want(200)
			Equal(t, "/readyz", r.readyz(), 200)
			Equal(t, "connections that wait", waiting(), 2)

			release()
			Equal(t, "the requests that waited", Tally(<-asked), map[string]int{"200": 20})
		})
	}
}

func TestRequestsWaitWhenTheServerGrantsFewConnections(t *testing.T) {
	address, err := url.Parse(pgtest.EmptyDatabase(t))
	NoError(t, err)
	owner := pgtest.Connect(t, address.String())
	role := address.Path[1:]
	_, err = owner.Exec(t.Context(), fmt.Sprintf(
		`create role %[1]s login password 'test' connection limit 4; grant create on schema public to %[1]s`, role))
	NoError(t, err)
	address.User = url.UserPassword(role, "test")
	r := newClusterOn(t, owner.Pool.Config().ConnString(), "IDENTITY_DATABASE_URL="+address.String()).serve()

	answers := AtOnce(64, func(int) (all []*Response) {
		for range 10 {
			all = append(all, r.AskForCode(NewPhone()))
		}
		return all
	})
	Equal(t, "answers", Tally(slices.Concat(answers...)), map[string]int{"200": 640})
}

const pgbouncerSettings = `[databases]
* = host=%s port=%d user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = %s
`

// behindPgBouncer returns the setting that leads to a database through a new PgBouncer.
func behindPgBouncer(t *testing.T, db *database.DB, mode string) string {
	server, address := db.Pool.Config().ConnConfig, freeAddress(t)
	_, port, _ := strings.Cut(address, ":")
	cmd := exec.Command(machine.Program(t, "pgbouncer"), writeFile(t, "pgbouncer.ini",
		fmt.Sprintf(pgbouncerSettings, server.Host, server.Port, server.User, server.Password, port, mode)))
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	start(t, cmd).awaitOutput("process up")
	return fmt.Sprintf("IDENTITY_DATABASE_URL=postgres://%s@%s/%s?sslmode=disable", server.User, address, server.Database)
}

func TestPgBouncerWorksInSessionModeAndIsRefusedInTheOthers(t *testing.T) {
	c := newCluster(t)
	r := c.serve(behindPgBouncer(t, c.db, "session"))
	d := r.Refresh(r.NewUser())
	r.Revoke(d.UserID, "").Want(200)
	r.run("projections", "rebuild").wantExit(0)
	r.run("ledger", "verify").wantExit(0)

	for _, mode := range []string{"transaction", "statement"} {
		identity(t, append(c.env, behindPgBouncer(t, c.db, mode)), "serve").wantExit(1).wantOutput("PgBouncer", "pool_mode=session")
	}
}
