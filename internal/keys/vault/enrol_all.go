package vault

import (
	"context"
	"fmt"

	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// FindAll is Find for many numbers.
func (v *Vault) FindAll(ctx context.Context, numbers []phone.Number) ([]id.User, error) {
	lists := make([][][]byte, len(numbers))
	for i, number := range numbers {
		lists[i] = v.spellingsOf(number)
	}
	return v.readHolders(ctx, lists)
}

// EnrolAs gives each number a key under an id that it has elsewhere, unless either is taken. It returns the numbers' owners.
func (v *Vault) EnrolAs(ctx context.Context, users []id.User, numbers []phone.Number) ([]id.User, error) {
	if err := v.keys.Reload(ctx); err != nil {
		return nil, err
	}
	newest, own, wrapped := v.keys.All()[0], make([][]byte, len(users)), make([][]byte, len(users))
	var (
		indexes [][]byte
		places  []int // of the number that each index belongs to, from 1
	)
	for i, user := range users {
		own[i], wrapped[i] = v.index(numbers[i], newest), newest.Vault.Seal(seal.NewKey(), user.String())
		for _, index := range v.spellingsOf(numbers[i]) {
			places, indexes = append(places, i+1), append(indexes, index)
		}
	}
	if _, err := v.writes.Exec(ctx, `
		with new as (
			select * from unnest($3::uuid[], $4::bytea[], $5::bytea[]) with ordinality as new (id, index, wrapped, n)
			where $6 >= `+keyring.NewestInTable+` and n not in (
				select place from unnest((select $1::integer[]), (select $2::bytea[])) as spelling (place, index),
					lateral (select user_id from numbers where phone_index = spelling.index limit 1) listed)
				and not exists (select from vault where user_id = new.id)
		), listed as (insert into numbers select index, id, $6 from new order by index on conflict do nothing returning user_id)
		insert into vault (user_id, wrapped_key, key) select id, wrapped, $6 from new join listed on user_id = id on conflict do nothing`,
		places, indexes, users, own, wrapped, newest.Number); err != nil {
		return nil, fmt.Errorf("enrol phone numbers: %w", err)
	}
	return v.FindAll(ctx, numbers)
}
