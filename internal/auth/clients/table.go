package clients

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/sealedrows"
	"pin.internal/identity/internal/platform/database"
)

// stored is what a client's row holds.
type stored struct {
	Powers
	Registration  events.Registration `json:"registration,omitzero"`
	CreatedAt     time.Time           `json:"createdAt"`
	Secret        hashed              `json:"secret"`
	Previous      hashed              `json:"previous,omitzero"`
	PreviousUntil time.Time           `json:"previousUntil,omitzero"`
	PastSecrets
	// PastKeys are the thumbprints of the keys that were taken away, the latest first.
	PastKeys []string `json:"pastKeys,omitempty"`
}

type row = sealedrows.Row[stored]

type hashed struct {
	ID  string `json:"id"`
	MAC []byte `json:"mac"`
}

func (r Register) table() sealedrows.Table[stored] {
	return sealedrows.Table[stored]{DB: r.DB, Keys: r.Keys, Name: "clients", Label: "client/"}
}

func (r Register) clientOf(of row) Client {
	c := of.Value
	client := Client{ID: of.ID, Powers: c.Powers, Registration: c.Registration, CreatedAt: c.CreatedAt, SecretID: c.Secret.ID}
	client.Scopes = append([]Scope{}, c.Scopes...)
	if r.Now().Before(c.PreviousUntil) {
		client.OverlapUntil = &c.PreviousUntil
	}
	return client
}

func (r Register) underNewest(c row) row {
	newest := r.table().Newest()
	for _, h := range []*hashed{&c.Value.Secret, &c.Value.Previous} {
		h.MAC = r.Keys.Rehash(h.MAC, c.Under, newest, secretsKey)
	}
	for i, mac := range c.Value.Older {
		c.Value.Older[i] = r.Keys.Rehash(mac, c.Under, newest, secretsKey)
	}
	c.Under = newest
	return c
}

func (r Register) load(ctx context.Context, name string) (row, error) {
	switch found, err := r.table().Load(ctx, `id = $1`, name); {
	case err != nil || len(found) == 0:
		return row{}, cmp.Or(err, ErrNotFound)
	case found[0].Damaged:
		return row{}, ErrDamaged
	default:
		return found[0], nil
	}
}

// SealOld finishes the migration from format 2, whose rows were in the clear.
func (r Register) SealOld(ctx context.Context) error {
	var done bool
	if err := r.DB.QueryRow(ctx, `select to_regclass('unsealed_clients') is null`).Scan(&done); err != nil || done {
		return err
	}
	err := r.DB.InTransaction(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `lock table unsealed_clients`); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `select id, key, scopes, created_at, secret_id, secret_mac,
			coalesce(previous_id, ''), previous_mac, coalesce(previous_until, 'epoch') from unsealed_clients`)
		old, err := pgx.CollectRows(rows, func(from pgx.CollectableRow) (c row, err error) {
			v := &c.Value
			err = from.Scan(&c.ID, &c.Under, &v.Scopes, &v.CreatedAt, &v.Secret.ID, &v.Secret.MAC, &v.Previous.ID, &v.Previous.MAC,
				&v.PreviousUntil)
			return c, err
		})
		for _, c := range old {
			if err == nil && r.Keys.ForRows().Numbered(c.Under) != nil {
				_, err = tx.Exec(ctx, `insert into clients values ($1, $2, $3) on conflict do nothing`, c.ID, c.Under, r.table().Seal(c))
			}
		}
		if err == nil {
			_, err = tx.Exec(ctx, `drop table unsealed_clients`)
		}
		return err
	})
	if database.HasCode(err, database.UndefinedTable) { // another process was first
		return nil
	}
	return err
}
