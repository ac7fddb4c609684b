package keyring

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/auth/accesstoken"
)

// Rotate publishes a new signing key, which starts to sign after wait. The old
// one retires when its last token has expired. The whole plan is stored at
// once, and replicas follow it by their clocks, so nothing has to stay running.
func (k *Keyring) Rotate(ctx context.Context, wait time.Duration) error {
	signsFrom := k.now().Add(wait)
	return k.replaceSigningKeys(ctx, signsFrom, `
		with dropped as (delete from keyring where purpose = $1 and (retires_at <= $2 or used_from >= $3) returning id)
		update keyring set retires_at = least(retires_at, $4) where purpose = $1 and id not in (select id from dropped)`,
		signing, k.now(), signsFrom, signsFrom.Add(accesstoken.MaxRemembered))
}

// RotateNow drops every signing key for a new one. All access tokens stop working; sessions go on.
func (k *Keyring) RotateNow(ctx context.Context) error {
	return k.replaceSigningKeys(ctx, k.now(), `delete from keyring where purpose = $1`, signing)
}

// WithdrawSigners is RotateNow, unless every signing key was made after a time. Of several replicas that ask at once, only one rotates.
// audit runs in that replica's transaction, since no later call could tell that the keys had been withdrawn.
func (k *Keyring) WithdrawSigners(ctx context.Context, madeBy time.Time, audit func(pgx.Tx) error) error {
	if err := k.change(ctx, func(tx pgx.Tx, stored []storedKey) error {
		if err := k.keepPublicHalves(ctx, tx, stored); err != nil {
			return err
		}
		dropped, err := tx.Exec(ctx, `delete from keyring
			where purpose = $1 and exists (select from keyring where purpose = $1 and created_at <= $2)`, signing, madeBy)
		if err != nil || dropped.RowsAffected() == 0 {
			return err
		}
		return cmp.Or(k.insertSigningKey(ctx, tx, k.now()), audit(tx))
	}); err != nil {
		return err
	}
	return k.Reload(ctx)
}

func (k *Keyring) replaceSigningKeys(ctx context.Context, signsFrom time.Time, retire string, args ...any) error {
	if err := k.change(ctx, func(tx pgx.Tx, stored []storedKey) error {
		if err := k.keepPublicHalves(ctx, tx, stored); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, retire, args...); err != nil {
			return err
		}
		return k.insertSigningKey(ctx, tx, signsFrom)
	}); err != nil {
		return err
	}
	return k.Reload(ctx)
}
