package esdb_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
	"pin.internal/identity/internal/eventstore/storetest"
)

func TestAStoreOpensDuringAnOutageAndOutlastsIt(t *testing.T) {
	t.Parallel()
	server := esdbtest.Start(t, esdbtest.Options{})
	server.Nodes[0].Crash()
	store := open(t, server.URL())
	for range 2 {
		server.Nodes[0].Crash()
		for _, method := range methods {
			wantUnavailable(t, method(t.Context(), store))
		}
		server.Nodes[0].Recover()
		records := appendNew(t, store, 1)
		storetest.WantStream(t, store, records[0].Stream, 0, records)
	}
}

func TestCrashesUnderLoadLoseNoAppendAndLeakNoConnection(t *testing.T) {
	t.Parallel()
	const writers, appends = esdb.MaxCalls + 16, 4
	ctx, server := bounded(t), esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL())
	var streams [][]eventstore.Record
	var group sync.WaitGroup
	for writer := range writers {
		records := newRecords(appends)
		streams = append(streams, records)
		group.Go(func() {
			for i := range records {
				if writer%20 == 0 && i == appends/2 {
					server.Nodes[0].Crash()
					_ = store.Append(ctx, records[i:i+1]) // fails unless another writer has ended the outage
					server.Nodes[0].Recover()
				}
				if err := repeat(ctx, store, records[i:i+1]); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	reader := open(t, server.URL())
	for _, records := range streams {
		storetest.WantStream(t, reader, records[0].Stream, 0, records)
	}
	reader.Close()
	store.Close()
	must(t, server.AwaitConnections(ctx, 0))
}

func TestASilentConnectionTimesOutAndIsReplaced(t *testing.T) {
	ctx, server := bounded(t), esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL()+"&keepAliveInterval=-1")
	store.SetTimeouts(brief, never)
	must(t, repeat(ctx, store, newRecords(1)))

	server.Nodes[0].Freeze()
	server.Nodes[0].Recover()
	records := newRecords(1)
	wantUnavailable(t, store.Append(ctx, records))
	must(t, repeat(ctx, store, records))
}

func TestEveryMethodTimesOutOnAFrozenServer(t *testing.T) {
	t.Parallel()
	for name, method := range methods {
		t.Run(name, func(t *testing.T) {
			ctx, server := bounded(t), esdbtest.Start(t, esdbtest.Options{})
			store := open(t, server.URL()+"&gossipTimeout=3600")
			store.SetTimeouts(brief, brief)
			server.Nodes[0].Freeze()
			wantUnavailable(t, method(ctx, store))
			must(t, ctx.Err())
		})
	}
}

// startStuck calls a method of a store that can neither connect nor time out.
func startStuck(ctx context.Context, t *testing.T, method func(context.Context, *esdb.Store) error) (*esdb.Store, <-chan error) {
	server := esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL()+"&gossipTimeout=3600")
	store.SetTimeouts(never, never)
	server.Nodes[0].Freeze()
	result := make(chan error, 1)
	go func() { result <- method(ctx, store) }()
	must(t, server.AwaitConnections(ctx, 1))
	return store, result
}

func TestEveryMethodEndsWithItsContextWhileConnecting(t *testing.T) {
	for name, method := range methods {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(bounded(t))
			_, result := startStuck(ctx, t, method)
			cancel()
			if err := <-result; !errors.Is(err, context.Canceled) || !errors.Is(err, eventstore.ErrUnavailable) {
				t.Errorf("got %v, want ErrUnavailable and context.Canceled", err)
			}
		})
	}
}

func TestCloseEndsEveryMethod(t *testing.T) {
	for name, method := range methods {
		t.Run(name, func(t *testing.T) {
			ctx := bounded(t)
			store, result := startStuck(ctx, t, method)
			store.Close()
			wantUnavailable(t, <-result)
			wantUnavailable(t, method(ctx, store))
			must(t, ctx.Err())
		})
	}
}

func TestACallWaitingForAConnectionEndsWithItsContext(t *testing.T) {
	ctx, server := bounded(t), esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL()+"&gossipTimeout=3600")
	store.SetTimeouts(never, never)
	server.Nodes[0].Freeze()
	var callers sync.WaitGroup
	defer callers.Wait()
	defer store.Close()
	for range esdb.MaxCalls {
		callers.Go(func() { wantUnavailable(t, store.Append(ctx, newRecords(1))) })
	}
	must(t, server.AwaitConnections(ctx, esdb.MaxCalls))

	hurried, cancel := context.WithTimeout(ctx, brief)
	defer cancel()
	if _, err := store.Head(hurried); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		t.Errorf("got %v, want the caller's own deadline", err)
	}
}

func TestAFailedDiskIsNoMissingEvent(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL())
	appendNew(t, store, 1)
	head, err := store.Head(t.Context())
	must(t, err)
	server.BreakDisk()
	_, err = store.FetchAt(t.Context(), []eventstore.Position{head})
	wantUnavailable(t, err)
}
