package subscription

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/wait"
)

// ErrLeaseLost means that another replica may be running the subscriber now.
var ErrLeaseLost = errors.New("the lease has passed to another replica")

// Lease is one replica's right to run a subscriber.
type Lease struct {
	db      *database.DB
	name    Name
	holder  string
	at      atomic.Pointer[eventstore.Position]
	renewed atomic.Pointer[time.Time]
}

// At returns the bookmark.
func (l *Lease) At() eventstore.Position { return *l.at.Load() }

// Check fails once the lease may have run out, as after a freeze. Call it
// before an effect that the bookmark's compare-and-swap cannot undo.
func (l *Lease) Check() error {
	if time.Since(*l.renewed.Load()) >= leaseLength {
		return ErrLeaseLost
	}
	return nil
}

// Holder is what the readers table holds while the lease is this replica's.
func (l *Lease) Holder() string { return l.holder }

// Advance moves the bookmark, if the lease is still held and nobody else has moved it.
func (l *Lease) Advance(ctx context.Context, to eventstore.Position) error {
	moved, err := l.db.Exec(ctx, `update readers set position = $4 where name = $1 and holder = $2 and position = $3`,
		l.name, l.holder, l.At(), to)
	if err != nil {
		return err
	}
	if moved.RowsAffected() == 0 {
		return ErrLeaseLost
	}
	l.at.Store(&to)
	return nil
}

// hold renews the lease while work runs, and then frees it.
func (l *Lease) hold(ctx context.Context, work func(context.Context, *Lease) error) error {
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewEvery)
		defer cancel()
		_, _ = l.db.Exec(ctx, `update readers set holder = null where name = $1 and holder = $2`, l.name, l.holder) // else it runs out
	}()
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return work(running, l) })
	group.Go(func() error {
		for wait.For(running, renewEvery) {
			if err := l.renew(running); err != nil {
				return err
			}
		}
		return running.Err()
	})
	return group.Wait()
}

func (l *Lease) renew(ctx context.Context) error {
	asked := time.Now()
	ctx, cancel := context.WithTimeout(ctx, leaseLength)
	defer cancel()
	renewed, err := l.db.Exec(ctx, `update readers set renewed_at = now() where name = $1 and holder = $2`, l.name, l.holder)
	if err != nil {
		return err
	}
	if renewed.RowsAffected() == 0 {
		return ErrLeaseLost
	}
	l.renewed.Store(&asked)
	return nil
}
