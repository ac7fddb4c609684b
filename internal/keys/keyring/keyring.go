// Package keyring keeps the service's working keys in Postgres, wrapped by the master key.
package keyring

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"

	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/keys/seal"
)

// Keyring holds the unwrapped keys. All but the signing keys last for ever.
type Keyring struct {
	RefreshTokens seal.MAC
	Codes         seal.MAC
	PhoneIndex    seal.MAC
	Chain         seal.MAC
	Fingerprints  seal.MAC
	ClientSecrets seal.MAC
	Vault         *seal.Box
	// Service seals the personal data that is no user's. It is derived from the vault's key.
	Service *seal.Box
	// Tickets seals what a caller holds for a few minutes. It is derived from Codes.
	Tickets *seal.Box
	// SearchIndex hashes addresses, device ids and emails. It is derived from PhoneIndex.
	SearchIndex seal.MAC
	// Exports signs case files. It is apart from the signing keys, so that rotating those invalidates no export.
	Exports *ecdsa.PrivateKey

	db        *database.DB
	master    *seal.Box
	now       func() time.Time
	reloading sync.Mutex
	reloads   singleflight.Group
	signing   atomic.Pointer[[]SigningKey]
}

// Open unwraps the keys, or makes them in a new database.
func Open(ctx context.Context, db *database.DB, master *seal.Box, now func() time.Time) (*Keyring, error) {
	k := &Keyring{db: db, master: master, now: now}
	var vaultKey, exportKey seal.MAC
	err := k.change(ctx, func(tx pgx.Tx, stored []storedKey) error {
		for name, target := range map[string]*seal.MAC{
			"refresh-tokens": &k.RefreshTokens, "codes": &k.Codes, "phone-index": &k.PhoneIndex, "chain": &k.Chain,
			"fingerprints": &k.Fingerprints, "client-secrets": &k.ClientSecrets, "vault": &vaultKey, "exports": &exportKey,
		} {
			material, err := k.findOrMake(ctx, tx, purpose(name), stored)
			if err != nil {
				return err
			}
			*target = material
		}
		if materialFor(signing, stored) == nil {
			return k.insertSigningKey(ctx, tx, now())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if k.Vault, err = seal.NewBox(vaultKey); err != nil {
		return nil, err
	}
	if k.Service, err = seal.NewBox(vaultKey.Derive("service")); err != nil {
		return nil, err
	}
	if k.Tickets, err = seal.NewBox(k.Codes.Derive("tickets")); err != nil {
		return nil, err
	}
	k.SearchIndex = k.PhoneIndex.Derive("search-index")
	if k.Exports, err = ecdsa.ParseRawPrivateKey(elliptic.P256(), exportKey); err != nil {
		return nil, err
	}
	return k, k.Reload(ctx)
}

func (k *Keyring) findOrMake(ctx context.Context, tx pgx.Tx, p purpose, stored []storedKey) ([]byte, error) {
	if material := materialFor(p, stored); material != nil {
		return material, nil
	}
	var inUse bool
	if err := tx.QueryRow(ctx, `select exists (select from vault)`).Scan(&inUse); err != nil {
		return nil, err
	}
	if inUse { // a new key would orphan every account
		return nil, fmt.Errorf("the keyring has lost its %s key: restore the table from a backup", p)
	}
	material := seal.NewKey()
	return material, k.insert(ctx, tx, p, material, k.now())
}
