package archive

import (
	"bytes"
	"context"
	"iter"
	"math"
	"slices"

	"pin.internal/identity/internal/eventstore"
)

// Log is the whole log: a Postgres store, and the archive for what has left it.
//
// It asks the store first, and the archive only for what that lacks. A file is listed in the same commit that deletes its
// events, so nothing is missed between the two. Where both have an event, the store's counts, since that is what commands see.
type Log struct {
	eventstore.Store
	Archive *Archive
}

// Read implements eventstore.Store.
func (l Log) Read(ctx context.Context, stream string, from uint64) iter.Seq2[eventstore.Record, error] {
	return func(yield func(eventstore.Record, error) bool) {
		next := from
		fillUpTo := func(revision uint64) bool {
			for record, err := range l.Archive.stream(ctx, stream, next) {
				if err == nil && record.Revision >= revision {
					break
				}
				if !yield(record, err) || err != nil {
					return false
				}
			}
			return true
		}
		for record, err := range l.Store.Read(ctx, stream, from) {
			if err == nil && record.Revision > next && !fillUpTo(record.Revision) || !yield(record, err) || err != nil {
				return
			}
			next = record.Revision + 1
		}
		if next == 0 { // deleting the event that stayed must not make an account look new
			fillUpTo(math.MaxUint64)
		}
	}
}

// Fetch implements eventstore.Store.
func (l Log) Fetch(ctx context.Context, places []eventstore.Place) (map[eventstore.Place]eventstore.Record, error) {
	found, err := l.Store.Fetch(ctx, places)
	if err != nil {
		return nil, err
	}
	lacking := map[string][]uint64{}
	for _, place := range places {
		if _, there := found[place]; !there {
			lacking[place.Stream] = append(lacking[place.Stream], place.Revision)
		}
	}
	for stream, revisions := range lacking {
		last := slices.Max(revisions)
		for record, err := range l.Archive.stream(ctx, stream, slices.Min(revisions)) {
			if err != nil {
				return nil, err
			}
			if slices.Contains(revisions, record.Revision) {
				found[record.Place()] = record
			}
			if record.Revision >= last {
				break
			}
		}
	}
	return found, nil
}

// FetchAt implements eventstore.Store.
func (l Log) FetchAt(ctx context.Context, positions []eventstore.Position) ([]eventstore.Record, error) {
	live, err := l.Store.FetchAt(ctx, positions)
	lacking := slices.DeleteFunc(slices.Clone(positions), func(at eventstore.Position) bool {
		return slices.ContainsFunc(live, func(r eventstore.Record) bool { return r.Position == at })
	})
	if err != nil || len(lacking) == 0 {
		return live, err
	}
	archived, err := l.Archive.at(ctx, lacking)
	return merged(live, archived), err
}

// ReadAll implements eventstore.Store.
func (l Log) ReadAll(ctx context.Context, after eventstore.Position) (eventstore.Batch, error) {
	live, err := l.Store.ReadAll(ctx, after)
	if gapless := live.End.Commit-after.Commit == uint64(len(live.Records)); err != nil || gapless {
		return live, err
	}
	f, err := l.Archive.following(ctx, after)
	if err != nil || f.Number == 0 {
		return live, err
	}
	batch, err := l.Archive.page(ctx, f, after)
	if err != nil {
		return eventstore.Batch{}, err
	}
	if len(live.Records) == eventstore.PageSize && live.End.Before(batch.End) {
		batch.End = live.End
	}
	batch.Records = merged(live.Records, batch.Records)
	return batch.Through(batch.End), nil
}

// Subscribe implements eventstore.Store. Only a reader that starts again from the beginning is behind the horizon.
func (l Log) Subscribe(ctx context.Context, after eventstore.Position) iter.Seq2[eventstore.Batch, error] {
	return func(yield func(eventstore.Batch, error) bool) {
		newest, err := l.Archive.Newest(ctx)
		if err != nil {
			yield(eventstore.Batch{}, err)
			return
		}
		at := after
		for batch, err := range eventstore.Between(ctx, l, after, newest.Until) {
			if !yield(batch, err) || err != nil {
				return
			}
			at = batch.End
		}
		l.Store.Subscribe(ctx, at)(yield)
	}
}

// merged returns both in log order. Of two that are the same it keeps the archived one, which knows the hash before it.
func merged(live, archived []eventstore.Record) []eventstore.Record {
	all := slices.Concat(live, archived)
	slices.SortStableFunc(all, byPosition)
	for i := 1; i < len(all); i++ {
		if same(all[i-1], all[i]) {
			all[i-1] = all[i]
		}
	}
	return slices.CompactFunc(all, func(a, b eventstore.Record) bool { return a.Position == b.Position })
}

func same(a, b eventstore.Record) bool {
	return a.Position == b.Position && a.Place() == b.Place() && a.ID == b.ID && a.Type == b.Type &&
		bytes.Equal(a.Metadata, b.Metadata) && bytes.Equal(a.Data, b.Data)
}
