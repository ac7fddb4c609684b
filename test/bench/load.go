package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

type sample struct {
	times   []time.Duration
	elapsed time.Duration
	// cpu is what the service and Postgres have used meanwhile, if that was measured.
	cpu [2]time.Duration
}

func (s sample) rate() float64 { return float64(len(s.times)) / s.elapsed.Seconds() }

func (s sample) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(s.times))[(len(s.times)-1)*p/100].Round(10 * time.Microsecond)
}

func (s sample) latency() string {
	return fmt.Sprintf("p50 %s, p99 %s", s.percentile(50), s.percentile(99))
}

// each does items 0 to n-1 once, on all the connections.
func each(ctx context.Context, n int, do func(i int) error) (sample, error) {
	return drive(ctx, connections, n, false, do)
}

// cycle goes round items 0 to n-1 for the length of a measurement.
func (r *rig) cycle(ctx context.Context, name string, n int, do func(i int) error) (sample, error) {
	return r.measure(ctx, name, func() (sample, error) { return drive(ctx, connections, n, true, do) })
}

func (r *rig) measure(ctx context.Context, name string, load func() (sample, error)) (sample, error) {
	defer r.profile(ctx, name)()
	before := r.cpuTimes(ctx)
	s, err := load()
	for i, after := range r.cpuTimes(ctx) {
		s.cpu[i] = after - before[i]
	}
	return s, err
}

// profile saves the service's CPU profile of the next measurement, if that was asked for.
func (r *rig) profile(ctx context.Context, name string) (wait func()) {
	if *profiles == "" || r.other != "" {
		return func() {}
	}
	curl := exec.CommandContext(ctx, "curl", "-so", filepath.Join(*profiles, name+".pprof"),
		fmt.Sprintf("%s/debug/pprof/profile?seconds=%.0f", r.opsURL, duration.Seconds()))
	_ = curl.Start() // Wait then fails too
	return func() {
		if err := curl.Wait(); err != nil {
			say("  no profile", "%v", err)
		}
	}
}

// drive gives each worker its own items, so that no two use one at the same time.
func drive(ctx context.Context, workers, n int, repeat bool, do func(i int) error) (sample, error) {
	group, ctx := errgroup.WithContext(ctx)
	times, began := make([][]time.Duration, workers), time.Now()
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < n && ctx.Err() == nil && (!repeat || time.Since(began) < *duration); {
				start := time.Now()
				if err := do(i); err != nil {
					return err
				}
				times[worker] = append(times[worker], time.Since(start))
				i += workers
				if i >= n && repeat {
					i = worker
				}
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return sample{times: slices.Concat(times...), elapsed: time.Since(began)}, err
}

// probe times do, one call after another, for the length of a measurement.
func probe(ctx context.Context, pause time.Duration, do func() (time.Duration, error)) (s sample, _ error) {
	for began := time.Now(); time.Since(began) < *duration && ctx.Err() == nil; time.Sleep(pause) {
		took, err := do()
		if err != nil {
			return s, err
		}
		s.times = append(s.times, took)
	}
	return s, ctx.Err()
}

func timed(do func() error) (time.Duration, error) {
	began := time.Now()
	err := do()
	return time.Since(began), err
}

func (r *rig) sayRate(what string, s sample) {
	n := int64(len(s.times))
	say(what, "%.0f/s = %.2f of pgbench, %s, peak %d MiB; %d µs in the service and %d in Postgres", s.rate(), s.rate()/r.baseline,
		s.latency(), r.memory("VmHWM"), s.cpu[0].Microseconds()/n, s.cpu[1].Microseconds()/n)
}

// profileSelf is profile for work that runs in the benchmark's own process.
func profileSelf(name string) (stop func()) {
	if *profiles == "" {
		return func() {}
	}
	file, err := os.Create(filepath.Join(*profiles, name+".pprof"))
	if err = cmp.Or(err, pprof.StartCPUProfile(file)); err != nil {
		say("  no profile", "%v", err)
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}
}
