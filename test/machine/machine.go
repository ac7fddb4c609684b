// Package machine finds what tests need on the machine that they run on.
package machine

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
)

// Program finds a program that a test needs. Without it the test is skipped, loudly, and under CI it fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "NOT RUN: %s needs %s\n", t.Name(), name)
		t.Skip("NOT RUN: install", name)
	}
	return path
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
