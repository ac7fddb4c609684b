package keyring

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

type purpose string

type storedKey struct {
	id       string
	purpose  purpose
	material []byte
}

func label(p purpose, keyID string) string { return string(p) + "/" + keyID }

func materialFor(p purpose, stored []storedKey) []byte {
	for _, key := range stored {
		if key.purpose == p {
			return key.material
		}
	}
	return nil
}

// change runs with the keyring locked, and only if the master key opens all of it.
func (k *Keyring) change(ctx context.Context, do func(pgx.Tx, []storedKey) error) error {
	return k.db.InTransaction(ctx, func(tx pgx.Tx) error {
		const lock = `set local idle_in_transaction_session_timeout = '5s'; lock table keyring in exclusive mode`
		if _, err := tx.Exec(ctx, lock); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `select id, purpose, wrapped from keyring`)
		stored, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (key storedKey, err error) {
			var wrapped []byte
			if err := row.Scan(&key.id, &key.purpose, &wrapped); err != nil {
				return key, err
			}
			if key.material, err = k.master.Open(wrapped, label(key.purpose, key.id)); err != nil {
				return key, ErrWrongMasterKey
			}
			return key, nil
		})
		if err != nil {
			return err
		}
		return do(tx, stored)
	})
}

func (k *Keyring) insert(ctx context.Context, tx pgx.Tx, p purpose, material []byte, usedFrom time.Time) error {
	keyID := strings.ToLower(rand.Text()[:16])
	if _, err := tx.Exec(ctx, `insert into keyring (id, purpose, wrapped, created_at, used_from) values ($1, $2, $3, $4, $5)`,
		keyID, p, k.master.Seal(material, label(p, keyID)), k.now(), usedFrom); err != nil {
		return fmt.Errorf("store the %s key: %w", p, err)
	}
	return nil
}
