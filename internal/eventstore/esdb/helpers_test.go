package esdb_test

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/storetest"
)

// Time-outs for tests that wait for one, and for those that must pass without.
const (
	brief = 200 * time.Millisecond
	never = time.Hour
)

func open(t *testing.T, url string) *esdb.Store {
	t.Helper()
	store, err := esdb.Open(url, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(store.Close)
	return store
}

// bounded turns a test that would hang into one that fails.
func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantUnavailable(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, eventstore.ErrUnavailable) {
		t.Errorf("got %v, want ErrUnavailable", err)
	}
}

// repeat does what the interface asks of a caller whose append met an outage.
func repeat(ctx context.Context, store *esdb.Store, records []eventstore.Record) error {
	for {
		if err := store.Append(ctx, records); !errors.Is(err, eventstore.ErrUnavailable) || ctx.Err() != nil {
			return err
		}
	}
}

func newRecords(count uint64) []eventstore.Record {
	return storetest.Records(storetest.NewStream(), 0, count)
}

func appendNew(t *testing.T, store *esdb.Store, count uint64) []eventstore.Record {
	t.Helper()
	records := newRecords(count)
	must(t, store.Append(t.Context(), records))
	return records
}

// methods calls each method of a store as far as its first error.
var methods = map[string]func(context.Context, *esdb.Store) error{
	"Append": func(ctx context.Context, s *esdb.Store) error { return s.Append(ctx, newRecords(1)) },
	"Read":   func(ctx context.Context, s *esdb.Store) error { return firstError(s.Read(ctx, "user-1", 0)) },
	"Last": func(ctx context.Context, s *esdb.Store) error {
		_, err := s.Last(ctx, "user-1")
		return err
	},
	"Head": func(ctx context.Context, s *esdb.Store) error {
		_, err := s.Head(ctx)
		return err
	},
	"Subscribe": func(ctx context.Context, s *esdb.Store) error {
		return firstError(s.Subscribe(ctx, eventstore.Position{}))
	},
}

func firstError[T any](results iter.Seq2[T, error]) error {
	for _, err := range results {
		if err != nil {
			return err
		}
	}
	return nil
}

// subscriber steps through a subscription, so that a test can act between batches.
type subscriber struct {
	t    *testing.T
	ctx  context.Context
	next func() (eventstore.Batch, error, bool)
	end  eventstore.Position
}

func subscribe(t *testing.T, store *esdb.Store, after eventstore.Position) *subscriber {
	ctx := bounded(t)
	next, stop := iter.Pull2(store.Subscribe(ctx, after))
	t.Cleanup(stop)
	return &subscriber{t: t, ctx: ctx, next: next, end: after}
}

// wantUpToHead reads as far as the head that a store reports.
func (s *subscriber) wantUpToHead(store *esdb.Store, want []eventstore.Record) {
	s.t.Helper()
	head, err := store.Head(s.ctx)
	must(s.t, err)
	var got []eventstore.Record
	for s.end.Before(head) {
		batch, err, _ := s.next()
		must(s.t, err)
		got, s.end = append(got, batch.Records...), batch.End
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(eventstore.Record{}, "Position")); diff != "" {
		s.t.Errorf("records (-want +got):\n%s", diff)
	}
}

func (s *subscriber) wantOutage() {
	s.t.Helper()
	_, err, _ := s.next()
	must(s.t, s.ctx.Err())
	wantUnavailable(s.t, err)
	if _, _, more := s.next(); more {
		s.t.Error("the subscription went on after an error")
	}
}
