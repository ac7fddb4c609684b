package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/s3test"
)

// pastUser writes the ten events of someone who signed in, refreshed and was signed out.
func (c *cluster) pastUser(at time.Time, reason events.Reason) id.User {
	stores, number := c.openStores(func() time.Time { return at }), phone.Number(NewPhone())
	defer stores.Close()
	userID, err := stores.Vault.Enrol(c.t.Context(), number)
	NoError(c.t, err)
	sid, expiry := id.SessionOf(id.NewFamily(), 0), at.Add(time.Hour)
	history := []events.Event{&events.UserRegistered{Phone: events.Private(number)},
		&events.UserSignedIn{SessionID: sid, Method: events.SMS, Platform: events.Web, ExpiresAt: expiry}}
	for range 7 {
		sid = id.Successor(sid)
		history = append(history, &events.SessionRotated{SessionID: sid, ExpiresAt: expiry})
	}
	_, err = stores.NewJournal(telemetry.NewMetrics(), 1).Update(c.t.Context(), journal.Request{User: userID},
		logtest.Deciding(append(history, &events.SessionRevoked{SessionID: sid, UserID: userID, Reason: reason})...))
	NoError(c.t, err)
	return userID
}

func inMonth(month time.Month) time.Time { return time.Date(2024, month, 15, 12, 0, 0, 0, time.UTC) }

// archiveCluster has an old history, and a replica that has read it.
func archiveCluster(t *testing.T, env ...string) (*cluster, *replica, id.User) {
	c := newCluster(t, env...)
	first := c.pastUser(inMonth(1), events.TokenReuse)
	c.pastUser(inMonth(1), events.TokenReuse)
	c.pastUser(inMonth(2), events.UserLogout)
	r := c.serve()
	c.awaitReaders()
	return c, r, first
}

func TestArchivingMayBeKilledAtEachStep(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	dir := t.TempDir()
	c, r, someone := archiveCluster(t, "IDENTITY_ARCHIVE_URL=file://"+dir)
	story := func() string {
		return r.run("ledger", "timeline", someone.String()).wantExit(0).stdout.String() + fmt.Sprint(r.Sessions(someone.String(), ""))
	}
	before := story()
	NoError(t, errors.Join(os.Mkdir(dir+"/events", 0o700), os.WriteFile(dir+"/events/.draft-1", []byte("PAR1, and then a crash"), 0o600)))

	// The first run takes January alone, so that the next finds a shorter file than it would write.
	age := fmt.Sprintf("%.0fd", time.Since(inMonth(2)).Hours()/24+10)
	for _, table := range []string{"bases", "archived_streams"} {
		lock, err := c.db.Pool.Begin(t.Context())
		NoError(t, err)
		_, err = lock.Exec(t.Context(), `lock table `+table+` in share mode`)
		NoError(t, err)
		run, waiting := r.run("archive", "run", "--older-than", age), `from pg_locks where not granted and relation = '`+table+`'::regclass
			and database = (select oid from pg_database where datname = current_database())`
		Eventually(t, "the run has come to "+table, func() bool { return c.count(`select count(*) `+waiting) > 0 || run.hasExited() })
		if table == "bases" {
			r.run("archive", "run", "--older-than", age).wantExit(1).wantOutput("another run is archiving")
		}
		run.stop(syscall.SIGKILL)
		Equal(t, "statements cut short at "+table, c.count(`select count(pg_terminate_backend(pid, 5000)) `+waiting), 1)
		NoError(t, lock.Rollback(t.Context()))
		Eventually(t, "Postgres has seen the run end", func() bool {
			return c.count(`select count(*) from pg_locks where locktype = 'advisory' and objid = 'archive_files'::regclass
				and database = (select oid from pg_database where datname = current_database())`) == 0
		})
		Equal(t, "the story after a kill at "+table, story(), before)
		age = "90d"
	}
	r.run("archive", "run", "--older-than", "90d").wantExit(0)
	Equal(t, "files and old events", []int{c.count(`select count(*) from archive_files`),
		c.count(`select count(*) from events where stream like 'user-%'`)}, []int{2, 3})
	Equal(t, "the story", story(), before)
	r.run("ledger", "verify").wantExit(0)

	t.Run("the manual's query counts revocations in DuckDB", func(t *testing.T) {
		manual, err := os.ReadFile("../../docs/archive.md")
		NoError(t, err)
		query := strings.ReplaceAll(regexp.MustCompile("(?s)```sql\n(.*?)```").FindStringSubmatch(string(manual))[1], "/srv/archive", dir)
		const program = "import duckdb, sys; print(duckdb.sql(sys.argv[1]).fetchall())"
		counts, err := exec.Command(machine.Python(t, "duckdb"), "-c", program, query).CombinedOutput()
		Equal(t, fmt.Sprint("the counts ", err), string(counts), "[('2024-01', 'TokenReuse', 2), ('2024-02', 'UserLogout', 1)]\n")
	})
}

func TestAnotherLogsFileIsNeverReplacedAndAnotherURLDeletesNothing(t *testing.T) {
	t.Parallel()
	archive := "IDENTITY_ARCHIVE_URL=file://" + t.TempDir()
	_, owner, _ := archiveCluster(t, archive)
	owner.run("archive", "run", "--older-than", "90d").wantExit(0).wantOutput("Archived 30 events in 1 file")
	c, other, _ := archiveCluster(t, archive)
	other.run("archive", "run", "--older-than", "90d", "--archive-url",
		"file://"+t.TempDir()).wantExit(1).wantOutput("a replica cannot read")
	Equal(t, "events", c.count(`select count(*) from events where stream like 'user-%'`), 30)
	other.run("archive", "run", "--older-than", "90d").wantExit(0)
	other.run("ledger", "verify").wantExit(0)
	owner.run("ledger", "verify").wantExit(0)
	owner.run("archive", "run", "--older-than", "1d").wantExit(1).wantOutput("from 48h")
	owner.run("archive", "run", "--older-than", "90d", "--archive-url", "file://"+t.TempDir()).wantExit(1).wantOutput("a file is missing")
}

func TestTheArchiveWorksOnS3(t *testing.T) {
	t.Parallel()
	address, kill := s3test.Start(t)
	_, r, someone := archiveCluster(t, append(s3test.Env, "IDENTITY_ARCHIVE_URL="+address)...)
	before := r.run("ledger", "timeline", someone.String()).wantExit(0).stdout.String()
	r.run("archive", "run", "--older-than", "90d").wantExit(0).wantOutput("Archived 30 events")
	Equal(t, "the timeline", r.run("ledger", "timeline", someone.String()).wantExit(0).stdout.String(), before)
	r.run("ledger", "verify").wantExit(0)
	r.run("status").wantExit(0).wantOutput("1 file, up to 2024-02-15")

	kill()
	r.run("ledger", "verify").wantExit(1).wantOutput("needs the archive")
	r.run("status").wantExit(1).wantOutput("the archive cannot be reached")
	r.Revoke(someone.String(), "").Want(200)
}
