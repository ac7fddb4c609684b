package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// compare takes turns with another release, on a database of its own, so that a machine whose speed drifts favours neither.
func (r *rig) compare(ctx context.Context) error {
	if *against == "" {
		return nil
	}
	other, err := setUp(ctx, *against, 0)
	defer other.tearDown()
	if err != nil {
		return err
	}
	for _, cached := range []int{*users, 100} {
		for _, side := range []*rig{r, other} {
			if err := side.restart(ctx, "--cached-users", fmt.Sprint(cached)); err != nil {
				return err
			}
			if _, err := each(ctx, *users, side.refreshOne); err != nil {
				return err
			}
		}
		var ratios []float64
		for range 7 {
			ours, ourErr := r.cycle(ctx, fmt.Sprint("against-", cached), *users, r.refreshOne)
			theirs, err := drive(ctx, connections, *users, true, other.refreshOne)
			if err := errors.Join(ourErr, err); err != nil {
				return err
			}
			ratios = append(ratios, ours.rate()/theirs.rate())
		}
		slices.Sort(ratios)
		say(fmt.Sprint("refresh, with a cache of ", cached), "%.2f times the other release, from %.2f to %.2f", ratios[3], ratios[0],
			ratios[6])
	}
	return nil
}
