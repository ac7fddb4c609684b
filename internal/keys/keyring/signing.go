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
