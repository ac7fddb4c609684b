package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"pin.internal/identity/internal/platform/wait"
)

const (
	dataDir = "data"
	// nobody runs Postgres for root, whom Postgres refuses.
	nobody = 65534
)

// home is the folder around a cluster. Every Postgres process inherits its
// locked descriptor, so the lock is free exactly when none of them is left.
type home struct {
	dir    *os.File
	runsAs *syscall.Credential // nil for the current user
}

func openHome(ctx context.Context, path string) (*home, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	h := &home{dir: dir}
	if os.Geteuid() == 0 {
		h.runsAs = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	if err := errors.Join(h.handOver(path), h.evictOrphan(ctx)); err != nil {
		dir.Close()
		return nil, err
	}
	return h, nil
}

// evictOrphan stops a server that outlived a killed parent, and clears its pid file.
func (h *home) evictOrphan(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	pidFile := h.path(dataDir, "postmaster.pid")
	for signalled := false; syscall.Flock(int(h.dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil; signalled = true {
		text, _ := os.ReadFile(pidFile)
		firstLine, _, _ := strings.Cut(string(text), "\n")
		if pid, _ := strconv.Atoi(firstLine); pid > 0 && !signalled {
			_ = syscall.Kill(pid, syscall.SIGINT) // it may be gone by now
		}
		if !wait.For(ctx, pollEvery) {
			return fmt.Errorf("an earlier Postgres still uses %s: %w", h.dir.Name(), ctx.Err())
		}
	}
	if err := os.Remove(pidFile); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// createCluster builds under another name first, so an interrupted run leaves no half cluster.
func (h *home) createCluster(bin string, config Config) error {
	const unfinished, passwordFile = "data.unfinished", "password"
	defer os.Remove(h.path(passwordFile))
	if err := errors.Join(
		os.RemoveAll(h.path(unfinished)),
		os.WriteFile(h.path(passwordFile), []byte(config.Password), 0o600),
		h.handOver(h.path(passwordFile)),
	); err != nil {
		return err
	}
	initdb := h.command(filepath.Join(bin, "initdb"), "-D", h.childPath(unfinished), "-U", superuser,
		"--pwfile", h.childPath(passwordFile), "-E", "UTF8", "--no-locale")
	if config.Throwaway { // SCRAM would be a tenth of the tests' work
		initdb.Args = append(initdb.Args, "-A", "md5", "--no-sync")
	} else {
		initdb.Args = append(initdb.Args, "-A", "scram-sha-256")
	}
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("create the Postgres cluster: %w\n%s", err, output)
	}
	return os.Rename(h.path(unfinished), h.path(dataDir))
}

func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = "/", []string{"LC_ALL=C"}
	cmd.ExtraFiles = []*os.File{h.dir}
	// In a group of its own it misses Ctrl-C, and stays up while the service drains.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.runsAs, Setpgid: true}
	endWithParent(cmd.SysProcAttr)
	return cmd
}

func (h *home) path(elements ...string) string {
	return filepath.Join(h.dir.Name(), filepath.Join(elements...))
}

func (h *home) handOver(path string) error {
	if h.runsAs == nil {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
