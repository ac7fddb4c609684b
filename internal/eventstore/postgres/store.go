// Package postgres keeps the event log in a Postgres table.
package postgres

import (
	"context"
	"fmt"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
)

const callTimeout = 5 * time.Second

// Store is an eventstore.Store.
type Store struct {
	db     *database.DB
	writer groupWriter
	tails  database.Gatherer[eventstore.Place, []eventstore.Record]
}

// New returns the log in a migrated database.
func New(db *database.DB) *Store {
	s := &Store{db: db, writer: groupWriter{db: db}}
	s.tails.Query = s.readTails
	return s
}

// Append implements eventstore.Store.
func (s *Store) Append(ctx context.Context, records []eventstore.Record) error {
	if len(records) > 0 && records[len(records)-1].Revision > math.MaxInt64 { // it would fail its whole group
		return fmt.Errorf("%s has no revision left", records[0].Stream)
	}
	select {
	case err := <-s.writer.submit(ctx, records):
		return err
	case <-ctx.Done():
		return eventstore.Unavailable(ctx.Err())
	}
}

// Confirm implements eventstore.Store. A commit that was cancelled while it waited for a
// synchronous standby is visible on the primary alone. A later commit waits for that one too.
func (s *Store) Confirm(ctx context.Context) error { return s.Append(ctx, nil) }

// Read implements eventstore.Store.
func (s *Store) Read(ctx context.Context, stream string, from uint64) iter.Seq2[eventstore.Record, error] {
	return eventstore.ReadPages(from, func(next uint64) ([]eventstore.Record, error) {
		if next == from && from <= math.MaxInt64 { // a larger one would fail the whole query
			tail, err := s.tails.Ask(ctx, eventstore.Place{Stream: stream, Revision: from})
			if err != nil {
				return nil, eventstore.Unavailable(err)
			}
			if len(tail) < eventstore.LongTail {
				return tail, nil
			}
		}
		return s.query(ctx, `where stream = $1 and revision >= $2 order by revision limit $3`, stream, next, eventstore.PageSize)
	})
}

func (s *Store) readTails(ctx context.Context, from []eventstore.Place) ([][]eventstore.Record, error) {
	tails, n := make([][]eventstore.Record, len(from)), 0
	streams, revisions := columnsOf(from)
	return tails, s.JoinTails(ctx, eventstore.Join{
		From: `unnest((select $1::text[]), (select $2::bigint[])) with ordinality as asked (s, r, n)`, Args: []any{streams, revisions},
		Columns: `n`, Into: []any{&n},
	}, func(record eventstore.Record) { tails[n-1] = append(tails[n-1], record) })
}

// JoinTails implements eventstore.Joiner.
func (s *Store) JoinTails(ctx context.Context, join eventstore.Join, visit func(eventstore.Record)) error {
	rows := s.db.Query(ctx, `select `+columns+`, `+join.Columns+` from `+join.From+`, lateral (
		select * from events where stream = s and revision >= r order by revision limit `+strconv.Itoa(eventstore.LongTail)+`) events`,
		join.Args...)
	defer rows.Close()
	for rows.Next() {
		record, err := scanRecord(rows, join.Into...)
		if err != nil {
			return err
		}
		visit(record)
	}
	return rows.Err()
}

func columnsOf(places []eventstore.Place) (streams []string, revisions []uint64) {
	for _, place := range places {
		streams, revisions = append(streams, place.Stream), append(revisions, place.Revision)
	}
	return streams, revisions
}

// Last implements eventstore.Store.
func (s *Store) Last(ctx context.Context, stream string) (eventstore.Record, error) {
	page, err := s.query(ctx, `where stream = $1 and revision >= 0 order by revision desc limit 1`, stream)
	if err != nil {
		return eventstore.Record{}, err
	}
	if len(page) == 0 {
		return eventstore.Record{}, eventstore.ErrEmpty
	}
	return page[0], nil
}

// Fetch implements eventstore.Store.
func (s *Store) Fetch(ctx context.Context, places []eventstore.Place) (map[eventstore.Place]eventstore.Record, error) {
	streams, revisions := columnsOf(places)
	// The limit keeps the planner to one look-up in the index for each place, even while the table is small.
	page, err := s.queryFrom(ctx, `unnest($1::text[], $2::bigint[]) as place (s, r),
		lateral (select * from events where stream = s and revision = r limit 1) events`, streams, revisions)
	found := make(map[eventstore.Place]eventstore.Record, len(page))
	for _, record := range page {
		found[record.Place()] = record
	}
	return found, err
}

// FetchAt implements eventstore.Store.
func (s *Store) FetchAt(ctx context.Context, positions []eventstore.Position) ([]eventstore.Record, error) {
	return s.query(ctx, `where position = any($1) order by position`, commitsOf(positions))
}

// QueueDelete adds the deletion of events to a caller's own transaction. It is for those that the archive holds.
func QueueDelete(commit *pgx.Batch, positions []eventstore.Position) {
	commit.Queue(`delete from events where position = any($1)`, commitsOf(positions))
}

func commitsOf(positions []eventstore.Position) (commits []uint64) {
	for _, at := range positions {
		if at.Commit <= math.MaxInt64 && at.Prepare == 0 {
			commits = append(commits, at.Commit)
		}
	}
	return commits
}

// Head implements eventstore.Store.
func (s *Store) Head(ctx context.Context) (eventstore.Position, error) {
	var head eventstore.Position
	if err := s.db.QueryRow(ctx, `select coalesce(max(position), 0) from events`).Scan(&head.Commit); err != nil {
		return head, eventstore.Unavailable(err)
	}
	return head, nil
}

// ReadAll implements eventstore.Store.
func (s *Store) ReadAll(ctx context.Context, after eventstore.Position) (eventstore.Batch, error) {
	page, err := s.pageFrom(ctx, after.Commit+1)
	if len(page) == 0 {
		return eventstore.Batch{End: after}, err
	}
	return eventstore.Batch{Records: page, End: page[len(page)-1].Position}, nil
}

// pageFrom hides its argument from the planner, which would otherwise plan each poll anew.
func (s *Store) pageFrom(ctx context.Context, position uint64) ([]eventstore.Record, error) {
	return s.query(ctx, `where position >= (select $1::bigint) order by position limit `+strconv.Itoa(eventstore.PageSize), position)
}

func (s *Store) query(ctx context.Context, clauses string, args ...any) ([]eventstore.Record, error) {
	return s.queryFrom(ctx, "events "+clauses, args...)
}

func (s *Store) queryFrom(ctx context.Context, source string, args ...any) ([]eventstore.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	rows := s.db.Query(ctx, `select `+columns+` from `+source, args...)
	page, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (eventstore.Record, error) { return scanRecord(row) })
	if err != nil {
		return nil, eventstore.Unavailable(err)
	}
	return page, nil
}

const columns = `position, stream, revision, id, type, metadata, data, packed`

// scanRecord reads a negative number, which only damage can be, as 0. Failing on it would stop every reader.
func scanRecord(row pgx.CollectableRow, more ...any) (r eventstore.Record, err error) {
	var (
		position, revision int64
		packed             pgtype.DriverBytes
	)
	err = row.Scan(append([]any{&position, &r.Stream, &revision, &r.ID, &r.Type, &r.Metadata, &r.Data, &packed}, more...)...)
	metadata, data := unpack(packed)
	if r.Metadata == nil {
		r.Metadata = metadata
	}
	if r.Data == nil {
		r.Data = data
	}
	r.Position.Commit, r.Revision = uint64(max(position, 0)), uint64(max(revision, 0))
	return r, err
}
