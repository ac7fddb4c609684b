package vault

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
)

// Listing is the number that leads to a person, as the vault has it.
type Listing struct {
	user  id.User
	index []byte
}

// Listing returns a person's, for Move.
func (v *Vault) Listing(ctx context.Context, user id.User) (Listing, error) {
	l := Listing{user: user}
	err := v.reads.QueryRow(ctx, `select (select phone_index from vault where user_id = $1)`, user).Scan(&l.index)
	return l, err
}

// Move leads another number to a person, in place of the listed one. It is one update of a
// unique column, so exactly one number works at any time, and no two people share one.
func (v *Vault) Move(ctx context.Context, from Listing, to phone.Number) error {
	moved, err := v.writes.Exec(ctx, `update vault set phone_index = $3 where user_id = $1 and phone_index in ($2, $3)`,
		from.user, from.index, v.index(to.Canonical()))
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == uniqueViolation {
		return fault.PhoneTaken
	}
	if err == nil && moved.RowsAffected() == 0 {
		return fault.ConcurrencyConflict
	}
	return err
}

const uniqueViolation = "23505"
