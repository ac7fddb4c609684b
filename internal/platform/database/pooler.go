package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrTransactionPooling means that a pooler hands one server session to several clients.
var ErrTransactionPooling = errors.New("IDENTITY_DATABASE_URL leads to a pooler in transaction or statement mode, such as PgBouncer " +
	"with pool_mode=transaction: the service needs prepared statements and session locks, so connect directly or use pool_mode=session")

// probeRounds makes it unlikely that a busy pooler returns the same session each time by chance.
const probeRounds = 5

// checkServer refuses a pooler that does not keep a client on one session.
func checkServer(ctx context.Context, config *pgconn.Config) error {
	first, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("reach Postgres: %w", err)
	}
	defer first.Close(ctx)
	own, err := sessionOf(ctx, first)
	if err != nil || own == fmt.Sprint(first.PID()) { // a pooler makes up the id that it announces
		return err
	}

	second, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("reach Postgres: %w", err)
	}
	defer second.Close(ctx)
	for range probeRounds {
		other, otherErr := sessionOf(ctx, second)
		again, againErr := sessionOf(ctx, first)
		if err := errors.Join(otherErr, againErr); err != nil {
			return err
		}
		if other == own || again != own {
			return ErrTransactionPooling
		}
	}
	return nil
}

func sessionOf(ctx context.Context, conn *pgconn.PgConn) (pid string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	results, err := conn.Exec(ctx, `select pg_backend_pid()`).ReadAll()
	if err != nil {
		return "", fmt.Errorf("reach Postgres: %w", err)
	}
	return string(results[0].Rows[0][0]), nil
}
