// Package projections builds the read models from the log, and answers queries from them.
package projections

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/keys/vault"
)

const barrierTimeout = 2 * time.Second

// ReadModels is the read side. Its queries see every write that was acknowledged before them.
type ReadModels struct {
	db        *pgxpool.Pool
	store     eventstore.Store
	vault     *vault.Vault
	now       func() time.Time
	progress  progress
	feedPages singleflight.Group
	// stalled is when the barrier last timed out.
	stalled atomic.Pointer[time.Time]
}

// New returns the read models in a migrated database.
func New(db *pgxpool.Pool, store eventstore.Store, vault *vault.Vault, now func() time.Time) *ReadModels {
	return &ReadModels{db: db, store: store, vault: vault, now: now, progress: progress{db: db, hints: make(chan struct{}, 1)}}
}

// barrier waits until the projector has reached the head of the log as it is now.
func (m *ReadModels) barrier(ctx context.Context) error {
	head, err := m.store.Head(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, barrierTimeout)
	defer cancel()
	at, reached := m.progress.await(ctx, &m.progress.checkpoint, func(at eventstore.Position) bool { return !at.Before(head) })
	if !reached {
		m.stalled.Store(new(time.Now()))
		return fmt.Errorf("%w: the projector is at %s and the log at %s", fault.Unavailable, at, head)
	}
	return nil
}
