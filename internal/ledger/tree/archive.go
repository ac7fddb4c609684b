package tree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/eventstore"
)

// The leaves under a full tile of level 1 move to the archive together. Their file is named after their
// root, so no other tree's can take its place, and the checkpoint vouches for it like for any tile.

const (
	tileBytes  = tileWidth * tlog.HashSize
	bundleSize = tileWidth * tileBytes
)

func bundleName(parent tile) string {
	return fmt.Sprintf("leaves/%x", [tlog.HashSize]byte(rootOf(parent.hashes)))
}

// Archive moves the hashes of the leaves up to a position out of Postgres.
func (t *Tree) Archive(ctx context.Context, until eventstore.Position) error {
	v, err := t.View(ctx)
	if err != nil {
		return err
	}
	due, err := pgx.CollectRows(t.db.Query(ctx, `select n / $3 from tiles
		where tree = $1 and level = 0 and last_position <= $2 and n % $3 = $3 - 1 and length(hashes) = $4 order by n`,
		v.number, until, tileWidth, tileBytes), pgx.RowTo[int64])
	for i := 0; err == nil && i < len(due); i++ {
		err = v.archiveBundle(ctx, due[i])
	}
	return err
}

func (v *View) archiveBundle(ctx context.Context, n int64) error {
	parent, err := v.tile(ctx, tileID{1, n})
	if err != nil || parent.width() < tileWidth {
		return err
	}
	bundle := make([]byte, 0, bundleSize)
	for i := range int64(tileWidth) {
		leaves, err := v.tile(ctx, tileID{0, n*tileWidth + i})
		if err != nil {
			return err
		}
		bundle = append(bundle, leaves.hashes...)
	}
	name := bundleName(parent)
	if err := v.tree.archive.Add(ctx, name, bundle); err != nil {
		return err
	}
	if stored, err := v.tree.archive.Read(ctx, name, 0, bundleSize+1); err != nil || !bytes.Equal(stored, bundle) {
		return cmp.Or(err, fmt.Errorf("%w: %s is not as it was written", files.ErrDamaged, name))
	}
	_, err = v.tree.db.Exec(ctx, `update tiles set hashes = '' where tree = $1 and level = 0 and n between $2 and $3`,
		v.number, n*tileWidth, (n+1)*tileWidth-1)
	return err
}

func (v *View) archivedLeaves(ctx context.Context, id tileID, parent tile) ([]byte, error) {
	hashes, err := v.tree.archive.Read(ctx, bundleName(parent), id.n%tileWidth*tileBytes, tileBytes)
	if errors.Is(err, files.ErrDamaged) {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return hashes, err
}
