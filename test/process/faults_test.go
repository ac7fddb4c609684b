package process

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/postgres"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

var (
	faultCount = flag.Int("faults", 7, "how many faults to inject; each seven are one of every kind")
	faultSeed  = flag.Uint64("fault-seed", 1, "seed of their order and of the load")
)

type storm struct {
	*cluster
	postgres *ownPostgres
	cutter   *cutter
	replicas []*replica
	people   []*person
	answers  answerCounts
}

// faults each strike, hold until their effect has been felt, and heal.
var faults = map[string]func(*storm, *replica){
	"kill -9": func(s *storm, victim *replica) {
		victim.stop(syscall.SIGKILL)
		s.awaitMore(&s.answers.all, 50)
		victim.restart()
	},
	"a frozen replica": func(s *storm, victim *replica) {
		victim.signal(syscall.SIGSTOP)
		defer victim.signal(syscall.SIGCONT)
		var struck time.Time
		NoError(s.t, s.db.QueryRow(s.t.Context(), `select now() + interval '1 second'`).Scan(&struck))
		Eventually(s.t, "the other replica runs every reader", func() bool {
			return s.count(`select count(*) from readers where renewed_at <= '`+struck.Format(time.RFC3339Nano)+`'`) == 0
		})
	},
	"an immediate stop of Postgres": func(s *storm, victim *replica) {
		s.postgres.Crash()
		s.awaitMore(&s.answers.failed, 20)
		status, _ := fetch(s.t, "GET", victim.opsURL+"/readyz")
		Equal(s.t, "/readyz", status, 503)
		s.postgres.start()
		s.db.Pool.Reset()
	},
	"Kafka down": func(s *storm, _ *replica) {
		s.broker.Stop()
		s.awaitMore(&s.answers.all, 200)
		s.broker.Start()
	},
	"answers cut after the commit": func(s *storm, _ *replica) {
		s.cutter.owed.Store(5)
		Eventually(s.t, "the cuts are made", func() bool { return s.cutter.owed.Load() <= 0 })
	},
	"a stalled writer": func(s *storm, _ *replica) {
		s.inTransaction(`select pg_advisory_xact_lock('events'::regclass::oid::bigint)`, func() { s.awaitMore(&s.answers.failed, 3) })
	},
	"a long unrelated transaction": func(s *storm, _ *replica) {
		s.inTransaction(`create temporary table unrelated on commit drop as select 1`, func() {
			s.awaitMore(&s.answers.all, 100)
			s.awaitReaders()
		})
	},
}

func newStorm(t *testing.T, c *cluster) *storm {
	s := &storm{cluster: c, replicas: []*replica{c.serve(), c.serve()}}
	both := []*Client{&s.replicas[0].Client, &s.replicas[1].Client}
	for i, replicas := range [][]*Client{both[:1], both[1:], both, both, both, both} {
		s.people = append(s.people, &person{t: t, phone: NewPhone(), random: rand.New(rand.NewPCG(*faultSeed, uint64(i))),
			replicas: replicas, answers: &s.answers})
	}
	return s
}

func TestTheInvariantsHoldThroughFaultsUnderLoad(t *testing.T) {
	machine.OnlyIfLong(t)
	server := startOwnPostgres(t)
	cutter := startCutter(t, server.URL("postgres"))
	s := newStorm(t, newClusterOn(t, server.URL("postgres"), "IDENTITY_DATABASE_URL="+cutter.url))
	s.postgres, s.cutter = server, cutter

	random, names := rand.New(rand.NewPCG(*faultSeed, 99)), slices.Sorted(maps.Keys(faults))
	for n := 0; n < *faultCount && !t.Failed(); n++ {
		if n%len(names) == 0 {
			random.Shuffle(len(names), func(a, b int) { names[a], names[b] = names[b], names[a] })
		}
		name := names[n%len(names)]
		s.underLoad(func() { faults[name](s, s.replicas[random.IntN(2)]) })
		s.checkInvariants()
		t.Logf("%d, %s: %d answers so far, %d failures, the slowest in %s", n+1, name,
			s.answers.all.Load(), s.answers.failed.Load(), time.Duration(s.answers.slowest.Load()).Round(time.Millisecond))
	}
}

func (s *storm) awaitMore(counter *atomic.Int64, n int64) {
	target := counter.Load() + n
	Eventually(s.t, "the load gets more answers", func() bool { return counter.Load() >= target })
}

func (s *storm) inTransaction(statement string, while func()) {
	tx, err := s.db.Pool.Begin(s.t.Context())
	NoError(s.t, err)
	defer tx.Rollback(s.t.Context())
	_, err = tx.Exec(s.t.Context(), statement)
	NoError(s.t, err)
	while()
}

func (s *storm) underLoad(fault func()) {
	var (
		over atomic.Bool
		load sync.WaitGroup
	)
	defer load.Wait()
	defer over.Store(true)
	for _, p := range s.people {
		p.admin = Bearer(s.replicas[0].MachineToken("pin-admin-system", s.admin.AdminSecret))
		load.Go(func() {
			for !over.Load() {
				p.visit()
			}
		})
	}
	s.awaitMore(&s.answers.all, 50)
	fault()
	Eventually(s.t, "service resumes by itself", func() bool {
		failed := s.answers.failed.Load()
		s.awaitMore(&s.answers.all, 100)
		return s.answers.failed.Load() == failed
	})
}

func (s *storm) readModels() string {
	s.awaitReaders()
	dump, err := DumpReadModels(s.t.Context(), s.db)
	NoError(s.t, err)
	return regexp.MustCompile(`.*"rebuild-projections".*\n`).ReplaceAllString(dump, "") // a rebuild adds its own audit
}

func (s *storm) mostWithOneCode(eventType string) (most int) {
	log, uses := postgres.New(s.db), map[string]int{}
	head, err := log.Head(s.t.Context())
	NoError(s.t, err)
	for batch, err := range eventstore.Between(s.t.Context(), log, eventstore.Position{}, head) {
		NoError(s.t, err)
		for _, record := range batch.Records {
			if record.Type == eventType {
				var event struct{ RequestID string }
				NoError(s.t, json.Unmarshal(record.Data, &event))
				uses[event.RequestID]++
				most = max(most, uses[event.RequestID])
			}
		}
	}
	return most
}

func (s *storm) checkInvariants() {
	s.awaitReaders()
	inKafka := s.firstDeliveries()
	for _, p := range s.people {
		// 1. An acknowledged revocation is never undone. The read model shows the older ones.
		for _, r := range s.replicas {
			r.WantSignedOut(p.revoked[max(0, len(p.revoked)-25):]...)
		}
		var standing int
		sessions := make([]string, len(p.revoked))
		for i, d := range p.revoked {
			sessions[i] = d.FamilyID
		}
		NoError(s.t, s.db.QueryRow(s.t.Context(), `select count(*) from revocations where family_id = any($1::uuid[])`,
			sessions).Scan(&standing))
		Equal(s.t, "revocations in the ledger", standing, len(p.revoked))

		// 3. Every acknowledged sign-in reaches Kafka, in order. Others may be there whose answer was lost.
		acknowledged := slices.DeleteFunc(inKafka[p.userID], func(session string) bool { return !slices.Contains(p.signedIn, session) })
		Equal(s.t, "sign-ins in Kafka", acknowledged, p.signedIn)
	}

	// 2. A code signs in once, and attempt limits hold.
	Equal(s.t, "the most sign-ins with one code", s.mostWithOneCode("UserSignedInEvent"), 1)
	Equal(s.t, "a code took at most five wrong guesses", s.mostWithOneCode("SignInFailedEvent") <= 5, true)

	// 4. The read models equal a replay of the log. The end of a minute may add its refusals meanwhile.
	const refusals = `select count(*) from events where type = 'SignInRefusedEvent'`
	var live, replayed string
	for before := -1; before != s.count(refusals); {
		before = s.count(refusals)
		live = s.readModels()
		s.replicas[0].run("projections", "rebuild").wantExit(0)
		replayed = s.readModels()
	}
	Equal(s.t, "the read models after a replay", replayed, live)
	s.replicas[1].run("ledger", "verify").wantExit(0)
}
