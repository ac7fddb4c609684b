package database

import (
	"errors"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	tooManyConnections = "53300"
	diskFull           = "53100"
	readOnly           = "25006"
)

var (
	errReadOnly     = errors.New("the Postgres server is read-only")
	errUnreplicated = errors.New("a commit was cancelled before a synchronous standby confirmed it")
)

// IsOutage reports whether err says that the server is away, overwhelmed or no longer the primary.
func IsOutage(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, resources, operator = "08", "53", "57"
		if class := refusal.Code[:2]; class == connection || class == resources || class == operator {
			return true
		}
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || isReadOnly(err) ||
		errors.Is(err, errUnreplicated) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// UndefinedTable is the code for a table that does not exist.
const UndefinedTable = "42P01"

// HasCode reports whether the server refused with this SQLSTATE.
func HasCode(err error, code string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == code
}

func isReadOnly(err error) bool { return HasCode(err, readOnly) || errors.Is(err, errReadOnly) }

const unreplicatedKey = "unreplicated"

// Postgres reports such a commit as a success, and only warns that it stopped waiting for the standby.
func noteUnreplicatedCommit(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" && notice.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[unreplicatedKey] = true
	}
}

func takeUnreplicatedCommit(conn *pgconn.PgConn) bool {
	_, noted := conn.CustomData()[unreplicatedKey]
	delete(conn.CustomData(), unreplicatedKey)
	return noted
}
