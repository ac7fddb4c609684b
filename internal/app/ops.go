package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const probeTimeout = 2 * time.Second

func (a *App) opsHandler() *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(a.metrics.Registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := a.ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return routes
}

// ready leaves Kafka out: people can sign in while it is down.
func (a *App) ready(ctx context.Context) error {
	if a.stopping.Load() {
		return errors.New("the replica is stopping")
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	// Reloading reaches Postgres, and also shows a replica left behind by a change of master key.
	keysErr := a.stores.Keys.Reload(ctx)
	_, logErr := a.stores.Events.Head(ctx)
	return errors.Join(a.unfit(), keysErr, logErr, a.stores.DB.CheckWritable(ctx), a.stores.DB.CheckRoom(ctx))
}

func profilesHandler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /debug/pprof/", pprof.Index)
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("GET /debug/pprof/symbol", pprof.Symbol)
	routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace) // but no cmdline, since a flag may hold a secret
	return routes
}
