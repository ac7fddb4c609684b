package tree_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/merkle/testonly"
	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/ledger/tree"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// grow adds rows to the log, which the tree takes as they are, and returns it once it covers them.
func grow(t *testing.T, l *logtest.Log, size int64) *tree.View {
	l.Exec(`insert into events select n, 0, gen_random_uuid(), 'user-' || gen_random_uuid(), 'Any', '{}', '{}'
		from generate_series((select count(*) + 1 from events), $1) n`, size)
	ctx, stop := context.WithCancel(t.Context())
	var growing sync.WaitGroup
	growing.Go(func() { _ = l.Tree.Grow(ctx, "identity.test", l.Now) }) // it ends only with an error
	Eventually(t, "the tree has grown", func() bool {
		head, err := l.Tree.Head(ctx)
		return err == nil && head.N == size
	})
	stop()
	growing.Wait()
	view, err := l.Tree.View(t.Context())
	NoError(t, err)
	return view
}

func bare(hashes []tlog.Hash) (all [][]byte) {
	for _, hash := range hashes {
		all = append(all, hash[:])
	}
	return all
}

func TestASecondImplementationAgreesWithEveryRootAndProof(t *testing.T) {
	l, other, random := logtest.Open(t), testonly.New(rfc6962.DefaultHasher), rand.New(rand.NewPCG(1, 2))
	var records []eventstore.Record
	for _, size := range []int64{0, 1, 2, 255, 256, 257, 700, 256 * 256, 256*256 + 300} {
		view := grow(t, l, size)
		for batch, err := range eventstore.Between(t.Context(), l.Events, eventstore.Position{Commit: other.Size()}, view.Position) {
			NoError(t, err)
			for _, record := range batch.Records {
				records = append(records, record)
				other.AppendData(checkpoint.LeafOf(record))
			}
		}
		Equal(t, "the root", view.Hash[:], other.Hash())
		NoError(t, l.Tree.Archive(t.Context(), view.Position))
		for range min(size, 20) {
			want := random.Int64N(size)
			index, findErr := view.Find(t.Context(), records[want])
			inclusion, inclusionErr := view.Inclusion(t.Context(), index)
			consistency, err := view.Consistency(t.Context(), want+1, size)
			NoError(t, errors.Join(findErr, inclusionErr, err,
				proof.VerifyInclusion(rfc6962.DefaultHasher, uint64(want), uint64(size), other.LeafHash(uint64(want)), bare(inclusion),
					view.Hash[:]),
				proof.VerifyConsistency(rfc6962.DefaultHasher, uint64(want+1), uint64(size), bare(consistency),
					other.HashAt(uint64(want+1)), view.Hash[:])))
		}
	}
	if each := l.Count(`select pg_total_relation_size('tiles') + pg_total_relation_size('trees')`) / len(records); each > 50 {
		t.Errorf("the tree takes %d bytes an event", each)
	}
	Equal(t, "leaves that were not archived", l.Count(`select sum(length(hashes)) / 32 from tiles where level = 0`), 300)

	view := grow(t, l, int64(len(records)))
	NoError(t, os.RemoveAll(filepath.Join(l.ArchiveDir, "leaves")))
	_, err := view.Inclusion(t.Context(), 7)
	WantError(t, err, tree.ErrDamaged)
}

func TestWhoeverLacksTheKeyCannotHaveAnEditedTreeSigned(t *testing.T) {
	for name, harm := range map[string]string{
		"the last tile":  `update tiles set hashes = overlay(hashes placing sha256('') from 1) where level = 0 and n = 1`,
		"a higher tile":  `delete from tiles where level = 1`,
		"the checkpoint": `update trees set checkpoint = replace(checkpoint, E'\n300\n', E'\n256\n')`,
		"a deleted tree": `truncate trees, tiles`,
	} {
		t.Run(name, func(t *testing.T) {
			l := logtest.Open(t)
			before := grow(t, l, 300)
			l.Exec(harm)
			l.NewUser()
			WantError(t, l.Tree.Grow(t.Context(), "identity.test", l.Now), tree.ErrDamaged)

			NoError(t, tree.Restart(t.Context(), l.DB))
			Equal(t, "a witness sees the restart", before.ConflictWith(grow(t, l, 301).Checkpoint, nil).Kind, "restart")
		})
	}
}

func TestAnEditedFullTileProvesNothing(t *testing.T) {
	l := logtest.Open(t)
	view := grow(t, l, 300)
	l.Exec(`update tiles set hashes = overlay(hashes placing sha256('') from 1) where level = 0 and n = 0`)
	_, err := view.Inclusion(t.Context(), 7)
	WantError(t, err, tree.ErrDamaged)
}
