// Package keyring keeps the service's working keys in Postgres, wrapped by the master key.
package keyring

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"pin.internal/identity/internal/seal"
	"pin.internal/identity/internal/secret"
)

// ErrWrongMasterKey means that the keyring was wrapped by another master key.
var ErrWrongMasterKey = errors.New("IDENTITY_MASTER_KEY is not the key that this database's keyring is wrapped with")

// Keyring holds the unwrapped keys. All but the signing keys last for ever.
type Keyring struct {
	RefreshTokens seal.MAC
	Codes         seal.MAC
	PhoneIndex    seal.MAC
	Chain         seal.MAC
	Fingerprints  seal.MAC
	ClientSecrets seal.MAC
	Vault         *seal.Box
	// Exports signs case files. It is apart from the signing keys, so that rotating those invalidates no export.
	Exports *ecdsa.PrivateKey

	db        *pgxpool.Pool
	master    *seal.Box
	now       func() time.Time
	reloading sync.Mutex
	reloads   singleflight.Group
	signing   atomic.Pointer[[]SigningKey]
}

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

// Open unwraps the keys, or makes them in a new database.
func Open(ctx context.Context, db *pgxpool.Pool, master *seal.Box, now func() time.Time) (*Keyring, error) {
	k := &Keyring{db: db, master: master, now: now}
	var vaultKey, exportKey seal.MAC
	err := k.change(ctx, func(tx pgx.Tx, stored []storedKey) error {
		var inUse bool
		if err := tx.QueryRow(ctx, `select exists (select from vault)`).Scan(&inUse); err != nil {
			return err
		}
		for purpose, target := range map[purpose]*seal.MAC{
			"refresh-tokens": &k.RefreshTokens, "codes": &k.Codes, "phone-index": &k.PhoneIndex, "chain": &k.Chain,
			"fingerprints": &k.Fingerprints, "client-secrets": &k.ClientSecrets, "vault": &vaultKey, "exports": &exportKey,
		} {
			if *target = materialFor(purpose, stored); *target == nil {
				if inUse { // a new key would orphan every account
					return fmt.Errorf("the keyring has lost its %s key: restore the table from a backup", purpose)
				}
				*target = seal.NewKey()
				if err := k.insert(ctx, tx, purpose, *target, now()); err != nil {
					return err
				}
			}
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
	if k.Exports, err = ecdsa.ParseRawPrivateKey(elliptic.P256(), exportKey); err != nil {
		return nil, err
	}
	return k, k.Reload(ctx)
}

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
	return pgx.BeginFunc(ctx, k.db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `set local idle_in_transaction_session_timeout = '5s'; lock table keyring in exclusive mode`); err != nil {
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
