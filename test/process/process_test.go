// Package process tests the built binary, as real processes.
package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/machine"
	"pin.internal/identity/test/pgtest"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "identity-bin-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	pgtest.Main(m)
}

var buildOnce = sync.OnceValue(func() error {
	if output, err := exec.Command("go", "build", "-o", binDir, "../../cmd/identity", "../../examples/...").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return os.Chmod(binDir, 0o755) // for the test that runs as another user
})

// command prepares one of the built programs, or another by its path, in an empty folder and with no settings but env.
func command(t testing.TB, env []string, program string, args ...string) *exec.Cmd {
	NoError(t, buildOnce())
	if !filepath.IsAbs(program) {
		program = filepath.Join(binDir, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(line string) bool {
		return strings.HasPrefix(line, "IDENTITY_") && !strings.HasPrefix(line, "IDENTITY_POSTGRES_BIN=")
	}), env...)
	return cmd
}

type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr Buffer
	exited         chan struct{}
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	p := &process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the exit code is read from cmd
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.signal(syscall.SIGCONT)
		p.stop(syscall.SIGTERM)
		if output := p.output(); t.Failed() {
			t.Logf("%v ended with:\n%s", cmd.Args, output[max(0, len(output)-1500):])
		}
	})
	return p
}

func (p *process) output() string { return p.stdout.String() + p.stderr.String() }

func (p *process) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) } // it may have ended

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) stop(signal syscall.Signal) (exitCode int) {
	p.signal(signal)
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) awaitOutput(text string) {
	p.t.Helper()
	Eventually(p.t, "the output has "+text, func() bool { return p.hasExited() || strings.Contains(p.output(), text) })
	p.wantOutput(text)
}

func (p *process) wantOutput(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.output(), text) {
			p.t.Fatalf("%v did not print %q", p.cmd.Args, text)
		}
	}
}

func (p *process) wantExit(code int) *process {
	p.t.Helper()
	Eventually(p.t, "the process exits", p.hasExited)
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("%v exited with %d, want %d", p.cmd.Args, got, code)
	}
	return p
}

func identity(t testing.TB, env []string, args ...string) *process {
	return start(t, command(t, env, "identity", args...))
}

func freeAddress(t testing.TB) string {
	port, err := machine.FreePort()
	NoError(t, err)
	return fmt.Sprint("127.0.0.1:", port)
}
