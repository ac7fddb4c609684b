package tree

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/database"
)

// cachedTiles is 4 MiB of hashes.
const cachedTiles = 512

// ErrNotInTree means that an event is not one that the checkpoint covers.
var ErrNotInTree = errors.New("the event is not in the tree")

// View is the tree as of one checkpoint. It trusts no tile that does not hash to the signed root. It is for one goroutine.
type View struct {
	Head
	tree  *Tree
	edge  edge
	tiles map[tileID]tile
	// recent is the tile of the last leaf that was found.
	recent tile
}

// View returns the latest.
func (t *Tree) View(ctx context.Context) (*View, error) {
	head, err := t.Head(ctx)
	if err != nil {
		return nil, err
	}
	last, err := t.edgeOf(ctx, head)
	if err != nil {
		return nil, err
	}
	return &View{Head: head, tree: t, edge: last, tiles: map[tileID]tile{}}, nil
}

func (t *Tree) edgeOf(ctx context.Context, h Head) (last edge, _ error) {
	for level := 0; h.N>>(tileHeight*level) > 0; level++ {
		id, width := lastTile(level, h.N)
		partial, err := t.load(ctx, h, id, width)
		if err == nil {
			partial, err = partial.cutTo(width)
		}
		if err != nil {
			return nil, err
		}
		last = append(last, partial)
	}
	if root, err := last.root(h.N); err != nil || root != h.Hash {
		return nil, fmt.Errorf("%w: its last tiles do not give the checkpoint's root", ErrDamaged)
	}
	return last, nil
}

func (t *Tree) load(ctx context.Context, h Head, id tileID, width int) (tile, error) {
	loaded, hints := tile{tileID: id}, []byte(nil)
	if width == 0 {
		return loaded, nil
	}
	err := t.db.QueryRow(ctx, `select hashes, hints from tiles where (tree, level, n) = ($1, $2, $3)`, h.number, id.level, id.n).
		Scan(&loaded.hashes, &hints)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) && !database.HasCode(err, database.UndefinedTable) {
		return loaded, err
	}
	loaded.hints = decodeHints(hints)
	return loaded, nil
}

// cutTo returns the beginning of a tile, which may have grown since.
func (t tile) cutTo(width int) (tile, error) {
	if t.width() < width || t.level == 0 && len(t.hints) < width {
		return t, fmt.Errorf("%w: tile %d of level %d is missing or short", ErrDamaged, t.n, t.level)
	}
	t.hashes, t.hints = t.hashes[:width*tlog.HashSize], t.hints[:min(width, len(t.hints))]
	return t, nil
}

func (v *View) tile(ctx context.Context, id tileID) (tile, error) {
	if last := v.edge[id.level]; id.n >= last.n {
		return last, nil
	}
	if cached, found := v.tiles[id]; found {
		return cached, nil
	}
	parent, err := v.tile(ctx, tileID{id.level + 1, id.n / tileWidth})
	if err != nil {
		return tile{}, err
	}
	full, err := v.tree.load(ctx, v.Head, id, tileWidth)
	if err == nil && full.width() == 0 && len(full.hints) > 0 && parent.width() == tileWidth {
		full.hashes, err = v.archivedLeaves(ctx, id, parent)
	}
	if err == nil {
		full, err = full.cutTo(tileWidth)
	}
	if err != nil {
		return tile{}, err
	}
	if rootOf(full.hashes) != parent.hash(int(id.n%tileWidth)) {
		return tile{}, fmt.Errorf("%w: tile %d of level %d was changed", ErrDamaged, id.n, id.level)
	}
	if len(v.tiles) == cachedTiles {
		clear(v.tiles)
	}
	v.tiles[id] = full
	return full, nil
}

func (v *View) hashes(ctx context.Context) tlog.HashReader {
	return hashesFrom(func(id tileID) (tile, error) { return v.tile(ctx, id) })
}

// Leaves yields them all, in order.
func (v *View) Leaves(ctx context.Context) iter.Seq2[Leaf, error] {
	return func(yield func(Leaf, error) bool) {
		for n := int64(0); n*tileWidth < v.N; n++ {
			t, err := v.tile(ctx, tileID{0, n})
			if err != nil {
				yield(Leaf{}, err)
				return
			}
			for i, hint := range t.hints {
				if !yield(Leaf{t.hash(i), hint}, nil) {
					return
				}
			}
		}
	}
}

// Find returns the index of an event's leaf.
func (v *View) Find(ctx context.Context, record eventstore.Record) (index int64, err error) {
	leaf := tlog.RecordHash(checkpoint.LeafOf(record))
	for _, lookUp := range []bool{false, true} {
		if lookUp && v.N > 0 {
			var n int64
			if err := v.tree.db.QueryRow(ctx, `select coalesce((select greatest(n, 0) from tiles
				where tree = $1 and level = 0 and last_position >= $2 order by last_position limit 1), 0)`,
				v.number, record.Position).Scan(&n); err != nil {
				return 0, err
			}
			if v.recent, err = v.tile(ctx, tileID{0, n}); err != nil {
				return 0, err
			}
		}
		for i := range v.recent.width() {
			if v.recent.hash(i) == leaf {
				return v.recent.n*tileWidth + int64(i), nil
			}
		}
	}
	return 0, ErrNotInTree
}

// Inclusion proves that a leaf is in the checkpoint's tree.
func (v *View) Inclusion(ctx context.Context, index int64) (tlog.RecordProof, error) {
	return tlog.ProveRecord(v.N, index, v.hashes(ctx))
}

// Consistency proves that the tree of one size begins with that of a smaller. Both are from 1 to the checkpoint's.
func (v *View) Consistency(ctx context.Context, from, to int64) (tlog.TreeProof, error) {
	return tlog.ProveTree(to, from, v.hashes(ctx))
}
