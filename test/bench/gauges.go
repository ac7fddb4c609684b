package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

func (r *rig) pgbench(ctx context.Context) error {
	if _, err := r.db.Exec(ctx, `create database pgbench`); err != nil {
		return err
	}
	var output []byte
	for _, args := range [][]string{{"-i", "-s", "10"},
		{"-N", "-c", strconv.Itoa(connections), "-j", "2", "-T", fmt.Sprint(int(duration.Seconds()))}} {
		var err error
		program := filepath.Join(r.stack.Postgres.Bin, "pgbench")
		if output, err = exec.CommandContext(ctx, program, append(args, r.stack.Postgres.URL("pgbench"))...).CombinedOutput(); err != nil {
			return fmt.Errorf("the benchmark needs an installed Postgres with pgbench: %w\n%s", err, output)
		}
	}
	if tps := regexp.MustCompile(`tps = ([\d.]+)`).FindSubmatch(output); tps != nil {
		r.baseline, _ = strconv.ParseFloat(string(tps[1]), 64)
	}
	say("pgbench -N", "%.0f/s", r.baseline)
	_, err := r.db.Exec(ctx, `drop database pgbench`)
	return err
}

func (r *rig) memory(field string) int { return memoryOf(r.serve, field) }

// runWatching notes a command's peak memory while it runs. The figure that its exit gives includes its parent's.
func runWatching(cmd *exec.Cmd, peak *int) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	for now := 1; now > 0; now = memoryOf(cmd, "VmHWM") {
		*peak = now
		time.Sleep(20 * time.Millisecond)
	}
	return cmd.Wait()
}

// memoryOf reads a line of a process's /proc status in MiB. It is 0 once that has ended, or on a system without /proc.
func memoryOf(cmd *exec.Cmd, field string) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	var kib int
	if line := regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status); line != nil {
		kib, _ = strconv.Atoi(string(line[1]))
	}
	return kib / 1024
}

// idleTransactions takes some seconds, since each connection reports its count only about once a second.
func (r *rig) idleTransactions(ctx context.Context) (perSecond float64, _ error) {
	const count, span = `select xact_commit + xact_rollback from pg_stat_database where datname = current_database()`, 10 * time.Second
	var before, after float64
	err := r.db.QueryRow(ctx, count).Scan(&before)
	time.Sleep(span)
	err = errors.Join(err, r.db.QueryRow(ctx, count).Scan(&after))
	return (after - before) / span.Seconds(), err
}

// cpuTimes returns what the service has used so far, and its connections in Postgres. Both are 0 on a system without /proc.
func (r *rig) cpuTimes(ctx context.Context) (used [2]time.Duration) {
	backends, _ := pgx.CollectRows(r.db.Query(ctx, `select pid from pg_stat_activity`), pgx.RowTo[int])
	for i, processes := range [][]int{{r.serve.Process.Pid}, backends} {
		for _, process := range processes {
			threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", process))
			for _, thread := range threads {
				var ran time.Duration
				stat, _ := os.ReadFile(thread)
				_, _ = fmt.Sscan(string(stat), &ran)
				used[i] += ran
			}
		}
	}
	return used
}
