package tree

import (
	"golang.org/x/mod/sumdb/tlog"
)

const (
	tileHeight = 8
	tileWidth  = 1 << tileHeight
)

type tileID struct {
	level int
	n     int64
}

// tile is a row of the table. Hashes are only ever appended to it.
type tile struct {
	tileID
	hashes []byte
	hints  []Hint
}

// lastTile returns the tile of a level that the next hash goes into, and how many it holds, in a tree of some size.
func lastTile(level int, size int64) (_ tileID, width int) {
	hashes := size >> (tileHeight * level)
	return tileID{level, hashes / tileWidth}, int(hashes % tileWidth)
}

func (t tile) width() int { return len(t.hashes) / tlog.HashSize }

func (t tile) hash(i int) tlog.Hash { return tlog.Hash(t.hashes[i*tlog.HashSize:]) }

// rootOf takes a power of two of hashes.
func rootOf(hashes []byte) tlog.Hash {
	if len(hashes) == tlog.HashSize {
		return tlog.Hash(hashes)
	}
	return tlog.NodeHash(rootOf(hashes[:len(hashes)/2]), rootOf(hashes[len(hashes)/2:]))
}

// hashesFrom lets tlog compute roots and proofs from tiles.
func hashesFrom(load func(tileID) (tile, error)) tlog.HashReaderFunc {
	return func(indexes []int64) ([]tlog.Hash, error) {
		hashes := make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			at := tlog.TileForIndex(tileHeight, index)
			t, err := load(tileID{at.L, at.N})
			if err != nil {
				return nil, err
			}
			if hashes[i], err = tlog.HashFromTile(at, t.hashes, index); err != nil {
				return nil, err
			}
		}
		return hashes, nil
	}
}

// edge is the last tile of each level, none of them full. That is all it takes to compute the root, and to go on.
type edge []tile

func (e edge) root(size int64) (tlog.Hash, error) {
	return tlog.TreeHash(size, hashesFrom(func(id tileID) (tile, error) { return e[id.level], nil }))
}

// add returns the tiles that it fills.
func (e *edge) add(leaf Leaf) (full []tile) {
	for level, hash := 0, leaf.Hash; ; level++ {
		if level == len(*e) {
			*e = append(*e, tile{tileID: tileID{level: level}})
		}
		last := &(*e)[level]
		if last.hashes = append(last.hashes, hash[:]...); level == 0 {
			last.hints = append(last.hints, leaf.Hint)
		}
		if last.width() < tileWidth {
			return full
		}
		full, hash, *last = append(full, *last), rootOf(last.hashes), tile{tileID: tileID{level, last.n + 1}}
	}
}
