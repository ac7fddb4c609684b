package archive

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/eventstore"
)

const (
	// parallelFiles hides the delay of a remote store.
	parallelFiles = 8
	// footerSize is more than a full file's footer takes.
	footerSize = 64 << 10
)

// stream yields a stream's archived records from a revision on.
func (a *Archive) stream(ctx context.Context, name string, from uint64) iter.Seq2[eventstore.Record, error] {
	return func(yield func(eventstore.Record, error) bool) {
		holding, err := a.holding(ctx, name)
		if err == nil && from > 0 {
			holding, err = a.skipTo(ctx, holding, eventstore.Place{Stream: name, Revision: from})
		}
		for some := range slices.Chunk(holding, parallelFiles) {
			var records []eventstore.Record
			records, err = inEach(ctx, some, func(ctx context.Context, f File) ([]eventstore.Record, error) {
				return a.streamIn(ctx, f, name)
			})
			for _, record := range records {
				if record.Revision >= from && !yield(record, nil) {
					return
				}
			}
			if err != nil {
				break
			}
		}
		if err != nil {
			yield(eventstore.Record{}, err)
		}
	}
}

// skipTo leaves out the files that end before a place. It bisects them, and tries the newest first.
func (a *Archive) skipTo(ctx context.Context, holding []File, place eventstore.Place) ([]File, error) {
	low, high := 0, len(holding)-1
	for probe := high; low < high; probe = (low + high + 1) / 2 {
		records, err := a.streamIn(ctx, holding[probe], place.Stream)
		if err != nil {
			return nil, err
		}
		if records[0].Revision <= place.Revision {
			low = probe
		} else {
			high = probe - 1
		}
	}
	return holding[low:], nil
}

func (a *Archive) streamIn(ctx context.Context, f File, stream string) ([]eventstore.Record, error) {
	read := func(offset, length int64) ([]byte, error) { return a.files.Read(ctx, f.Name, offset, length) }
	return streamOf(f, &window{read: read}, stream)
}

// streamOf reads the file's footer, and then only the groups of rows that can hold the stream.
func streamOf(f File, w *window, stream string) (found []eventstore.Record, err error) {
	if err := w.moveTo(max(0, f.Size-footerSize), footerSize); err != nil {
		return nil, err
	}
	err = decode(f, w, func(rows parquet.RowGroup, group *format.RowGroup) (from, until int64, _ error) {
		if bounds := group.Columns[streamColumn].MetaData.Statistics; stream < string(bounds.MinValue) || stream > string(bounds.MaxValue) {
			return 0, 0, nil
		}
		if err := w.moveTo(group.FileOffset, group.TotalCompressedSize); err != nil {
			return 0, 0, err
		}
		return rowsWith(rows, streamColumn, func(v parquet.Value) bool { return string(v.ByteArray()) == stream })
	}, func(record eventstore.Record) {
		if record.Stream == stream {
			found = append(found, record)
		}
	})
	if err == nil && len(found) == 0 {
		err = f.damaged("it lacks the events of " + stream)
	}
	return found, err
}

// at returns the archived records at those of the positions that have one.
func (a *Archive) at(ctx context.Context, positions []eventstore.Position) ([]eventstore.Record, error) {
	wanted := map[uint64]bool{}
	for _, position := range positions {
		wanted[position.Commit] = position.Prepare == 0
	}
	holding, err := a.list(ctx, `where number in (select (select number from archive_files where until >= wanted order by until limit 1)
		from unnest($1::bytea[]) wanted)`, positions)
	if err != nil {
		return nil, err
	}
	return inEach(ctx, holding, func(ctx context.Context, f File) (found []eventstore.Record, _ error) {
		if records := a.opened.recordsOf(f); records != nil { // as when a feed checks its cursor
			for _, record := range records {
				if wanted[record.Position.Commit] {
					found = append(found, record)
				}
			}
			return found, nil
		}
		content, err := a.download(ctx, f)
		if err != nil {
			return nil, err
		}
		err = decode(f, bytes.NewReader(content), func(group parquet.RowGroup, _ *format.RowGroup) (from, until int64, _ error) {
			return rowsWith(group, positionColumn, func(v parquet.Value) bool { return wanted[v.Uint64()] })
		}, func(record eventstore.Record) {
			if wanted[record.Position.Commit] {
				found = append(found, record)
			}
		})
		return found, err
	})
}

// inEach searches files side by side, and returns what it found in their order.
func inEach(
	ctx context.Context, some []File, search func(context.Context, File) ([]eventstore.Record, error),
) ([]eventstore.Record, error) {
	found := make([][]eventstore.Record, len(some))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFiles)
	for i, f := range some {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				found[i], err = search(ctx, f)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

// window answers the Parquet reader's many small reads from one large one.
type window struct {
	read   func(offset, length int64) ([]byte, error)
	offset int64
	part   []byte
}

func (w *window) moveTo(offset, length int64) (err error) {
	w.offset = offset
	w.part, err = w.read(offset, length)
	return err
}

func (w *window) ReadAt(into []byte, offset int64) (int, error) {
	if offset < w.offset || offset+int64(len(into)) > w.offset+int64(len(w.part)) {
		if err := w.moveTo(offset, int64(len(into))); err != nil {
			return 0, err
		}
	}
	return bytes.NewReader(w.part).ReadAt(into, offset-w.offset)
}
