// Package pgtest gives each test a database of its own on a real Postgres.
package pgtest

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/dev/localpg"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/migrations"
	"pin.internal/identity/test/machine"
)

var server *localpg.Server

// Main runs a package's tests beside a Postgres. Call it from TestMain.
func Main(m *testing.M) {
	// These tests wait more than they work, though less so in the long runs. A flag on the command line still overrides this.
	perCore := machine.Rounds(3, 2)
	_ = flag.Set("test.parallel", strconv.Itoa(perCore*runtime.GOMAXPROCS(0)))
	debug.SetGCPercent(400) // saves a fifth of their time
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, "THESE TESTS NEED POSTGRES, AND IT DID NOT START:", err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	dir, err := os.MkdirTemp("", "identity-pgtest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	port, err := machine.FreePort()
	if err != nil {
		return err
	}
	server, err = localpg.Start(context.Background(), localpg.Config{
		Dir: dir, Port: port, Password: rand.Text(), Throwaway: true, Notices: os.Stderr,
	})
	if err != nil {
		return err
	}
	defer server.Stop()
	m.Run()
	return nil
}

// EmptyDatabase creates a database with no tables and returns its URL.
func EmptyDatabase(t testing.TB) string { return copyOf(t, "template0") }

// MigratedDatabase is EmptyDatabase with the service's schema.
func MigratedDatabase(t testing.TB) string {
	const template = "migrated"
	migrateOnce.Do(func() {
		administer(t, "create database "+template)
		db := Connect(t, server.URL(template))
		defer db.Close()
		if err := migrations.Apply(t.Context(), db); err != nil {
			t.Fatal(err)
		}
	})
	return copyOf(t, template)
}

var migrateOnce sync.Once

func copyOf(t testing.TB, template string) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	administer(t, "create database "+name+" template "+template)
	t.Cleanup(func() { administer(t, "drop database "+name+" with (force)") })
	return server.URL(name)
}

// Connect opens a pool that closes with the test.
func Connect(t testing.TB, url string) *database.DB {
	t.Helper()
	pool, err := database.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

// Migrated returns a pool on a new database with the service's schema.
func Migrated(t testing.TB) *database.DB { return Connect(t, MigratedDatabase(t)) }

// Dump returns pg_dump's SQL for a database.
func Dump(t testing.TB, url string, flags ...string) string {
	t.Helper()
	dump, err := exec.CommandContext(t.Context(), Tool(t, "pg_dump"), append(flags, "--no-owner", url)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(dump)
}

// Tool finds one of Postgres's client programs, which only an installed Postgres has.
func Tool(t testing.TB, name string) string {
	return machine.Program(t, filepath.Join(server.Bin, name))
}

func administer(t testing.TB, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server.URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}

// Hold runs a statement in a transaction on a connection of its own, and keeps its locks until release or the test's end.
func Hold(t testing.TB, db *database.DB, statement string) (release func()) {
	t.Helper()
	conn, err := pgx.ConnectConfig(t.Context(), db.Pool.Config().ConnConfig)
	if err != nil {
		t.Fatal(err)
	}
	release = func() { _ = conn.Close(context.Background()) }
	t.Cleanup(release)
	if _, err := conn.Exec(t.Context(), "begin; "+statement); err != nil {
		t.Fatal(err)
	}
	return release
}
