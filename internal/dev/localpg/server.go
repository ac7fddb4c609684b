// Package localpg runs a real Postgres as a child process, for `identity dev`
// and for tests. It never deletes a cluster.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser    = "identity"
	startTimeout = time.Minute
	pollEvery    = 20 * time.Millisecond
)

// Config says where a server lives. One Dir serves one process at a time.
type Config struct {
	Dir      string
	Port     int // on 127.0.0.1
	Password string
	// Throwaway gives up durability and SCRAM for speed.
	Throwaway bool
	// Notices hears of slow steps, such as a download.
	Notices io.Writer
}

// Server is a running Postgres.
type Server struct {
	// Bin is the folder of its programs.
	Bin string

	config  Config
	process *os.Process
	exited  chan struct{}
}

// Start creates the cluster if there is none, and returns once it takes connections.
func Start(ctx context.Context, config Config) (*Server, error) {
	home, err := openHome(ctx, config.Dir)
	if err != nil {
		return nil, err
	}
	defer home.dir.Close()

	major, err := os.ReadFile(filepath.Join(config.Dir, dataDir, "PG_VERSION"))
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return nil, err
	}
	bin, err := findBinaries(home, strings.TrimSpace(string(major)), config.Notices)
	if err != nil {
		return nil, err
	}
	if isNew {
		if err := home.createCluster(bin, config); err != nil {
			return nil, err
		}
	}

	s := &Server{Bin: bin, config: config, exited: make(chan struct{})}
	if err := s.launch(home.command(filepath.Join(bin, "postgres"), "-D", home.childPath(dataDir),
		"-h", "127.0.0.1", "-p", strconv.Itoa(config.Port), "-k", "",
		"-c", "max_connections=300", "-c", "fsync="+strconv.FormatBool(!config.Throwaway))); err != nil {
		return nil, err
	}
	if err := s.awaitConnections(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// URL is the connection string of one of the server's databases.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s@127.0.0.1:%d/%s?sslmode=disable",
		url.UserPassword(superuser, s.config.Password), s.config.Port, database)
}

// Exited is closed when the server has ended, for whatever reason.
func (s *Server) Exited() <-chan struct{} { return s.exited }

// LogPath names the server's log file.
func (s *Server) LogPath() string { return filepath.Join(s.config.Dir, "postgres.log") }

// Stop shuts the server down cleanly and waits for it.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Crash ends the server without a checkpoint, so that the next start has to recover.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

func (s *Server) end(signal syscall.Signal) {
	_ = s.process.Signal(signal) // fails only if it has ended already
	<-s.exited
}

func (s *Server) launch(cmd *exec.Cmd) error {
	log, err := os.Create(s.LogPath())
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log

	started := make(chan error)
	go func() {
		// The parent-death signal follows the thread that forked, so keep that thread.
		runtime.LockOSThread()
		defer close(s.exited)
		started <- cmd.Start()
		_ = cmd.Wait() // the log says why
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("start Postgres: %w", err)
	}
	s.process = cmd.Process
	return nil
}

func (s *Server) awaitConnections(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, s.URL("postgres"))
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return fmt.Errorf("wait for Postgres: %w", err)
		case <-s.exited:
			log, _ := os.ReadFile(s.LogPath())
			return fmt.Errorf("the Postgres server stopped as it started:\n%s", log)
		}
	}
}
