package keyring

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/keys/seal"
)

// NewestInTable is SQL for the number of the newest generation.
const NewestInTable = `(select coalesce(max(number), 1) from key_generations)`

// storedGeneration is sealed as a whole, so that whoever can only write to the table cannot undo a withdrawal.
type storedGeneration struct {
	Secret seal.MAC `json:"secret"`
	Rotation
}

func generationLabel(number int) string { return label("generation", fmt.Sprint(number)) }

func (k *Keyring) openGeneration(number int, wrapped []byte) (stored storedGeneration, _ error) {
	plain, err := k.master.Open(wrapped, generationLabel(number))
	if err != nil {
		return stored, ErrWrongMasterKey
	}
	return stored, json.Unmarshal(plain, &stored)
}

func putGeneration(ctx context.Context, tx pgx.Tx, master *seal.Box, number int, stored storedGeneration) error {
	plain, err := json.Marshal(stored)
	if err == nil {
		_, err = tx.Exec(ctx, `insert into key_generations values ($1, $2) on conflict (number) do update set wrapped = $2`,
			number, master.Seal(plain, generationLabel(number)))
	}
	return err
}

func (k *Keyring) storedGenerations(ctx context.Context, tx pgx.Tx) (map[int]storedGeneration, error) {
	var (
		all     = map[int]storedGeneration{}
		number  int
		wrapped []byte
	)
	rows, _ := tx.Query(ctx, `select number, wrapped from key_generations`)
	_, err := pgx.ForEachRow(rows, []any{&number, &wrapped}, func() (err error) {
		all[number], err = k.openGeneration(number, wrapped)
		return err
	})
	return all, err
}

// learnGeneration never reads a complete one again, so a running replica outlives a change of master key.
func (k *Keyring) learnGeneration(number int, wrapped []byte) error {
	if known := k.All().Numbered(number); known != nil && (known.Stage == Complete || k.All()[0].Stage == Complete) {
		return nil
	}
	stored, err := k.openGeneration(number, wrapped)
	if err != nil {
		return err
	}
	g, err := newGeneration(number, func(p purpose) seal.MAC { return stored.Secret.Derive(string(p)) }, stored.Rotation)
	if err != nil {
		return err
	}
	all := append(slices.DeleteFunc(slices.Clone(k.All()), func(other *Generation) bool { return other.Number == number }), g)
	slices.SortFunc(all, func(a, b *Generation) int { return b.Number - a.Number })
	k.generations.Store(&all)
	return nil
}

// Announce adds a generation and returns its number. It returns that of an unfinished rotation instead, if that will do.
func (k *Keyring) Announce(ctx context.Context, emergency bool) (number int, _ error) {
	err := k.change(ctx, func(tx pgx.Tx, _ []storedKey) error {
		all, err := k.storedGenerations(ctx, tx)
		number = len(all) + 1
		if last, found := all[number]; err != nil || found && last.Stage != Complete && (last.Emergency || !emergency) {
			return err
		}
		// Once the vault's writers have finished, none can list a number under an earlier generation.
		if _, err := tx.Exec(ctx, `lock table numbers, vault in share mode`); err != nil {
			return err
		}
		number++
		return putGeneration(ctx, tx, k.master, number,
			storedGeneration{seal.NewKey(), Rotation{Stage: Announced, Emergency: emergency}})
	})
	if err != nil {
		return 0, err
	}
	return number, k.Reload(ctx)
}

// Advance stores a step of a generation's rotation.
func (k *Keyring) Advance(ctx context.Context, number int, step func(*Rotation)) error {
	if err := k.change(ctx, func(tx pgx.Tx, _ []storedKey) error {
		all, err := k.storedGenerations(ctx, tx)
		stored := all[number]
		if err != nil || stored.Stage == Complete {
			return err
		}
		step(&stored.Rotation)
		return putGeneration(ctx, tx, k.master, number, stored)
	}); err != nil {
		return err
	}
	return k.Reload(ctx)
}
