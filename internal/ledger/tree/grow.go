package tree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/wait"
)

const (
	growEvery = 500 * time.Millisecond
	// maxLeaves bounds one write while the tree catches up.
	maxLeaves = 20_000
)

var errMoved = errors.New("another process has moved the tree")

// Grow adds the log's events until ctx ends. A tree that it begins is named after the host, the time and a random part.
func (t *Tree) Grow(ctx context.Context, host string, now func() time.Time) error {
	for {
		origin := fmt.Sprintf("%s/ledger/%s-%s", host, now().UTC().Format(checkpoint.BeginFormat), strings.ToLower(rand.Text()[:6]))
		more, err := t.growOnce(ctx, origin, now())
		if err != nil && !errors.Is(err, errMoved) {
			return err
		}
		if !more && !wait.For(ctx, growEvery) {
			return ctx.Err()
		}
	}
}

func (t *Tree) growOnce(ctx context.Context, originIfNew string, now time.Time) (more bool, _ error) {
	from, err := t.Head(ctx)
	if errors.Is(err, ErrNotBegun) {
		empty := Head{number: from.number, Checkpoint: checkpoint.Checkpoint{Origin: originIfNew}}
		if empty.Hash, err = tlog.TreeHash(0, nil); err == nil {
			err = t.advance(ctx, from, empty, nil)
		}
		return true, err
	}
	if err != nil {
		return false, err
	}
	until, err := t.store.Head(ctx)
	if err != nil || !from.Position.Before(until) && !isDue(from.Checkpoint, now) {
		return false, err
	}
	last, err := t.edgeOf(ctx, from)
	if err != nil {
		return false, err
	}
	to, changed := from, []tile{}
	for batch, err := range eventstore.Between(ctx, t.store, from.Position, until) {
		if err != nil {
			return false, err
		}
		for _, record := range batch.Records {
			if leaf, ours := leafOf(record); ours {
				to.N, changed = to.N+1, append(changed, last.add(leaf)...)
			}
		}
		if to.Position, more = batch.End, to.N-from.N >= maxLeaves; more {
			break
		}
	}
	if !more {
		to.CompleteAt = now
	}
	for level, partial := range last {
		if shift := tileHeight * level; partial.width() > 0 && to.N>>shift != from.N>>shift {
			changed = append(changed, partial)
		}
	}
	if to.Hash, err = last.root(to.N); err == nil {
		err = t.advance(ctx, from, to, changed)
	}
	return more, err
}

// advance signs a head and stores it with its tiles, unless the tree has moved on. So no two checkpoints that were stored conflict.
func (t *Tree) advance(ctx context.Context, from, to Head, tiles []tile) error {
	_ = t.keys.Reload(ctx) // a frozen replica must not sign with withdrawn keys alone; if Postgres is away, so is the next step
	signed, err := t.sign(to.Checkpoint)
	if err != nil {
		return err
	}
	var (
		levels              []int
		numbers             []int64
		hashes, hints, last [][]byte
		moved               bool
	)
	for _, tile := range tiles {
		var position []byte
		if tile.level == 0 {
			position = tile.hints[len(tile.hints)-1].Position.Bytes()
		}
		levels, numbers, hashes = append(levels, tile.level), append(numbers, tile.n), append(hashes, tile.hashes)
		hints, last = append(hints, encodeHints(tile.hints)), append(last, position)
	}
	err = t.db.QueryRow(ctx, `
		with moved as (
			update trees set position = $3, checkpoint = $4 where number = $1 and checkpoint = $2 returning number
		), written as (
			insert into tiles select number, tile.*
			from moved, unnest($5::smallint[], $6::bigint[], $7::bytea[], $8::bytea[], $9::bytea[]) tile
			on conflict (tree, level, n) do update
				set hashes = excluded.hashes, hints = excluded.hints, last_position = excluded.last_position
		) select exists (select from moved)`,
		from.number, from.Note, to.Position, signed, levels, numbers, hashes, hints, last).Scan(&moved)
	if err == nil && !moved {
		return errMoved
	}
	return err
}
