// Package vault keeps one key per person, and finds people by phone. All that
// is personal elsewhere is sealed with that key, so deleting it forgets them.
package vault

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
)

// Vault is the table of keys.
type Vault struct {
	// A lock that stops only writes must leave the reads their connections.
	reads, writes *database.DB
	keys          *keyring.Keyring
	holders       database.Gatherer[[][]byte, id.User]
}

// New returns the vault in a migrated database.
func New(db *database.DB, keys *keyring.Keyring) *Vault {
	v := &Vault{reads: db.Share(3), writes: db.Share(1), keys: keys}
	v.holders.Query = v.readHolders
	return v
}

// Forget deletes a person's key and frees their numbers. In this order, a claim that races with it leaves no row.
func (v *Vault) Forget(ctx context.Context, user id.User) error {
	for _, table := range []string{"vault", "numbers"} {
		if _, err := v.writes.Exec(ctx, `delete from `+table+` where user_id = $1`, user); err != nil {
			return fmt.Errorf("delete the key of %s: %w", user, err)
		}
	}
	return nil
}

// Key returns a person's key, or nil if there is none.
func (v *Vault) Key(ctx context.Context, user id.User) (*seal.Box, error) {
	keys, err := v.Keys(ctx, []id.User{user})
	return keys[user], err
}

// Keys returns the keys of those of the users who have one.
func (v *Vault) Keys(ctx context.Context, users []id.User) (map[id.User]*seal.Box, error) {
	var (
		keys    = map[id.User]*seal.Box{}
		user    id.User
		wrapped []byte
		under   int
	)
	if len(users) == 0 {
		return keys, nil
	}
	rows := v.reads.Query(ctx, `select user_id, wrapped_key, key from vault where user_id = any($1)`, users)
	if _, err := pgx.ForEachRow(rows, []any{&user, &wrapped, &under}, func() (err error) {
		keys[user], err = v.Unwrap(user, wrapped, under)
		return err
	}); err != nil {
		return nil, fmt.Errorf("read the vault: %w", err)
	}
	return keys, nil
}

// ServiceKey seals the personal data that belongs to no user, such as an admin's address.
func (v *Vault) ServiceKey() *seal.Box { return v.keys.Service() }

// Unwrap opens a row of the vault. It takes a damaged key for a missing one, so that it stops that user alone.
func (v *Vault) Unwrap(user id.User, wrapped []byte, under int) (*seal.Box, error) {
	err := v.keys.Learn(under)
	if key, damaged := seal.NewBox(v.material(user, wrapped, under)); damaged == nil {
		return key, nil
	}
	return nil, err
}

func (v *Vault) material(user id.User, wrapped []byte, under int) (material []byte) {
	if g := v.keys.ForRows().Numbered(under); g != nil {
		material, _ = g.Vault.Open(wrapped, user.String()) // nil on error
	}
	return material
}

// FindByIDPrefix returns the person whose id begins so, or the zero id if it cannot tell.
func (v *Vault) FindByIDPrefix(ctx context.Context, prefix [4]byte) (person id.User) {
	_ = v.reads.QueryRow(ctx, `select (select user_id from vault where user_id between $1 and $2)`,
		fmt.Sprintf("%x%024d", prefix, 0), fmt.Sprintf("%x%s", prefix, strings.Repeat("f", 24))).Scan(&person)
	return person
}

// People returns the next few who have a key, in the order of their ids.
func (v *Vault) People(ctx context.Context, after id.User) ([]id.User, error) {
	return pgx.CollectRows(v.reads.Query(ctx, `select user_id from vault where user_id > $1::text::uuid order by user_id limit 1000`,
		after.String()), pgx.RowTo[id.User])
}
