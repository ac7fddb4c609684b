package app

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/subscription"
)

const probeTimeout = 2 * time.Second

func (a *App) registerGauges() {
	const readerLag = "Age of the oldest event that a reader has yet to handle. NaN while a store is away."
	readModels := a.server.ReadModels
	a.lagGauge("reader_lag_seconds", readerLag, "reader", string(subscription.Projector), func(ctx context.Context) (time.Duration, error) {
		return readModels.Lag(ctx, projections.SessionsModel)
	})
	a.lagGauge("reader_lag_seconds", readerLag, "reader", string(subscription.Relay), a.stores.RelayLag)
	for _, name := range readModels.Names() {
		a.lagGauge("read_model_lag_seconds", "Age of the oldest event that a read model lacks.", "model", name,
			func(ctx context.Context) (time.Duration, error) { return readModels.Lag(ctx, name) })
	}
	a.metrics.Gauge("hash_queue", "Argon2id hashes that run or wait.", nil, func() float64 {
		return float64(a.server.Commands.Hasher.Pending())
	})
	a.metrics.Gauge("signing_key_age_seconds", "Age of the key that signs access tokens.", nil, func() float64 {
		return a.stores.Now().Sub(a.stores.Keys.Signer().CreatedAt).Seconds()
	})
}

func (a *App) lagGauge(name, help, label, value string, read func(context.Context) (time.Duration, error)) {
	a.metrics.Gauge(name, help, prometheus.Labels{label: value}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		lag, err := read(ctx)
		if err != nil {
			return math.NaN()
		}
		return lag.Seconds()
	})
}

func (a *App) opsHandler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(a.metrics.Registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /debug/pprof/", pprof.Index)
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("GET /debug/pprof/symbol", pprof.Symbol)
	routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace) // but no cmdline, since a flag may hold a secret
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
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	// Reloading reaches Postgres, and also shows a replica left behind by a change of master key.
	keysErr := a.stores.Keys.Reload(ctx)
	_, logErr := a.stores.Events.Head(ctx)
	return errors.Join(keysErr, logErr)
}
