package vault

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/keys/seal"
)

const snapshotLabel = "snapshot"

// KeyAndSnapshot returns, in one round trip, a person's key and their sealed snapshot. Either may be nil.
func (v *Vault) KeyAndSnapshot(ctx context.Context, user id.User) (key *seal.Box, snapshot []byte, err error) {
	var (
		wrapped []byte
		under   int
	)
	err = v.reads.QueryRow(ctx, `select wrapped_key, key, (select sealed from snapshots where user_id = $1) from vault where user_id = $1`,
		user).Scan(&wrapped, &under, &snapshot)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, nil, fmt.Errorf("read the vault: %w", err)
	}
	key, err = v.unwrap(user, wrapped, under)
	snapshot, _ = v.keys.Snapshots().Open(snapshot, snapshotLabel) // nil on error
	return key, snapshot, err
}

// SaveSnapshot replaces a person's snapshot. It is deleted with their key.
func (v *Vault) SaveSnapshot(ctx context.Context, user id.User, sealed []byte) error {
	// Losing it in a crash is harmless, so it does not wait for the disk.
	_, err := v.writes.Exec(ctx, `insert into snapshots select $1, $2 from set_config('synchronous_commit', 'off', true)
		on conflict (user_id) do update set sealed = excluded.sealed`, user, v.keys.Snapshots().Seal(sealed, snapshotLabel))
	return err
}
