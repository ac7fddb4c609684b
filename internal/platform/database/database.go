// Package database connects to Postgres, shares out its connections, and tells an outage from other errors.
package database

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultPoolSize = 16
	connectTimeout  = 3 * time.Second
)

// ParseURL reads a connection string. Its error never quotes the string, which holds a password.
func ParseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("not a Postgres connection string, such as postgres://user:password@host:5432/identity")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if config.ConnConfig.ValidateConnect == nil { // of several hosts, this picks the primary
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.ConnConfig.OnNotice = noteUnreplicatedCommit
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		// An append must see the commit that it waited for, whatever the server's default is.
		// JIT compiles a query anew for every run, which takes longer than a wide search itself.
		_, err := conn.Exec(ctx, `set default_transaction_isolation = 'read committed'; set jit = off`)
		return err
	}
	return config, nil
}

// Connect opens a pool, and checks that the server answers and is fit to use.
func Connect(ctx context.Context, url string) (*DB, error) {
	config, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	if err := checkServer(ctx, &config.ConnConfig.Config); err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &DB{Pool: pool, capacity: newCapacity(int64(config.MaxConns))}, nil
}
