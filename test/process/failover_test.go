package process

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/events/subscription"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

// pair is a primary and a real streaming standby.
type pair struct {
	primary, standby *ownPostgres
	// setting names both servers, so that the service uses whichever takes writes.
	setting string
}

func startPair(t *testing.T) *pair {
	p := &pair{primary: startOwnPostgres(t), standby: newOwnPostgres(t)}
	data := filepath.Join(p.standby.config.Dir, "data")
	start(t, exec.Command(pgtest.Tool(t, "pg_basebackup"), "--write-recovery-conf", "--checkpoint=fast", "--no-sync",
		"--pgdata", data, "--dbname", p.primary.URL("postgres"))).wantExit(0)
	if os.Geteuid() == 0 {
		start(t, exec.Command("chown", "-R", "65534:65534", data)).wantExit(0)
	}
	p.standby.start()
	p.setting = fmt.Sprintf("IDENTITY_DATABASE_URL=postgres://identity:test@127.0.0.1:%d,127.0.0.1:%d/postgres?sslmode=disable",
		p.primary.config.Port, p.standby.config.Port)
	return p
}

// sql runs each statement on its own, and returns what they print.
func (p *ownPostgres) sql(statements string) string {
	return strings.TrimSpace(psql(p.t, p.URL("postgres"), statements))
}

func (p *pair) makeSynchronous() {
	p.primary.sql(`alter system set synchronous_standby_names = '*'; select pg_reload_conf();`)
	Eventually(p.primary.t, "the standby is synchronous", func() bool {
		return p.primary.sql(`select sync_state from pg_stat_replication`) == "sync"
	})
}

func (p *pair) promote(c *cluster) {
	p.standby.sql(`select pg_promote()`)
	c.db = pgtest.Connect(c.t, p.standby.URL("postgres"))
}

func TestTheInvariantsHoldWhenASynchronousStandbyIsPromotedUnderLoad(t *testing.T) {
	machine.OnlyIfLong(t)
	p := startPair(t)
	p.makeSynchronous()
	s := newStorm(t, newClusterOn(t, p.primary.URL("postgres"), p.setting))
	s.underLoad(func() {
		p.primary.Crash()
		s.awaitMore(&s.answers.failed, 20)
		p.promote(s.cluster)
	})
	s.checkInvariants()
}

func TestACommitThatNoStandbyHasIsNeverAcknowledged(t *testing.T) {
	machine.OnlyIfLong(t)
	p := startPair(t)
	p.makeSynchronous()
	c := newClusterOn(t, p.primary.URL("postgres"), p.setting)
	r := c.serve()
	d := r.NewUser()
	c.awaitReaders()
	p.standby.Stop()

	answers := make(chan map[string]int, 1)
	go func() { answers <- Tally(AtOnce(2, func(int) *Response { return r.SignOut(d, "") })) }()
	Eventually(t, "both sign-outs are answered", func() bool {
		c.count(`select count(pg_cancel_backend(pid)) from pg_stat_activity where wait_event = 'SyncRep'`)
		return len(answers) > 0
	})
	Equal(t, "answers", <-answers, map[string]int{"INTERNAL": 2})
	Equal(t, "revocations on the primary alone", c.count(`select count(*) from events where type = 'SessionRevokedEvent'`), 1)

	p.standby.start()
	Eventually(t, "a repeat is acknowledged", func() bool { return r.SignOut(d, "").Status == 204 })
	p.primary.Crash()
	p.promote(c)
	Eventually(t, "the replica has moved", func() bool { return r.TryRefresh(d).Status != 503 })
	r.WantSignedOut(d)
}

func TestAfterAnAsynchronousFailoverARestoreRepeatsWhatWasLostAndGatewaysStartAgain(t *testing.T) {
	machine.OnlyIfLong(t)
	p := startPair(t)
	c := newClusterOn(t, p.primary.URL("postgres"), p.setting)
	a, b := c.serve(), c.serve()
	forked, lost, later := a.NewUser(), a.NewUser(), a.NewUser()
	defer refreshAllAlong(t, a, b)()
	guard, err := gateway.Start(t.Context(), gateway.Config{
		URL: a.URL, Issuer: "https://identity.test", ClientID: "pin-admin-system", ClientSecret: a.AdminSecret,
		Log: slog.New(slog.DiscardHandler),
	})
	NoError(t, err)
	refuses := func(d Device) func() bool {
		return func() bool {
			_, err := guard.Verify(t.Context(), d.Access)
			return errors.Is(err, gateway.ErrRevoked)
		}
	}
	written := p.primary.sql(`select pg_current_wal_lsn()`)
	Eventually(t, "the standby has the users", func() bool {
		return p.standby.sql(`select pg_last_wal_replay_lsn() >= '`+written+`'`) == "t"
	})

	// From here on, the primary's history will be lost.
	p.standby.Stop()
	a.Refresh(forked)
	a.SignOut(lost, "").Want(204)
	Eventually(t, "the gateway has passed the lost revocation", refuses(lost))
	poll := func(feed, cursor string) *Response {
		return a.Do("GET", "/api/internal/v1/sessions/"+feed+"?cursor="+cursor, "",
			Bearer(a.MachineToken("pin-admin-system", a.AdminSecret)))
	}
	cursors := map[string]string{}
	for _, feed := range []string{"revoked", "events"} {
		for more := true; more; {
			page := As[struct {
				Cursor  string
				HasMore bool
			}](poll(feed, cursors[feed]).Want(200))
			cursors[feed], more = page.Cursor, page.HasMore
		}
	}

	c.awaitReader(subscription.Recorder)
	p.primary.sql(`alter system set default_transaction_read_only = on; select pg_reload_conf();`)
	for _, r := range []*replica{a, b} {
		Eventually(t, "the replica is not ready", func() bool { return r.readyz() == 503 })
	}
	p.standby.forgetPrimary()
	p.standby.start()
	p.promote(c)
	b.awaitOutput("run `identity restore`")
	a.run("restore", "--yes", "-o", filepath.Join(t.TempDir(), "left.csv")).wantExit(0)
	for _, r := range []*replica{a, b} {
		Eventually(t, "the replica has moved", func() bool { return r.readyz() == 200 })
	}

	a.WantSignedOut(lost)
	a.Refresh(b.SignIn(forked.Phone)) // a has cached another history of this stream
	later = b.SignIn(later.Phone)
	b.SignOut(later, "").Want(204)
	Eventually(t, "the gateway hears of a new revocation", refuses(later))
	for feed, cursor := range cursors {
		poll(feed, cursor).WantProblem(410, "CURSOR_EXPIRED")
	}
	a.run("ledger", "verify").wantExit(0)
}

func (p *ownPostgres) forgetPrimary() {
	NoError(p.t, os.Truncate(filepath.Join(p.config.Dir, "data", "postgresql.auto.conf"), 0))
}

// refreshAllAlong keeps a few users busy on both replicas, whatever the answers.
func refreshAllAlong(t *testing.T, replicas ...*replica) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var load sync.WaitGroup
	for range 4 {
		d := replicas[0].NewUser()
		load.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				r := replicas[i%len(replicas)]
				if answer := r.TryRefresh(d); answer.Status == 200 {
					d = answer.Device(d.Phone)
				} else {
					r.AskForCode(d.Phone)
				}
			}
		})
	}
	return func() { cancel(); load.Wait() }
}
