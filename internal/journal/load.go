package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/user"
)

var (
	// ErrKeyLost means that a user who was not erased has no key in the vault.
	ErrKeyLost = errors.New("the vault has no key for a user who was not erased: restore its row from a backup")

	errDiverged = errors.New("the state in hand is not of this stream")
)

// loaded is a user as of a tip. The zero value is one that is not loaded.
type loaded struct {
	user *user.User
	tip  events.Tip
	key  *seal.Box
	// snapshotAt is the stream's length at its last snapshot, as far as this replica knows.
	snapshotAt uint64
}

func (l loaded) with(decided []events.Event, at time.Time, tip events.Tip) loaded {
	l.user, l.tip = l.user.Clone(), tip
	for _, event := range decided {
		l.user.Apply(event, at)
	}
	return l.withoutKeyIfErased()
}

func (l loaded) withoutKeyIfErased() loaded {
	if l.user.Profile().Erased {
		l.key = nil
	}
	return l
}

// catchUp returns the stream's current state, starting from cached if that is of use.
func (j *Journal) catchUp(ctx context.Context, userID id.User, cached loaded) (loaded, error) {
	if cached.tip.Length > 0 {
		current, err := j.foldTail(ctx, cached)
		if err == nil {
			return current, nil
		}
		if !errors.Is(err, errDiverged) {
			return cached, err
		}
	}

	// The key is read before the stream: if an erasure took it, the stream then says so.
	key, snapshot, err := j.Vault.KeyAndSnapshot(ctx, userID)
	if err != nil {
		return loaded{}, err
	}
	empty := loaded{user: user.New(userID), tip: events.Tip{Stream: events.UserStream(userID)}, key: key}
	current, err := j.foldTail(ctx, fromSnapshot(empty, snapshot))
	if errors.Is(err, errDiverged) {
		current, err = j.foldTail(ctx, empty)
	}
	if err != nil {
		return loaded{}, err
	}
	if key == nil && current.user.Exists() && !current.user.Profile().Erased {
		return loaded{}, fmt.Errorf("user %s: %w", userID, ErrKeyLost)
	}
	return current, nil
}

// foldTail applies what follows l, checking the chain as it goes. It reads l's
// own last event too, to notice a store that was restored to an earlier time.
func (j *Journal) foldTail(ctx context.Context, l loaded) (loaded, error) {
	shared, anchored := l.user, l.tip.Length == 0
	for record, err := range j.Store.Read(ctx, l.tip.Stream, max(l.tip.Length, 1)-1) {
		if err != nil {
			return loaded{}, err
		}
		if !anchored {
			if at, err := events.TipAt(record); err != nil || !bytes.Equal(at.Hash, l.tip.Hash) {
				break
			}
			anchored = true
			continue
		}
		if l.user == shared {
			l.user = shared.Clone()
		}
		if err := j.fold(&l, record); err != nil {
			return loaded{}, err
		}
	}
	if !anchored {
		return loaded{}, errDiverged
	}
	return l.withoutKeyIfErased(), nil
}

func (j *Journal) fold(l *loaded, record eventstore.Record) (err error) {
	if l.tip, err = j.Chain.Follow(l.tip, record); err != nil {
		return err
	}
	stored, err := events.Decode(record)
	if err != nil {
		return err
	}
	if err := events.Open(stored.Event, l.key); err != nil {
		return fmt.Errorf("event %d of %s: %w", record.Revision, record.Stream, err)
	}
	l.user.Apply(stored.Event, stored.At)
	return nil
}
