// Package maintenance holds the work that spans a whole deployment: archiving, replacing keys, restoring,
// rebuilding, and forgetting unused numbers. Each job may be interrupted and run again.
package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/relay"
)

// Readers is everything that follows the log.
type Readers struct {
	DB         *database.DB
	Events     eventstore.Store
	ReadModels *projections.ReadModels
	Tree       *tree.Tree
	Queue      relay.Queue
	Now        func() time.Time
}

// Lag returns the age of the oldest event that a reader has yet to handle. Messages that Kafka refuses do not count.
func (r Readers) Lag(ctx context.Context, name subscription.Name) (time.Duration, error) {
	at, err := r.bookmark(ctx, name)
	if err != nil {
		return 0, err
	}
	lag, err := subscription.Lag(ctx, r.Events, at, r.Now())
	if err != nil || name != subscription.Relay {
		return lag, err
	}
	_, waited, err := r.Queue.ForKafka(ctx)
	return max(lag, waited), err
}

func (r Readers) bookmark(ctx context.Context, name subscription.Name) (eventstore.Position, error) {
	if name == subscription.Projector {
		return r.ReadModels.Bookmark(ctx, projections.SessionsModel)
	}
	if name != subscription.Tree {
		return subscription.Bookmark(ctx, r.DB, name)
	}
	head, err := r.Tree.Head(ctx)
	if errors.Is(err, tree.ErrNotBegun) {
		err = nil
	}
	return head.Position, err
}

func (r Readers) slowest(ctx context.Context) (at eventstore.Position, name string, err error) {
	at, err = r.bookmark(ctx, subscription.Tree)
	name = "the tree"
	relayed, relayErr := r.bookmark(ctx, subscription.Relay)
	if relayed.Before(at) {
		at, name = relayed, "the relay"
	}
	for _, model := range r.ReadModels.Names() {
		projected, modelErr := r.ReadModels.Bookmark(ctx, model)
		if err = cmp.Or(err, modelErr); projected.Before(at) {
			at, name = projected, "the read model "+model
		}
	}
	return at, name, cmp.Or(err, relayErr)
}

// CheckBookmarks refuses a log that ends before what was already read of it.
// The readers would skip the next events, revocations among them.
func (r Readers) CheckBookmarks(ctx context.Context) error {
	projected, projectorErr := r.ReadModels.FurthestBookmark(ctx)
	relayed, relayErr := subscription.Bookmark(ctx, r.DB, subscription.Relay)
	head, headErr := r.Events.Head(ctx)
	if err := errors.Join(projectorErr, relayErr, headErr); err != nil {
		return err
	}
	if head.Before(projected) || head.Before(relayed) {
		return fmt.Errorf("the event log ends at %s, but the projector has read to %s and the relay to %s: this is another log, "+
			"or it was restored to an earlier time; if that is meant, run `identity projections rebuild`", head, projected, relayed)
	}
	return nil
}

// Rebuild makes the read models again, and brings back any reader that is beyond the log's end.
func (r Readers) Rebuild(ctx context.Context, progress func(share float64)) error {
	if err := r.ReadModels.Rebuild(ctx, progress); err != nil {
		return err
	}
	return errors.Join(subscription.Rewind(ctx, r.DB, r.Events, subscription.Relay),
		subscription.Rewind(ctx, r.DB, r.Events, subscription.Recorder), subscription.Rewind(ctx, r.DB, r.Events, subscription.Detector))
}
