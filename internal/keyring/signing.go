package keyring

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const signing purpose = "signing"

// SigningKey signs access tokens. It is published from its creation, signs
// from SignsFrom until a later key does, and is withdrawn at RetiresAt.
type SigningKey struct {
	ID        string
	Private   *ecdsa.PrivateKey
	CreatedAt time.Time
	SignsFrom time.Time
	RetiresAt *time.Time
}

// Published returns the keys that tokens may be signed with, the newest first.
func (k *Keyring) Published() []SigningKey {
	now := k.now()
	return slices.DeleteFunc(slices.Clone(*k.signing.Load()), func(key SigningKey) bool {
		return key.RetiresAt != nil && !now.Before(*key.RetiresAt)
	})
}

// Signer returns the key to sign with now.
func (k *Keyring) Signer() SigningKey {
	keys, now := *k.signing.Load(), k.now()
	for _, key := range keys {
		if !now.Before(key.SignsFrom) {
			return key
		}
	}
	return keys[len(keys)-1] // made by a replica whose clock is ahead
}

// Reload reads the signing keys again. If it fails, the known ones stay.
func (k *Keyring) Reload(ctx context.Context) error {
	k.reloading.Lock()
	defer k.reloading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	rows, _ := k.db.Query(ctx, `select id, wrapped, created_at, used_from, retires_at from keyring
		where purpose = $1 order by used_from desc`, signing)
	keys, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (key SigningKey, err error) {
		var wrapped []byte
		if err := row.Scan(&key.ID, &wrapped, &key.CreatedAt, &key.SignsFrom, &key.RetiresAt); err != nil {
			return key, err
		}
		key.Private, err = k.unwrapSigningKey(key.ID, wrapped)
		return key, err
	})
	if err != nil {
		return err
	}
	if len(keys) == 0 {
		return pgx.ErrNoRows
	}
	k.signing.Store(&keys)
	return nil
}

// unwrapSigningKey reuses a known key, so a running replica outlives a change of master key.
func (k *Keyring) unwrapSigningKey(keyID string, wrapped []byte) (*ecdsa.PrivateKey, error) {
	if known := k.signing.Load(); known != nil {
		for _, key := range *known {
			if key.ID == keyID {
				return key.Private, nil
			}
		}
	}
	material, err := k.master.Open(wrapped, label(signing, keyID))
	if err != nil {
		return nil, ErrWrongMasterKey
	}
	return ecdsa.ParseRawPrivateKey(elliptic.P256(), material)
}

func (k *Keyring) insertSigningKey(ctx context.Context, tx pgx.Tx, signsFrom time.Time) error {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	material, err := private.Bytes()
	if err != nil {
		return err
	}
	return k.insert(ctx, tx, signing, material, signsFrom)
}
