// Package tree keeps a Merkle tree over the log's events, and signs its checkpoints. With an earlier
// checkpoint, someone who holds no secret of the service can tell that the log has only grown.
//
// The tree only grows from what its last checkpoint covers. Nothing computes it again, except a Restart under a new name.
package tree

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/wait"
)

// Errors of the tree.
var (
	ErrDamaged  = errors.New("the tree is damaged")
	ErrNotBegun = fmt.Errorf("%w: no replica has begun the tree yet", fault.Unavailable)
)

// Tree is the one in a database.
type Tree struct {
	db      *database.DB
	store   eventstore.Store
	keys    *keyring.Keyring
	archive files.Store
}

// New returns the tree in a migrated database.
func New(db *database.DB, store eventstore.Store, keys *keyring.Keyring, archive files.Store) *Tree {
	return &Tree{db.Share(1), store, keys, archive}
}

// Head is the live tree's latest checkpoint.
type Head struct {
	checkpoint.Checkpoint
	number int
}

// Head fails with ErrDamaged unless the service signed it.
func (t *Tree) Head(ctx context.Context) (h Head, err error) {
	var (
		signed   string
		unsigned []byte
	)
	err = t.db.QueryRow(ctx, `select number, position, checkpoint from trees order by number desc limit 1`).
		Scan(&h.number, &unsigned, &signed)
	switch {
	case errors.Is(err, pgx.ErrNoRows) || database.HasCode(err, database.UndefinedTable):
		return h, fmt.Errorf("%w: its checkpoint was deleted", ErrDamaged)
	case err != nil:
		return h, err
	case signed == "":
		return h, ErrNotBegun
	}
	if h.Checkpoint, err = checkpoint.Parse(signed); err != nil || !t.isOurs(h.Checkpoint) {
		return h, fmt.Errorf("%w: its checkpoint is not signed by a key of this service", ErrDamaged)
	}
	if h.Undated && h.Position.ScanBytes(unsigned) != nil || uint64(h.N) > h.Position.Commit {
		return h, fmt.Errorf("%w: it has more leaves than the log had events", ErrDamaged)
	}
	return h, nil
}

// VerifierKey returns the public key of a tree's checkpoints, as c2sp.org/signed-note writes it.
func (t *Tree) VerifierKey(origin string) (string, error) {
	s, err := newSigner(origin, t.keys.Current().Checkpoints)
	return s.verifierKey, err
}

// Await returns true once a fresh checkpoint covers the log as it is now. It gives up soon, or at once if no replica runs.
func (t *Tree) Await(ctx context.Context, now time.Time) (covered bool) {
	ctx, cancel := context.WithTimeout(ctx, 8*growEvery)
	defer cancel()
	until, err := t.store.Head(ctx)
	for ; err == nil; wait.For(ctx, growEvery/20) {
		var h Head
		if h, err = t.Head(ctx); errors.Is(err, ErrNotBegun) {
			err = nil
		}
		covered = h.Note != "" && !h.Position.Before(until)
		if running, _ := subscription.IsRunning(ctx, t.db, subscription.Tree); !running || covered && !h.IsStale(now) {
			break
		}
	}
	return covered
}

// SignAgain puts the latest checkpoint under the newest keys. It leaves a damaged tree as it is.
func (t *Tree) SignAgain(ctx context.Context) error {
	for {
		h, err := t.Head(ctx)
		if errors.Is(err, ErrDamaged) || errors.Is(err, ErrNotBegun) {
			return nil
		}
		if err == nil {
			err = t.advance(ctx, h, h, nil)
		}
		if !errors.Is(err, errMoved) {
			return err
		}
	}
}

// Restart gives the live tree up. A replica then begins one under a new name, over the log as it is by then.
func Restart(ctx context.Context, db *database.DB) error {
	_, err := db.Exec(ctx, `insert into trees (number)
		select coalesce(greatest((select max(number) from trees), (select max(tree) from tiles)), 0) + 1`)
	return err
}
