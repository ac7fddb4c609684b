package journal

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
	snapshotRowLabel = "snapshot"
	savePause        = 50 * time.Millisecond
)

// saved is what a load starts from. Any field may be nil.
type saved struct {
	Key            *seal.Box
	Snapshot, Base []byte
}

// saved returns a person's key, and the states that were saved of them.
func (j *Journal) saved(ctx context.Context, user id.User) (saved, error) {
	row, err := j.loads.Ask(ctx, user)
	if err != nil {
		return saved{}, fmt.Errorf("read the vault: %w", err)
	}
	return j.open(user, row)
}

func (j *Journal) open(user id.User, row savedRow) (s saved, err error) {
	s.Key, err = j.Vault.Unwrap(user, row.WrappedKey, row.Under)
	s.Snapshot, _ = j.Keys.Snapshots().Open(row.Snapshot, snapshotRowLabel) // nil on error
	if row.Base != nil {
		err = cmp.Or(err, j.Keys.Learn(row.BaseUnder))
		s.Base = j.openBase(user, row.Base, row.BaseUnder)
	}
	return s, err
}

type savedRow struct {
	WrappedKey       []byte
	Under, BaseUnder int
	Snapshot, Base   []byte
}

func (j *Journal) readSaved(ctx context.Context, users []id.User) ([]savedRow, error) {
	// The sub-select keeps the planner from guessing at the array's length, and so from planning each call anew.
	return pgx.CollectRows(j.DB.Query(ctx, `
		select wrapped_key, coalesce(listed.key, 0), coalesce(base.key, 0),
			(select sealed from snapshots where user_id = asked.id), base.sealed
		from unnest((select $1::uuid[])) with ordinality as asked (id, n)
		left join lateral (select wrapped_key, key from vault where user_id = asked.id limit 1) listed on true
		left join lateral (select sealed, key from bases where user_id = asked.id limit 1) base on true
		order by n`, users), pgx.RowToStructByPos[savedRow])
}

// writeSnapshots replaces some people's snapshots. Each is deleted with its person's key.
func (j *Journal) writeSnapshots(ctx context.Context, all []loaded) ([]struct{}, error) {
	users, lengths, sealed := make([]id.User, len(all)), make([]uint64, len(all)), make([][]byte, len(all))
	var scratch []byte
	for i, l := range all {
		users[i], lengths[i], sealed[i] = l.user.Profile().ID, l.tip.Length, j.sealSnapshot(l, &scratch)
	}
	// Losing them in a crash is harmless, so it does not wait for the disk. The order keeps two replicas from a deadlock.
	_, err := j.DB.Exec(ctx, `insert into snapshots select distinct on (id) id, sealed, length
		from set_config('synchronous_commit', 'off', true),
			unnest((select $1::uuid[]), (select $2::bytea[]), (select $3::bigint[])) with ordinality as saved (id, sealed, length, n),
			lateral (select from vault where user_id = id limit 1) listed
		order by id, n desc on conflict (user_id) do update set sealed = excluded.sealed, length = excluded.length`, users, sealed, lengths)
	return make([]struct{}, len(all)), err
}
