package keyring

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"fmt"
	"log/slog"
	"time"

	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/wait"
)

const (
	// ReloadEvery bounds how long a replica takes to learn of a change of keys.
	ReloadEvery = time.Second

	reloadTimeout = 3 * time.Second
	reloadPause   = 20 * time.Millisecond
)

// Watch reloads the keys until ctx ends.
func (k *Keyring) Watch(ctx context.Context, log *slog.Logger) {
	for failing := false; wait.For(ctx, ReloadEvery); {
		err := k.Reload(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.ErrorContext(ctx, "cannot reload the keys", "error", err)
		}
		failing = err != nil
	}
}

// ReloadSoon reloads ahead of Watch, as another replica may have seen a new key first.
// Callers share reloads, and pace them, so forged tokens cannot load the database.
func (k *Keyring) ReloadSoon(ctx context.Context) (reloaded bool) {
	select {
	case result := <-k.reloads.DoChan("", func() (any, error) {
		time.Sleep(reloadPause)
		return nil, k.Reload(context.WithoutCancel(ctx))
	}):
		return result.Err == nil
	case <-ctx.Done():
		return false
	}
}

// Learn reloads if something names a generation that is newer than any known. After it, one that is still unknown does not exist.
func (k *Keyring) Learn(generation int) error {
	if generation <= k.All()[0].Number || k.ReloadSoon(context.Background()) {
		return nil
	}
	return fmt.Errorf("%w: key generation %d cannot be loaded", fault.Unavailable, generation)
}

// Reload reads the keys again. While the database is away, the known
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
	rows := k.db.Query(ctx, `select 0, id, wrapped, created_at, used_from, retires_at from keyring where purpose = $1
		union all select number, '', wrapped, now(), now(), null from key_generations order by used_from desc`, signing)
	defer rows.Close()
	for rows.Next() {
		var (
			generation int
			key        SigningKey
			wrapped    []byte
		)
		err := rows.Scan(&generation, &key.ID, &wrapped, &key.CreatedAt, &key.SignsFrom, &key.RetiresAt)
		if err != nil {
			return err
		}
		if generation != 0 {
			unopened = cmp.Or(unopened, k.learnGeneration(generation, wrapped))
			continue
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
