// Package postgres keeps the event log in a Postgres table.
package postgres

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"pin.internal/identity/internal/eventstore"
)

const (
	callTimeout = 5 * time.Second

	// Subscribers poll: NOTIFY would serialise commits a second time, and LISTEN
	// does not survive a connection pooler. The pause also fills their batches.
	busyPause = 10 * time.Millisecond
	idlePause = 20 * time.Millisecond
)

// Store is an eventstore.Store.
type Store struct {
	db     *pgxpool.Pool
	writer groupWriter
}

// New returns the log in a migrated database.
func New(db *pgxpool.Pool) *Store {
	return &Store{db: db, writer: groupWriter{db: db}}
}

// Append implements eventstore.Store.
func (s *Store) Append(ctx context.Context, records []eventstore.Record) error {
	select {
	case err := <-s.writer.submit(ctx, records):
		return err
	case <-ctx.Done():
		return eventstore.Unavailable(ctx.Err())
	}
}

// Read implements eventstore.Store.
func (s *Store) Read(ctx context.Context, stream string, from uint64) iter.Seq2[eventstore.Record, error] {
	return eventstore.ReadPages(from, func(from uint64) ([]eventstore.Record, error) {
		return s.query(ctx, `where stream = $1 and revision >= $2 order by revision limit $3`, stream, from, eventstore.PageSize)
	})
}

// Last implements eventstore.Store.
func (s *Store) Last(ctx context.Context, stream string) (eventstore.Record, error) {
	page, err := s.query(ctx, `where stream = $1 order by revision desc limit 1`, stream)
	if err != nil {
		return eventstore.Record{}, err
	}
	if len(page) == 0 {
		return eventstore.Record{}, eventstore.ErrEmpty
	}
	return page[0], nil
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
	page, err := s.query(ctx, `where position > $1 order by position limit $2`, after.Commit, eventstore.PageSize)
	if len(page) == 0 {
		return eventstore.Batch{End: after}, err
	}
	return eventstore.Batch{Records: page, End: page[len(page)-1].Position}, nil
}

// Subscribe implements eventstore.Store.
func (s *Store) Subscribe(ctx context.Context, after eventstore.Position) iter.Seq2[eventstore.Batch, error] {
	return func(yield func(eventstore.Batch, error) bool) {
		for end := after; ; {
			pause, written := idlePause, s.writer.nextWrite()
			page, err := s.query(ctx, `where position > $1 order by position limit $2`, end.Commit, eventstore.PageSize)
			if err != nil {
				yield(eventstore.Batch{}, err)
				return
			}
			if len(page) > 0 {
				end, pause, written = page[len(page)-1].Position, busyPause, nil
				if !yield(eventstore.Batch{Records: page, End: end}, nil) {
					return
				}
			}
			if len(page) < eventstore.PageSize {
				select {
				case <-time.After(pause):
				case <-written:
				case <-ctx.Done():
				}
			}
		}
	}
}

func (s *Store) query(ctx context.Context, clauses string, args ...any) ([]eventstore.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	rows, _ := s.db.Query(ctx, `select position, stream, revision, id, type, metadata, data from events `+clauses, args...)
	page, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r eventstore.Record, err error) {
		err = row.Scan(&r.Position.Commit, &r.Stream, &r.Revision, &r.ID, &r.Type, &r.Metadata, &r.Data)
		return r, err
	})
	if err != nil {
		return nil, eventstore.Unavailable(err)
	}
	return page, nil
}
