// Package esdb keeps the event log in EventStoreDB.
package esdb

import (
	"context"
	"errors"
	"io"
	"iter"
	"log/slog"
	"slices"
	"strings"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

const (
	callTimeout     = 5 * time.Second
	quietPeriod     = 2 * time.Second
	parallelFetches = 8
)

// Store is an eventstore.Store.
type Store struct {
	clients     *pool
	quietPeriod time.Duration
}

// Open returns the log at a connection string. It does not connect, so the
// server may be down. What the client library has to say goes to log at debug level.
func Open(url string, log *slog.Logger) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	return &Store{clients: newPool(config, log), quietPeriod: quietPeriod}, nil
}

// Close ends all calls and subscriptions with ErrUnavailable, and hangs up.
func (s *Store) Close() { s.clients.close() }

// Append implements eventstore.Store. It ignores Follows: a cluster acknowledges only what a majority has, so no failover changes history.
func (s *Store) Append(ctx context.Context, records []eventstore.Record) error {
	stream, options := records[0].Stream, client.AppendToStreamOptions{ExpectedRevision: client.NoStream{}}
	if first := records[0].Revision; first > 0 {
		options.ExpectedRevision = client.Revision(first - 1)
	}
	events := make([]client.EventData, len(records))
	for i, r := range records {
		events[i] = client.EventData{
			EventID: uuid.UUID(r.ID), EventType: r.Type, ContentType: client.ContentTypeJson,
			Metadata: r.Metadata, Data: r.Data,
		}
	}
	_, err := call(ctx, s.clients, func(ctx context.Context, c *client.Client) (*client.WriteResult, error) {
		return c.AppendToStream(ctx, stream, options, events...)
	})
	return err
}

// Confirm implements eventstore.Store. The server shows an event only once a majority has it.
func (s *Store) Confirm(context.Context) error { return nil }

// Read implements eventstore.Store.
func (s *Store) Read(ctx context.Context, stream string, from uint64) iter.Seq2[eventstore.Record, error] {
	return eventstore.ReadPages(from, func(from uint64) ([]eventstore.Record, error) {
		return s.readStream(ctx, stream, client.ReadStreamOptions{From: client.Revision(from)}, eventstore.PageSize)
	})
}

// Last implements eventstore.Store.
func (s *Store) Last(ctx context.Context, stream string) (eventstore.Record, error) {
	page, err := s.readStream(ctx, stream, client.ReadStreamOptions{Direction: client.Backwards, From: client.End{}}, 1)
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
	pages := make([][]eventstore.Record, len(places))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelFetches)
	for i, place := range places {
		reads.Go(func() (err error) {
			pages[i], err = s.readStream(ctx, place.Stream, client.ReadStreamOptions{From: client.Revision(place.Revision)}, 1)
			return err
		})
	}
	err := reads.Wait()
	found := map[eventstore.Place]eventstore.Record{}
	for _, record := range slices.Concat(pages...) {
		found[record.Place()] = record
	}
	return found, err
}

// FetchAt implements eventstore.Store.
func (s *Store) FetchAt(ctx context.Context, positions []eventstore.Position) ([]eventstore.Record, error) {
	head, err := s.Head(ctx)
	if err != nil {
		return nil, err
	}
	positions = slices.Compact(slices.SortedFunc(slices.Values(positions), eventstore.Position.Compare))
	pages := make([][]eventstore.Record, len(positions))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelFetches)
	for i, at := range positions {
		if head.Before(at) || at.Commit < at.Prepare {
			continue
		}
		reads.Go(func() error {
			page, err := s.readAllFrom(ctx, at, 1)
			if isInvalidPosition(err) {
				return nil
			}
			pages[i] = slices.DeleteFunc(page, func(r eventstore.Record) bool { return r.Position != at })
			return err
		})
	}
	err = reads.Wait()
	return slices.Concat(pages...), err
}

// Head implements eventstore.Store. The head may be an event of the server's own.
func (s *Store) Head(ctx context.Context) (eventstore.Position, error) {
	page, err := call(ctx, s.clients, func(ctx context.Context, c *client.Client) ([]eventstore.Record, error) {
		return collect(c.ReadAll(ctx, client.ReadAllOptions{Direction: client.Backwards, From: client.End{}}, 1))
	})
	if err != nil || len(page) == 0 {
		return eventstore.Position{}, err
	}
	return page[0].Position, nil
}

// ReadAll implements eventstore.Store.
func (s *Store) ReadAll(ctx context.Context, after eventstore.Position) (eventstore.Batch, error) {
	page, err := s.readAllFrom(ctx, after, eventstore.PageSize)
	batch := eventstore.Batch{End: after}
	for _, record := range page {
		if after.Before(record.Position) {
			extend(&batch, record)
		}
	}
	return batch, err
}

// readAllFrom includes the event at from, which a subscription leaves out.
func (s *Store) readAllFrom(ctx context.Context, from eventstore.Position, count uint64) ([]eventstore.Record, error) {
	options := client.ReadAllOptions{From: allPosition(from)}
	return call(ctx, s.clients, func(ctx context.Context, c *client.Client) ([]eventstore.Record, error) {
		return collect(c.ReadAll(ctx, options, count))
	})
}

func allPosition(p eventstore.Position) client.AllPosition {
	if p == (eventstore.Position{}) {
		return client.Start{}
	}
	return client.Position(p)
}

// extend moves a batch's end to a record, and adds the record unless it is the server's own.
func extend(batch *eventstore.Batch, record eventstore.Record) {
	batch.End = record.Position
	if !strings.HasPrefix(record.Stream, "$") && !strings.HasPrefix(record.Type, "$") {
		batch.Records = append(batch.Records, record)
	}
}

func (s *Store) readStream(
	ctx context.Context, stream string, options client.ReadStreamOptions, count uint64,
) ([]eventstore.Record, error) {
	return call(ctx, s.clients, func(ctx context.Context, c *client.Client) ([]eventstore.Record, error) {
		return collect(c.ReadStream(ctx, stream, options, count))
	})
}

func collect(read *client.ReadStream, err error) ([]eventstore.Record, error) {
	if err != nil {
		return nil, err
	}
	defer read.Close()
	var page []eventstore.Record
	for {
		event, err := read.Recv()
		if errors.Is(err, io.EOF) || isUnknownStream(err) {
			return page, nil
		}
		if err != nil {
			return nil, err
		}
		page = append(page, toRecord(event))
	}
}

func toRecord(event *client.ResolvedEvent) eventstore.Record {
	e := event.OriginalEvent()
	return eventstore.Record{
		ID: id.Event(e.EventID), Stream: e.StreamID, Revision: e.EventNumber, Type: e.EventType,
		Metadata: e.UserMetadata, Data: e.Data, Position: eventstore.Position(e.Position),
	}
}
