package vault

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
)

const (
	snapshotLabel = "snapshot"
	savePause     = 50 * time.Millisecond
)

// Saved is what a load starts from. Any field may be nil.
type Saved struct {
	Key            *seal.Box
	Snapshot, Base []byte
}

// Saved returns a person's key, and the states that were saved of them.
func (v *Vault) Saved(ctx context.Context, user id.User) (saved Saved, _ error) {
	row, err := v.loads.Ask(ctx, user)
	if err != nil {
		return saved, fmt.Errorf("read the vault: %w", err)
	}
	saved.Key, err = v.unwrap(user, row.WrappedKey, row.Under)
	saved.Snapshot, _ = v.keys.Snapshots().Open(row.Snapshot, snapshotLabel) // nil on error
	if row.Base != nil {
		err = cmp.Or(err, v.keys.Learn(row.BaseUnder))
		saved.Base = v.openBase(user, row.Base, row.BaseUnder)
	}
	return saved, err
}

type loadRow struct {
	WrappedKey       []byte
	Under, BaseUnder int
	Snapshot, Base   []byte
}

func (v *Vault) load(ctx context.Context, users []id.User) ([]loadRow, error) {
	// The sub-select keeps the planner from guessing at the array's length, and so from planning each call anew.
	return pgx.CollectRows(v.reads.Query(ctx, `
		select wrapped_key, coalesce(listed.key, 0), coalesce(base.key, 0),
			(select sealed from snapshots where user_id = asked.id), base.sealed
		from unnest((select $1::uuid[])) with ordinality as asked (id, n)
		left join lateral (select wrapped_key, key from vault where user_id = asked.id limit 1) listed on true
		left join lateral (select sealed, key from bases where user_id = asked.id limit 1) base on true
		order by n`, users), pgx.RowToStructByPos[loadRow])
}

// SaveSnapshot replaces a person's snapshot. It is deleted with their key.
func (v *Vault) SaveSnapshot(ctx context.Context, user id.User, sealed []byte) error {
	_, err := v.saves.Ask(ctx, snapshot{user, v.keys.Snapshots().Seal(sealed, snapshotLabel)})
	return err
}

type snapshot struct {
	user   id.User
	sealed []byte
}

func (v *Vault) save(ctx context.Context, all []snapshot) ([]struct{}, error) {
	users, sealed := make([]id.User, len(all)), make([][]byte, len(all))
	for i, s := range all {
		users[i], sealed[i] = s.user, s.sealed
	}
	// Losing them in a crash is harmless, so it does not wait for the disk. The order keeps two replicas from a deadlock.
	_, err := v.writes.Exec(ctx, `insert into snapshots select distinct on (id) id, sealed
		from set_config('synchronous_commit', 'off', true),
			unnest((select $1::uuid[]), (select $2::bytea[])) with ordinality as saved (id, sealed, n),
			lateral (select from vault where user_id = id limit 1) listed
		order by id, n desc on conflict (user_id) do update set sealed = excluded.sealed`, users, sealed)
	return make([]struct{}, len(all)), err
}
