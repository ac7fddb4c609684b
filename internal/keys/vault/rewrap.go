package vault

import (
	"context"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/keys/keyring"
)

const rewrapBatch = 500

// Listing is a person's row: the number that leads to them, and their key.
type Listing struct {
	user           id.User
	index, wrapped []byte
	under          int
}

func (v *Vault) listings(ctx context.Context, clauses string, args ...any) ([]Listing, error) {
	rows := v.reads.Query(ctx, `select user_id, phone_index, wrapped_key, key from vault `+clauses, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (l Listing, err error) {
		err = row.Scan(&l.user, &l.index, &l.wrapped, &l.under)
		return l, err
	})
}

// lift puts a row under a later generation. A damaged key stays as it is.
func (v *Vault) lift(l Listing, to *keyring.Generation) Listing {
	if material := v.material(l.user, l.wrapped, l.under); material != nil {
		l.wrapped = to.Vault.Seal(material, l.user.String())
	}
	l.index, l.under = v.keys.Rehash(l.index, l.under, to.Number, phoneIndexKey), to.Number
	return l
}

// Rewrap puts every row under the newest generation. The people's own keys stay, since their events are sealed with them.
func (v *Vault) Rewrap(ctx context.Context, report func(share float64)) error {
	generations := v.keys.ForRows()
	newest, oldest := generations[0], generations[len(generations)-1]
	var total, done float64
	if err := v.reads.QueryRow(ctx, `select count(*) from vault where key < $1`, newest.Number).Scan(&total); err != nil {
		return err
	}
	for after := (id.User{}); ; {
		batch, err := v.listings(ctx, `where user_id > $1 and key >= $2 and key < $3 order by user_id limit $4`,
			after.String(), oldest.Number, newest.Number, rewrapBatch)
		if err != nil || len(batch) == 0 {
			return err
		}
		var old, indexes, wrapped [][]byte
		for _, l := range batch {
			lifted := v.lift(l, newest)
			after, old, indexes, wrapped = l.user, append(old, l.index), append(indexes, lifted.index), append(wrapped, lifted.wrapped)
		}
		if _, err := v.writes.Exec(ctx, `update vault set phone_index = new, wrapped_key = wrapped, key = $4
			from unnest($1::bytea[], $2::bytea[], $3::bytea[]) as lifted (old, new, wrapped) where phone_index = old`,
			old, indexes, wrapped, newest.Number); err != nil {
			return err
		}
		done += float64(len(batch))
		report(min(1, done/total))
	}
}
