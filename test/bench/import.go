package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/test/apitest"
)

// importing runs the command while one connection goes on refreshing.
func (r *rig) importing(ctx context.Context) error {
	file, err := os.Create(filepath.Join(r.dir, "users.jsonl"))
	if err != nil {
		return err
	}
	lines := bufio.NewWriter(file)
	for i := range *imported {
		fmt.Fprintln(lines, apitest.Object("id", uuid.NewString(), "phone", fmt.Sprintf("+7916%07d", i), "firstName", "Vera",
			"email", fmt.Sprintf("user%d@example.com", i), "passwordHash", apitest.ForeignHash))
	}
	if err := errors.Join(lines.Flush(), file.Close()); err != nil {
		return err
	}
	run, began := r.command(ctx, "users", "import", file.Name(), "--from", "jsonl", "--yes"), time.Now()
	defer r.profile(ctx, "import")()
	ended, peak := make(chan error), 0
	go func() { ended <- runWatching(run, &peak) }()
	var refreshes sample
	for turn := 0; ; turn++ {
		select {
		case err := <-ended:
			say("import", "%.0f users/s over %d, the command's peak %d MiB, the service's %d MiB",
				float64(*imported)/time.Since(began).Seconds(), *imported, peak, r.memory("VmHWM"))
			say("  refreshes meanwhile", "%s", refreshes.latency())
			return err
		case <-time.After(10 * time.Millisecond):
			took, err := timed(func() error { return r.refreshOne(turn % *active) })
			if refreshes.times = append(refreshes.times, took); err != nil {
				return err
			}
		}
	}
}
