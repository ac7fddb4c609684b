package vault

import (
	"context"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/platform/id"
)

const rewrapBatch = 500

// wrappedRow is a person's key or the keyed hash of a number, and the generation that it is under.
type wrappedRow struct {
	User  id.User
	Value []byte
	Under int
}

// Rewrap puts every key and number under the newest generation. The people's own keys stay, since their events are sealed with them.
func (v *Vault) Rewrap(ctx context.Context, report func(share float64)) error {
	newest := v.keys.ForRows()[0]
	if err := v.rewrap(ctx, "vault", "wrapped_key", func(share float64) { report(share / 2) }, func(r wrappedRow) []byte {
		if material := v.material(r.User, r.Value, r.Under); material != nil {
			return newest.Vault.Seal(material, r.User.String())
		}
		return r.Value // a damaged key stays as it is
	}); err != nil {
		return err
	}
	return v.rewrap(ctx, "numbers", "phone_index", func(share float64) { report((1 + share) / 2) }, func(r wrappedRow) []byte {
		return v.keys.Rehash(r.Value, r.Under, newest.Number, phoneIndexKey)
	})
}

func (v *Vault) rewrap(ctx context.Context, table, column string, report func(share float64), lifted func(wrappedRow) []byte) error {
	generations := v.keys.ForRows()
	newest, oldest := generations[0].Number, generations[len(generations)-1].Number
	var total, done float64
	if err := v.reads.QueryRow(ctx, `select count(*) from `+table+` where key < $1`, newest).Scan(&total); err != nil {
		return err
	}
	for from := (id.User{}); ; { // a person's numbers may span two batches
		batch, err := pgx.CollectRows(v.reads.Query(ctx, `select user_id, `+column+`, key from `+table+`
			where user_id >= $1 and key >= $2 and key < $3 order by user_id limit $4`, from.String(), oldest, newest, rewrapBatch),
			pgx.RowToStructByPos[wrappedRow])
		if err != nil || len(batch) == 0 {
			return err
		}
		var (
			users      []id.User
			olds, news [][]byte
		)
		for _, r := range batch {
			from, users, olds, news = r.User, append(users, r.User), append(olds, r.Value), append(news, lifted(r))
		}
		if _, err := v.writes.Exec(ctx, `update `+table+` set `+column+` = new, key = $4
			from unnest($1::uuid[], $2::bytea[], $3::bytea[]) as lifted (id, old, new) where user_id = id and `+column+` = old`,
			users, olds, news, newest); err != nil {
			return err
		}
		done += float64(len(batch))
		report(min(1, done/total))
	}
}
