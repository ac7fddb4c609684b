package http

import (
	"net/http"
	"runtime"
)

// turnstile makes a new request yield to the work that is under way, without limiting how many are in progress.
//
// Go runs goroutines in turn. With thousands of connections sending as fast as they are answered, even if only
// to be refused, a revocation would wait behind all of them after each of its queries. Here they wait once, off the run queue.
type turnstile chan struct{}

func newTurnstile() turnstile { return make(turnstile, runtime.GOMAXPROCS(0)) }

func (t turnstile) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t <- struct{}{}
		runtime.Gosched()
		<-t
		next.ServeHTTP(w, r)
	})
}
