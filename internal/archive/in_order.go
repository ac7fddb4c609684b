package archive

import (
	"bytes"
	"context"
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/throttle"
)

// A reader of the whole log takes a page at a time, so the files that it is in stay decoded for a while. Each takes some 40 MiB.
const (
	maxOpenFiles = 2
	keptOpenFor  = 10 * time.Second
)

type openFiles struct {
	mu sync.Mutex
	// recent has the last one that was used at its end.
	recent []*openFile
}

type openFile struct {
	number  int
	idle    *time.Timer
	loading throttle.Gate
	records atomic.Pointer[[]eventstore.Record]
}

func (o *openFiles) use(number int) *openFile {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.IndexFunc(o.recent, func(f *openFile) bool { return f.number == number })
	if i < 0 {
		f := &openFile{number: number, loading: throttle.NewGate(1, math.MaxInt16)}
		f.idle = time.AfterFunc(keptOpenFor, func() { o.drop(f) })
		i, o.recent = len(o.recent), append(o.recent, f)
	}
	f := o.recent[i]
	f.idle.Reset(keptOpenFor)
	if o.recent = append(slices.Delete(o.recent, i, i+1), f); len(o.recent) > maxOpenFiles {
		o.recent[0].idle.Stop()
		o.recent = slices.Delete(o.recent, 0, 1)
	}
	return f
}

// recordsOf returns nil unless the file is decoded already.
func (o *openFiles) recordsOf(f File) []eventstore.Record {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, open := range o.recent {
		if records := open.records.Load(); open.number == f.Number && records != nil {
			return *records
		}
	}
	return nil
}

func (o *openFiles) drop(f *openFile) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f.idle.Stop() // or the timer would keep the records in memory
	o.recent = slices.DeleteFunc(o.recent, func(other *openFile) bool { return other == f })
}

// page returns the next records of a file after a position, in log order.
func (a *Archive) page(ctx context.Context, f File, after eventstore.Position) (eventstore.Batch, error) {
	open := a.opened.use(f.Number)
	leave, err := open.loading.Enter(ctx)
	if err != nil {
		return eventstore.Batch{}, err
	}
	defer leave()
	if open.records.Load() == nil {
		records, err := a.inLogOrder(ctx, f)
		if err != nil {
			return eventstore.Batch{}, err
		}
		open.records.Store(&records)
	}
	all := *open.records.Load()
	rest := all[sort.Search(len(all), func(i int) bool { return after.Before(all[i].Position) }):]
	if len(rest) <= eventstore.PageSize {
		a.opened.drop(open)
		return eventstore.Batch{Records: slices.Clone(rest), End: f.Until}, nil
	}
	return eventstore.Batch{Records: slices.Clone(rest[:eventstore.PageSize]), End: rest[eventstore.PageSize-1].Position}, nil
}

func (a *Archive) inLogOrder(ctx context.Context, f File) ([]eventstore.Record, error) {
	content, err := a.download(ctx, f)
	if err != nil {
		return nil, err
	}
	records, last := make([]eventstore.Record, 0, min(f.Events, FileSize)), eventstore.Record{}
	if err := decode(f, bytes.NewReader(content), everyRow, func(record eventstore.Record) {
		if follows(record, last) {
			record.Previous = events.TipAt(last).Hash
		}
		records, last = append(records, record), record
	}); err != nil {
		return nil, err
	}
	slices.SortFunc(records, byPosition)
	return records, nil
}

func follows(record, earlier eventstore.Record) bool {
	return record.Stream == earlier.Stream && record.Revision == earlier.Revision+1 && earlier.Position.Before(record.Position)
}
