package keyring

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/keys/seal"
)

// ErrWrongMasterKey means that the keyring was wrapped by another master key.
var ErrWrongMasterKey = errors.New("IDENTITY_MASTER_KEY is not the key that this database's keyring is wrapped with")

// NewMasterKey returns a random master key in the form that ParseMasterKey reads.
func NewMasterKey() secret.Text { return secret.Text(base64.StdEncoding.EncodeToString(seal.NewKey())) }

// ParseMasterKey reads 32 bytes in base64.
func ParseMasterKey(text secret.Text) (*seal.Box, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text.Reveal()))
	if err != nil || len(key) != seal.KeySize {
		return nil, errors.New("want 32 random bytes in base64, as from `openssl rand -base64 32`")
	}
	return seal.NewBox(key)
}

// Rewrap puts every key under a new master key. The keys themselves, and so all data and tokens, stay.
func (k *Keyring) Rewrap(ctx context.Context, newMaster *seal.Box) error {
	if _, err := newMaster.Open(k.master.Seal(nil, "probe"), "probe"); err == nil {
		return errors.New("the new master key is the current one")
	}
	return k.change(ctx, func(tx pgx.Tx, stored []storedKey) error {
		for _, key := range stored {
			if _, err := tx.Exec(ctx, `update keyring set wrapped = $2 where id = $1`,
				key.id, newMaster.Seal(key.material, label(key.purpose, key.id))); err != nil {
				return err
			}
		}
		generations, err := k.storedGenerations(ctx, tx)
		for number, generation := range generations {
			err = cmp.Or(err, putGeneration(ctx, tx, newMaster, number, generation))
		}
		return err
	})
}
