package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

var errDiverged = errors.New("the state in hand is not of this stream")

// loaded is a user as of some end of their stream. The zero value is one that is not loaded.
type loaded struct {
	user *user.User
	streamEnd
	key *seal.Box
	// snapshotAt is the stream's length at its last snapshot, as far as this replica knows.
	snapshotAt uint64
	// finding is the last damage that was folded in.
	finding *events.Damage
}

func emptyStream(userID id.User, key *seal.Box) loaded {
	return loaded{user: user.New(userID), streamEnd: streamEnd{tip: events.Tip{Stream: events.UserStream(userID)}}, key: key}
}

func (l loaded) with(decided []events.Event, at time.Time) loaded {
	l.user = l.user.Clone()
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

// catchUp returns the stream's current state, starting from cached if that is of use. With an
// error it returns as far as it came, so a stream too long for one request is loaded by several.
func (j *Journal) catchUp(ctx context.Context, userID id.User, cached loaded) (current loaded, err error) {
	defer func() { j.reportDamage(ctx, cached, current, err) }()
	if cached.tip.Length > 0 && !cached.lacksKey() {
		// If the archive has passed the cached state and is away, the base does without it.
		if current, err = j.foldTail(ctx, cached, everyStep); !errors.Is(err, errDiverged) && !errors.Is(err, files.ErrUnreachable) {
			return current, err
		}
	} else if _, joins := j.Live.(eventstore.Joiner); joins && cached.tip.Length == 0 {
		if current, err = j.loadAtOnce(ctx, userID); !errors.Is(err, errDiverged) {
			return current, err
		}
	}

	// The key is read before the stream: if an erasure took it, the stream then says so.
	saved, err := j.saved(ctx, userID)
	if err != nil {
		return cached, err
	}
	current, err = j.foldFirst(ctx, starts(emptyStream(userID, saved.Key), cached, saved), everyStep)
	if err != nil && current.follows == nil { // it stands on no sound record
		return loaded{}, err
	}
	return current, err
}

// starts yields the states to go on from, the best first.
// It skips a snapshot that is older than the base, since the events after it may be archived.
func starts(empty, cached loaded, saved saved) iter.Seq[loaded] {
	return func(yield func(loaded) bool) {
		start, based := fromSnapshot(empty, saved.Snapshot), lengthOf(saved.Base)
		if empty.key == nil && cached.tip.Length > 0 && cached.lacksKey() {
			start = cached
		}
		if start.tip.Length > 0 && start.tip.Length >= based && !yield(start) {
			return
		}
		if start = fromBase(empty, saved.Base); start.tip.Length > 0 && !yield(start) {
			return
		}
		yield(empty)
	}
}

// foldFirst goes on from the first of the starts that the stream has not diverged from.
func (j *Journal) foldFirst(ctx context.Context, starts iter.Seq[loaded], wanted func(events.Step) bool) (l loaded, err error) {
	for start := range starts {
		if l, err = j.foldTail(ctx, start, wanted); !errors.Is(err, errDiverged) {
			break
		}
	}
	return l, err
}

func everyStep(events.Step) bool { return true }

// foldTail applies what follows l, while it is wanted.
// It reads l's own last event too, to notice a store that was restored to an earlier time.
func (j *Journal) foldTail(ctx context.Context, l loaded, wanted func(events.Step) bool) (loaded, error) {
	return j.fold(l, j.Store.Read(ctx, l.tip.Stream, l.anchor()), wanted)
}

// anchor is the revision from which to read on.
func (l loaded) anchor() uint64 { return max(l.tip.Length, 1) - 1 }

func (j *Journal) fold(l loaded, tail iter.Seq2[eventstore.Record, error], wanted func(events.Step) bool) (loaded, error) {
	shared, anchored := l.user, l.tip.Length == 0
	for record, err := range tail {
		if err != nil {
			return l.withoutKeyIfErased(), err
		}
		end := endAt(record)
		if anchored {
			if l.user == shared {
				l.user = shared.Clone()
			}
			step, err := j.chain.Read(l.tip, record, events.Keys{Person: l.key})
			if err != nil || !wanted(step) {
				return l.withoutKeyIfErased(), err
			}
			l.apply(step)
		} else if !bytes.Equal(withTip(end.tip, nil), withTip(l.tip, nil)) {
			break
		}
		l.streamEnd, anchored = end, true
	}
	if !anchored {
		return loaded{}, errDiverged
	}
	return l.withoutKeyIfErased(), nil
}

// apply folds in an authentic event. Any other only marks the account as damaged.
func (l *loaded) apply(s events.Step) {
	switch {
	case s.Authentic:
		if l.user.Apply(s.Event, s.At); s.Damage != nil {
			l.user.ApplyDamage(0)
		}
	case l.key == nil && !l.user.Exists() && s.Damage.Foreign: // another service's stream is no user of ours
		return
	default:
		l.user.ApplyDamage(s.Revision+1-l.tip.Length, familiesNamedIn(s.Record)...)
	}
	l.finding = cmp.Or(s.Damage, l.finding)
}
