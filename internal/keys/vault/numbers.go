package vault

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// claimLife is longer than a request takes, on a replica whose clock is behind.
const claimLife = 2 * time.Minute

// mayList is the condition for listing a number with the indexes $4 under key generation $3.
// With the primary key, it keeps a number to one person while the keys are being replaced.
const mayList = `$3 >= ` + keyring.NewestInTable + ` and not exists (select from numbers where phone_index = any($4))`

// Find returns whom a number is reserved for, or the zero id. Format 1 could give each spelling an account, so the exact one goes first.
func (v *Vault) Find(ctx context.Context, number phone.Number) (id.User, error) {
	holder, err := v.holders.Ask(ctx, v.spellingsOf(number))
	if err != nil {
		return holder, fmt.Errorf("look up a phone number: %w", err)
	}
	return holder, nil
}

// readHolders returns, for each list of indexes, the holder of the first that has one.
func (v *Vault) readHolders(ctx context.Context, lists [][][]byte) ([]id.User, error) {
	found, err := pgx.CollectRows(v.reads.Query(ctx, `select (select user_id from numbers where phone_index = asked.index)
		from unnest((select $1::bytea[])) with ordinality as asked (index, n) order by n`, slices.Concat(lists...)), pgx.RowTo[id.User])
	holders := make([]id.User, len(lists))
	for i := 0; err == nil && i < len(lists); i++ {
		holders[i], found = cmp.Or(found[:len(lists[i])]...), found[len(lists[i]):]
	}
	return holders, err
}

// Enrol returns the holder of a number, giving it an id and a key if it has none.
// Callers that race get the same id.
func (v *Vault) Enrol(ctx context.Context, number phone.Number) (id.User, error) {
	for {
		if holder, err := v.Find(ctx, number); err != nil || !holder.IsZero() {
			return holder, err
		}
		owner, newest := id.NewUser(), v.keys.All()[0]
		inserted, err := v.writes.Exec(ctx, `
			with listed as (insert into numbers select $1, $2, $3 where `+mayList+` on conflict do nothing returning user_id, key)
			insert into vault (user_id, key, wrapped_key) select *, $5 from listed`,
			v.index(number.Canonical(), newest), owner, newest.Number, v.indexes(number.Canonical()),
			newest.Vault.Seal(seal.NewKey(), owner.String()))
		if err != nil {
			return id.User{}, fmt.Errorf("enrol a phone number: %w", err)
		}
		if inserted.RowsAffected() == 1 {
			return owner, nil
		}
		if err := v.keys.Reload(ctx); err != nil {
			return id.User{}, err
		}
	}
}

// Claim reserves a number for a person who is about to move to it, or fails with fault.PhoneTaken.
func (v *Vault) Claim(ctx context.Context, number phone.Number, user id.User, now time.Time) error {
	if err := v.keys.Reload(ctx); err != nil {
		return err
	}
	newest, claimed := v.keys.All()[0], false
	if err := v.writes.QueryRow(ctx, `
		with renewed as (
			update numbers set claimed_until = greatest(claimed_until, $5) where phone_index = any($4) and user_id = $2 returning 1
		), listed as (
			insert into numbers select $1, user_id, $3, $5 from vault where user_id = $2 and `+mayList+` for key share of vault
			on conflict (phone_index) do update set claimed_until = greatest(numbers.claimed_until, $5)
				where numbers.user_id = $2 returning 1
		) select exists (table renewed) or exists (table listed)`,
		v.index(number.Canonical(), newest), user, newest.Number, v.spellingsOf(number), now.Add(claimLife),
	).Scan(&claimed); err != nil || claimed {
		return err
	}
	if holder, err := v.Find(ctx, number); err != nil || holder.IsZero() || holder == user {
		return cmp.Or[error](err, fault.ConcurrencyConflict)
	}
	return fault.PhoneTaken
}

// Release frees a number that its holder's stream, read after asOf, gives them no right to. It is false while they may be moving to it.
func (v *Vault) Release(ctx context.Context, number phone.Number, holder id.User, asOf time.Time) (released bool, _ error) {
	if _, err := v.writes.Exec(ctx, `delete from numbers where phone_index = any($1) and user_id = $2 and claimed_until < $3`,
		v.spellingsOf(number), holder, asOf); err != nil {
		return false, fmt.Errorf("release a phone number: %w", err)
	}
	still, err := v.Find(ctx, number)
	return still != holder, err
}

func (v *Vault) index(number phone.Number, under *keyring.Generation) []byte {
	return v.keys.Rehash([]byte(number.E164()), 0, under.Number, phoneIndexKey)
}

func (v *Vault) indexes(number phone.Number) (all [][]byte) {
	for _, g := range v.keys.ForRows() {
		all = append(all, v.index(number, g))
	}
	return all
}

// spellingsOf returns every index that a number may be listed under, with those of its exact spelling first.
func (v *Vault) spellingsOf(number phone.Number) (all [][]byte) {
	for _, spelling := range number.Spellings() {
		all = append(all, v.indexes(spelling)...)
	}
	return all
}

func phoneIndexKey(g *keyring.Generation) seal.MAC { return g.PhoneIndex }
