package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// stored measures how tables and indexes grow with refreshes from the same address, and from new ones.
func (r *rig) stored(ctx context.Context) error {
	const rounds = 10
	defer func() { r.moving = usuallyMoving }()
	for _, r.moving = range []int{0, 100} {
		var sizes [2]map[string]int64
		for i := range sizes { // the first pass brings the tables to their steady shape
			for range rounds {
				if _, err := each(ctx, *active, r.refreshOne); err != nil {
					return err
				}
			}
			var err error
			if sizes[i], err = r.tableSizes(ctx); err != nil {
				return err
			}
		}
		sayGrowth(fmt.Sprintf("a refresh, %d%% from a new address", r.moving), sizes[0], sizes[1], rounds**active)
	}
	return nil
}

func sayGrowth(what string, before, after map[string]int64, times int) {
	var (
		all   int64
		parts []string
	)
	for _, table := range slices.Sorted(maps.Keys(after)) {
		if grown := (after[table] - before[table]) / int64(times); grown > 0 {
			all, parts = all+grown, append(parts, fmt.Sprint(table, " ", grown))
		}
	}
	say(what, "%d bytes: %s", all, strings.Join(parts, ", "))
}

// tableSizes counts their indexes too.
func (r *rig) tableSizes(ctx context.Context) (map[string]int64, error) {
	if err := r.awaitReaders(ctx); err != nil {
		return nil, err
	}
	sizes, table, size := map[string]int64{}, "", int64(0)
	rows := r.db.Query(ctx, `select relname, pg_total_relation_size(relid) from pg_stat_user_tables`)
	_, err := pgx.ForEachRow(rows, []any{&table, &size}, func() error {
		sizes[table] = size
		return nil
	})
	return sizes, err
}

func (r *rig) storedBytes(ctx context.Context) (all int64) {
	sizes, _ := r.tableSizes(ctx) // a failure shows as a figure that makes no sense
	for _, size := range sizes {
		all += size
	}
	return all
}
