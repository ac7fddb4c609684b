package archive

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"pin.internal/identity/internal/archive/files"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// groupSize is how many rows must be read to find one stream in a file.
const groupSize = 1024

// row is a record as a file holds it. The columns are released, and docs/archive.md describes them.
type row struct {
	Stream     string   `parquet:"stream,zstd"`
	Position   int64    `parquet:"position,delta,zstd"`
	Revision   int64    `parquet:"revision,delta,zstd"`
	Prepare    int64    `parquet:"prepare_offset,delta,zstd"`
	EventID    [16]byte `parquet:"event_id,uuid,uncompressed"`
	Type       string   `parquet:"type,dict,zstd"`
	OccurredOn int32    `parquet:"occurred_on,date,delta,zstd"`
	Envelope   string   `parquet:"envelope,zstd"`
	Data       string   `parquet:"data,zstd"`
	// Hash is empty if the metadata was garbled. Envelope then holds all of it.
	Hash []byte `parquet:"hash,zstd"`
	// Previous is there only if the event before this one is in an earlier file.
	Previous []byte `parquet:"previous_hash,zstd"`
}

// The columns that are searched, by their place in row.
const streamColumn, positionColumn = 0, 1

func rowOf(r eventstore.Record, at time.Time) row {
	envelope, hash := events.SplitMetadata(r.Metadata)
	return row{
		Stream: r.Stream, Position: int64(r.Position.Commit), Prepare: int64(r.Position.Prepare - r.Position.Commit),
		Revision: int64(r.Revision), EventID: r.ID, Type: r.Type, OccurredOn: int32(max(at.Unix(), 0) / (24 * 60 * 60)),
		Envelope: string(envelope), Data: string(r.Data), Hash: hash, Previous: r.Previous,
	}
}

func (r row) record() eventstore.Record {
	record := eventstore.Record{
		ID: r.EventID, Stream: r.Stream, Revision: uint64(r.Revision), Type: r.Type, Data: []byte(r.Data),
		Metadata: events.JoinMetadata([]byte(r.Envelope), r.Hash),
		Position: eventstore.Position{Commit: uint64(r.Position), Prepare: uint64(r.Position + r.Prepare)},
	}
	if len(r.Previous) > 0 {
		record.Previous = slices.Clone(r.Previous)
	}
	return record
}

// encode takes records in the order of byStream.
func encode(records []eventstore.Record) ([]byte, error) {
	var content bytes.Buffer
	options := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(groupSize), parquet.DataPageStatistics(false)}
	for _, column := range []string{"event_id", "envelope", "data", "hash", "previous_hash"} {
		options = append(options, parquet.SkipPageBounds(column))
	}
	writer, rows := parquet.NewGenericWriter[row](&content, options...), make([]row, 0, groupSize)
	for group := range slices.Chunk(records, groupSize) {
		rows = rows[:0]
		for _, record := range group {
			rows = append(rows, rowOf(record, timeOf(record)))
		}
		if _, err := writer.Write(rows); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return content.Bytes(), err
}

// timeOf is zero for a garbled record.
func timeOf(record eventstore.Record) time.Time {
	envelope, _ := events.EnvelopeOf(record)
	return envelope.At
}

func byStream(a, b eventstore.Record) int {
	return cmp.Or(strings.Compare(a.Stream, b.Stream), cmp.Compare(a.Revision, b.Revision))
}

func byPosition(a, b eventstore.Record) int { return a.Position.Compare(b.Position) }

// picker says which rows of a group are wanted.
type picker func(parquet.RowGroup, *format.RowGroup) (from, until int64, _ error)

func everyRow(group parquet.RowGroup, _ *format.RowGroup) (from, until int64, _ error) {
	return 0, group.NumRows(), nil
}

// rowsWith reads one column, and returns the rows from the first wanted value to the last.
func rowsWith(group parquet.RowGroup, column int, wanted func(parquet.Value) bool) (from, until int64, _ error) {
	reader, values := parquet.NewColumnChunkValueReader(group.ColumnChunks()[column]), make([]parquet.Value, 128)
	defer reader.Close()
	for read := int64(0); ; {
		n, err := reader.ReadValues(values)
		for _, value := range values[:n] {
			if read++; wanted(value) {
				until = read
			} else if until == 0 {
				from = read
			}
		}
		if errors.Is(err, io.EOF) {
			return from, until, nil
		} else if err != nil {
			return 0, 0, err
		}
	}
}

// decode shows visit the records that pick wants, in the order of byStream.
func decode(f File, content io.ReaderAt, pick picker, visit func(eventstore.Record)) (err error) {
	defer func() {
		if failure := recover(); failure != nil { // the library trusts what a file says of itself
			err = f.damaged(failure)
		} else if err != nil && !errors.Is(err, files.ErrUnreachable) && !errors.Is(err, files.ErrDamaged) {
			err = f.damaged(err)
		}
	}()
	file, err := parquet.OpenFile(content, f.Size,
		parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	for i, group := range file.RowGroups() {
		from, until, err := pick(group, &file.Metadata().RowGroups[i])
		if err != nil {
			return err
		} else if until <= from {
			continue
		}
		rows, reader := make([]row, min(until-from, groupSize)), parquet.NewGenericRowGroupReader[row](group)
		if err := reader.SeekToRow(from); err != nil {
			return err
		}
		n, err := reader.Read(rows)
		if _ = reader.Close(); int64(n) < until-from { // closing only frees buffers
			return cmp.Or(err, io.ErrUnexpectedEOF)
		}
		for _, r := range rows {
			visit(r.record())
		}
	}
	return nil
}
