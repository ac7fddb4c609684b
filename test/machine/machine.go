// Package machine finds what tests need on the machine that they run on.
package machine

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

func isLong() bool { return os.Getenv("IDENTITY_TEST_LONG") != "" }

// OnlyIfLong skips, loudly, a long run of faults, floods, forgeries, browsers or outside programs, unless those are asked for.
func OnlyIfLong(t testing.TB) {
	t.Helper()
	if !isLong() {
		lacks(t, "IDENTITY_TEST_LONG=1")
	}
}

// Rounds chooses a number, such as how far a random search goes, by whether the long runs are asked for.
func Rounds(usually, ifLong int) int {
	if isLong() {
		return ifLong
	}
	return usually
}

// Program finds a program that a test needs. Without it the test is skipped, loudly, and under CI it fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		lacks(t, name)
	}
	return path
}

// Python finds, as Program does, an interpreter that has a module.
func Python(t testing.TB, module string) string {
	t.Helper()
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if python := filepath.Join(dir, "python3"); exec.Command(python, "-c", "import "+module).Run() == nil {
			return python
		}
	}
	lacks(t, "the Python module "+module)
	return ""
}

func lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("this machine lacks", what)
	}
	fmt.Fprintf(os.Stderr, "NOT RUN: %s needs %s\n", t.Name(), what)
	t.Skip("NOT RUN: it needs", what)
}

var (
	claimsMu sync.Mutex
	claims   []net.PacketConn // kept from the garbage collector, which would close them
)

// FreePort returns a loopback port for a server that starts later, or restarts. The kernel gives
// out only higher ones, and holding its UDP twin keeps other test processes from picking it.
func FreePort() (_ int, err error) {
	for range 100 {
		port := 10_000 + rand.IntN(15_000)
		if err = claim(fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, nil
		}
	}
	return 0, err
}

func claim(address string) error {
	twin, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	claimsMu.Lock()
	defer claimsMu.Unlock()
	claims = append(claims, twin)
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
