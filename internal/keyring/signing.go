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

// Signer returns the key to sign with now. It is the zero key on a replica that can open none.
func (k *Keyring) Signer() (signer SigningKey) {
	now := k.now()
	for _, signer = range k.Published() {
		if !now.Before(signer.SignsFrom) {
			break
		}
	}
	return signer // or else the oldest, made by a replica whose clock is ahead
}

// Reload reads the signing keys again. While the database is away, the known
// ones stay. A key that is gone is dropped even if its successor cannot be opened.
func (k *Keyring) Reload(ctx context.Context) error {
	k.reloading.Lock()
	defer k.reloading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	var (
		keys     []SigningKey
		unopened error
	)
	rows, _ := k.db.Query(ctx, `select id, wrapped, created_at, used_from, retires_at from keyring
		where purpose = $1 order by used_from desc`, signing)
	defer rows.Close()
	for rows.Next() {
		var (
			key     SigningKey
			wrapped []byte
		)
		err := rows.Scan(&key.ID, &wrapped, &key.CreatedAt, &key.SignsFrom, &key.RetiresAt)
		if err != nil {
			return err
		}
		if key.Private, err = k.unwrapSigningKey(key.ID, wrapped); err != nil {
			unopened = err
			continue
		}
		keys = append(keys, key)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	k.signing.Store(&keys)
	return unopened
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
