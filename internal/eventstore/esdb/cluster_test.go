package esdb_test

import (
	"testing"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
	"pin.internal/identity/internal/eventstore/storetest"
)

func TestNoAnswerComesFromADeposedLeader(t *testing.T) {
	type check func(t *testing.T, stale, fresh *esdb.Store, written eventstore.Record)
	for name, check := range map[string]check{
		"Read": func(t *testing.T, stale, _ *esdb.Store, written eventstore.Record) {
			storetest.WantStream(t, stale, written.Stream, 0, []eventstore.Record{written})
		},
		"Last": func(t *testing.T, stale, _ *esdb.Store, written eventstore.Record) {
			if last, err := stale.Last(t.Context(), written.Stream); err != nil || last.ID != written.ID {
				t.Errorf("got %v, %v; want %v", last.ID, err, written.ID)
			}
		},
		"Head": func(t *testing.T, stale, fresh *esdb.Store, _ eventstore.Record) {
			want, err := fresh.Head(t.Context())
			must(t, err)
			if head, err := stale.Head(t.Context()); err != nil || head != want {
				t.Errorf("got %v, %v; want %v", head, err, want)
			}
		},
		"Append": func(t *testing.T, stale, fresh *esdb.Store, written eventstore.Record) {
			next := storetest.Records(written.Stream, 1, 1)
			must(t, stale.Append(t.Context(), next))
			storetest.WantStream(t, fresh, written.Stream, 1, next)
		},
		"Subscribe": func(t *testing.T, stale, fresh *esdb.Store, written eventstore.Record) {
			subscribe(t, stale, eventstore.Position{}).wantUpToHead(fresh, []eventstore.Record{written})
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := esdbtest.Start(t, esdbtest.Options{Followers: 1})
			stale, fresh := open(t, server.URL(server.Nodes[0])), open(t, server.URL(server.Nodes[1]))
			must(t, methods["Head"](t.Context(), stale))
			server.Elect(server.Nodes[1])
			check(t, stale, fresh, appendNew(t, fresh, 1)[0])
		})
	}
}

func TestSeedsFindTheSuccessorOfACrashedLeader(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.Options{Followers: 2, Secure: true})
	store := open(t, server.URL())
	before := appendNew(t, store, 1)

	server.Nodes[0].Crash()
	server.Elect(nil)
	for _, method := range methods {
		wantUnavailable(t, method(t.Context(), store))
	}

	server.Elect(server.Nodes[2])
	after := appendNew(t, store, 1)
	subscribe(t, store, eventstore.Position{}).wantUpToHead(store, append(before, after...))
}

func TestASilentSeedLeavesTimeForTheNext(t *testing.T) {
	t.Parallel()
	server := esdbtest.Start(t, esdbtest.Options{Followers: 1})
	server.Nodes[1].Freeze()
	results := make(chan error, 8) // each store tries the seeds in an order of its own
	for range cap(results) {
		store := open(t, server.URL())
		go func() { results <- store.Append(t.Context(), newRecords(1)) }()
	}
	for range cap(results) {
		must(t, <-results)
	}
}
