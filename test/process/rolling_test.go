package process

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
)

// balancer sends each request to the next replica that passed its last probe. It never tries one again.
type balancer struct {
	Client
	turn  atomic.Int64
	ready [2]atomic.Bool
}

func newBalancer(t *testing.T, replicas [2]*replica) *balancer {
	b := &balancer{Client: replicas[0].Client}
	var proxies [2]http.Handler
	for i, r := range replicas {
		target, _ := url.Parse(r.URL)
		proxies[i] = httputil.NewSingleHostReverseProxy(target)
		go func() {
			for probes := time.Tick(50 * time.Millisecond); t.Context().Err() == nil; <-probes {
				status, _ := fetch(t, "GET", r.opsURL+"/readyz")
				b.ready[i].Store(status == 200)
			}
		}()
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i := b.turn.Add(1) % 2
		if !b.ready[i].Load() {
			i = 1 - i
		}
		proxies[i].ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	b.URL = server.URL
	Eventually(t, "both are ready", func() bool { return b.ready[0].Load() && b.ready[1].Load() })
	return b
}

// letThrough returns once so many more requests have come.
func (b *balancer) letThrough(requests int64) {
	goal := b.turn.Load() + requests
	Eventually(b.T, "the load goes on", func() bool { return b.turn.Load() >= goal })
}

// underLoad runs change while people come and go. Every request must succeed, and all that was acknowledged must hold afterwards.
func (c *cluster) underLoad(b *balancer, change func()) {
	var (
		people  [4]person
		answers answerCounts
		done    atomic.Bool
		load    sync.WaitGroup
	)
	stop := sync.OnceFunc(func() { done.Store(true); load.Wait() })
	defer stop()
	for i := range people {
		people[i] = person{t: b.T.(*testing.T), phone: NewPhone(), random: rand.New(rand.NewPCG(1, uint64(i))),
			replicas: []*Client{&b.Client},
			admin:    Bearer(b.MachineToken("pin-admin-system", b.AdminSecret)), answers: &answers}
		load.Go(func() {
			for p := &people[i]; !done.Load(); {
				p.useAndEnd(b.SignIn(p.phone))
			}
		})
	}
	b.letThrough(100)
	change()
	b.letThrough(100)
	stop()

	Equal(c.t, "requests that failed", answers.failed.Load(), 0)
	c.awaitReaders()
	var published strings.Builder
	for _, message := range c.broker.Read(c.t, relay.SignInsTopic) {
		published.Write(message.Value)
	}
	for _, p := range people {
		b.WantSignedOut(p.revoked...)
		Equal(c.t, "revocations in the ledger", len(List[struct{}](&b.Client, "/ledger/revocations?userId="+p.userID)), len(p.revoked))
		Equal(c.t, "sign-ins that Kafka lacks", slices.DeleteFunc(p.signedIn, func(sid string) bool {
			return strings.Contains(published.String(), sid)
		}), nil)
	}
}

func TestARollingRestartUnderLoadDropsNoRequest(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	c := newCluster(t, "IDENTITY_SHUTDOWN_DELAY=2s")
	replicas := [2]*replica{c.serve(), c.serve()}
	b := newBalancer(t, replicas)
	c.underLoad(b, func() {
		replicas[0].run("migrate").wantExit(0)
		for i, r := range replicas {
			sent := b.turn.Load()
			Equal(t, "the exit code", r.stop(syscall.SIGTERM), 0)
			Equal(t, "requests came while it stopped", b.turn.Load() > sent+10, true)
			r.restart()
			Eventually(t, "it is ready", b.ready[i].Load)
		}
	})
}
