// Package devstack runs what the service needs on one machine: a Postgres as
// a child process, and a Kafka-protocol broker in this one.
package devstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/twmb/franz-go/pkg/kfake"

	"pin.internal/identity/internal/dev/localpg"
)

// Config says where the stack lives and listens. Port 0 means any.
type Config struct {
	Dir                            string
	Listen, OpsListen, KafkaListen string
	// ArchiveURL may be empty.
	ArchiveURL string
	Notices    io.Writer
}

// Stack is the running parts.
type Stack struct {
	State
	Dir          string
	API, Ops     net.Listener
	KafkaAddress string
	Postgres     *localpg.Server

	archiveURL string
	undo       []func()
}

// Start brings the stack up, on the data that Dir holds if any.
func Start(ctx context.Context, config Config) (_ *Stack, err error) {
	s := &Stack{archiveURL: config.ArchiveURL}
	defer func() {
		if err != nil {
			s.Stop()
		}
	}()
	if err := s.openDir(config.Dir); err != nil {
		return nil, err
	}

	var kafka, reserved net.Listener
	for _, l := range []struct {
		flag, address string
		lastPort      *int
		listener      *net.Listener
	}{
		{"--listen", config.Listen, &s.Ports.API, &s.API},
		{"--ops-listen", config.OpsListen, &s.Ports.Ops, &s.Ops},
		{"--kafka-listen", config.KafkaListen, &s.Ports.Kafka, &kafka},
		{"a port for Postgres", "127.0.0.1:0", &s.Ports.Postgres, &reserved},
	} {
		if *l.listener, err = listen(l.address, l.lastPort); err != nil {
			return nil, fmt.Errorf("%s: %w", l.flag, err)
		}
		s.undo = append(s.undo, func() { (*l.listener).Close() })
	}
	// The secrets are on disk before anything is made with them.
	if err := errors.Join(reserved.Close(), s.Save()); err != nil {
		return nil, err
	}

	if s.Postgres, err = localpg.Start(ctx, localpg.Config{
		Dir: filepath.Join(s.Dir, "postgres"), Port: s.Ports.Postgres, Password: s.PostgresPassword, Notices: config.Notices,
	}); err != nil {
		return nil, err
	}
	s.undo = append(s.undo, s.Postgres.Stop)

	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.DataDir(filepath.Join(s.Dir, "kafka")),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return kafka, nil }))
	if err != nil {
		return nil, fmt.Errorf("start the Kafka broker: %w", err)
	}
	s.KafkaAddress, s.undo = kafka.Addr().String(), append(s.undo, broker.Close)
	return s, nil
}

// Stop ends every part, and keeps the data.
func (s *Stack) Stop() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}

// DatabaseURL is the service's connection string.
func (s *Stack) DatabaseURL() string { return s.Postgres.URL("postgres") }

func (s *Stack) openDir(path string) (err error) {
	if s.Dir, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	lock, err := os.Open(s.Dir)
	if err != nil {
		return err
	}
	s.undo = append(s.undo, func() { lock.Close() })
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return fmt.Errorf("another `identity dev` is using %s: stop it, or choose another --data-dir", s.Dir)
	}
	if err := s.load(); err != nil {
		return err
	}
	// The file says that the stack is ready, so the last run's must go.
	if err := os.Remove(s.EnvPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// listen prefers the last run's port for port 0, so that URLs and the issuer outlive a restart.
func listen(address string, lastPort *int) (net.Listener, error) {
	wanted, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if wanted.IP == nil {
		wanted.IP = net.IPv4(127, 0, 0, 1)
	}
	if !wanted.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address, and dev shows every SMS code to whoever can reach it", address)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(wanted.IP.String(), strconv.Itoa(cmp.Or(wanted.Port, *lastPort))))
	if err != nil && wanted.Port == 0 {
		listener, err = net.Listen("tcp", wanted.String())
	}
	if err != nil {
		return nil, err
	}
	*lastPort = listener.Addr().(*net.TCPAddr).Port
	return listener, nil
}
