package vault

import (
	"cmp"
	"context"
	"slices"

	"pin.internal/identity/internal/database"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
)

// Listing returns a person's, for Move.
func (v *Vault) Listing(ctx context.Context, user id.User) (Listing, error) {
	found, err := v.listings(ctx, `where user_id = $1`, user)
	if len(found) == 0 {
		return Listing{user: user}, err
	}
	return found[0], nil
}

// Move leads another number to a person, in place of the listed one. It is one update of a
// unique column, so exactly one number works at any time, and no two people share one.
func (v *Vault) Move(ctx context.Context, from Listing, to phone.Number) error {
	if err := v.keys.Reload(ctx); err != nil {
		return err
	}
	newest, indexes := v.keys.All()[0], v.indexes(to.Canonical())
	lifted := v.lift(from, newest)
	moved, err := v.writes.Exec(ctx, `update vault set phone_index = $2, wrapped_key = $3, key = $4
		where user_id = $1 and phone_index = any($6) and `+mayList,
		from.user, v.index(to.Canonical(), newest), lifted.wrapped, newest.Number, indexes,
		append(slices.Clip(indexes), from.index, lifted.index))
	if err == nil && moved.RowsAffected() == 1 || err != nil && !database.HasCode(err, uniqueViolation) {
		return err
	}
	if holder, err := v.Find(ctx, to); err != nil || holder.IsZero() {
		return cmp.Or[error](err, fault.ConcurrencyConflict)
	}
	return fault.PhoneTaken
}

const uniqueViolation = "23505"
