package vault

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/keys/seal"
)

const snapshotLabel = "snapshot"

// KeyAndSnapshot returns a person's key and their sealed snapshot. Either may be nil.
func (v *Vault) KeyAndSnapshot(ctx context.Context, user id.User) (key *seal.Box, snapshot []byte, err error) {
	row, err := v.loads.Ask(ctx, user)
	if err != nil {
		return nil, nil, fmt.Errorf("read the vault: %w", err)
	}
	key, err = v.unwrap(user, row.WrappedKey, row.Under)
	snapshot, _ = v.keys.Snapshots().Open(row.Snapshot, snapshotLabel) // nil on error
	return key, snapshot, err
}

type loadRow struct {
	WrappedKey []byte
	Under      int
	Snapshot   []byte
}

func (v *Vault) load(ctx context.Context, users []id.User) ([]loadRow, error) {
	// The sub-select keeps the planner from guessing at the array's length, and so from planning each call anew.
	return pgx.CollectRows(v.reads.Query(ctx, `
		select wrapped_key, coalesce(key, 0), (select sealed from snapshots where user_id = asked.id)
		from unnest((select $1::uuid[])) with ordinality as asked (id, n)
		left join lateral (select wrapped_key, key from vault where user_id = asked.id limit 1) listed on true
		order by n`, users), pgx.RowToStructByPos[loadRow])
}

// SaveSnapshot replaces a person's snapshot. It is deleted with their key.
func (v *Vault) SaveSnapshot(ctx context.Context, user id.User, sealed []byte) error {
	// Losing it in a crash is harmless, so it does not wait for the disk.
	_, err := v.writes.Exec(ctx, `insert into snapshots select $1, $2 from set_config('synchronous_commit', 'off', true)
		on conflict (user_id) do update set sealed = excluded.sealed`, user, v.keys.Snapshots().Seal(sealed, snapshotLabel))
	return err
}
