package database_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestAFullDiskShows(t *testing.T) {
	db := pgtest.Connect(t, pgtest.EmptyDatabase(t)+"&pool_max_conns=1")
	NoError(t, db.CheckRoom(t.Context()))
	var next string
	NoError(t, db.QueryRow(t.Context(),
		`select '/proc/' || pg_backend_pid() || '/cwd/base/pgsql_tmp/pgsql_tmp' || pg_backend_pid() || '.1'`).Scan(&next))
	if _, err := os.Stat("/dev/full"); errors.Join(err, os.Symlink("/dev/full", next)) != nil {
		t.Skip("this needs Linux's /dev/full and /proc, to write ", next)
	}
	Equal(t, "the error", fmt.Sprint(db.CheckRoom(t.Context())), "the disk of the Postgres server is full")
	NoError(t, db.CheckRoom(t.Context()))
}
