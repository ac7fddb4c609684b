package esdb_test

import (
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
)

func TestASubscriptionPassesSystemEventsWithoutYieldingThem(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL())
	sub := subscribe(t, store, eventstore.Position{})
	sub.wantUpToHead(store, nil)

	records := appendNew(t, store, 2)
	server.WriteSystemEvents()
	sub.wantUpToHead(store, records)

	subscribe(t, store, sub.end).wantUpToHead(store, appendNew(t, store, 1))
}

func TestABacklogComesInBoundedBatches(t *testing.T) {
	const backlog = 3 * eventstore.PageSize
	store := open(t, esdbtest.Start(t, esdbtest.Options{}).URL())
	appendNew(t, store, backlog)
	sub, largest := subscribe(t, store, eventstore.Position{}), 0
	for seen := 0; seen < backlog; {
		batch, err, _ := sub.next()
		must(t, err)
		seen, largest = seen+len(batch.Records), max(largest, len(batch.Records))
		must(t, methods["Head"](t.Context(), store)) // a subscriber's work, during which more arrives
	}
	if largest < 2 || largest > eventstore.PageSize {
		t.Errorf("the largest batch has %d records, want 2 to %d", largest, eventstore.PageSize)
	}
}

func TestABrokenSubscriptionEndsAndResumesWithoutAGap(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*esdbtest.Server){
		"dropped":           func(s *esdbtest.Server) { s.DropSubscriptions(codes.Unknown) },
		"silenced":          (*esdbtest.Server).SilenceSubscriptions,
		"left on a laggard": func(s *esdbtest.Server) { s.Elect(s.Nodes[1]) },
		"connection closed": func(s *esdbtest.Server) { s.Nodes[0].Crash(); s.Nodes[0].Recover() },
		"connection lost":   func(s *esdbtest.Server) { s.Nodes[0].Freeze(); s.Nodes[0].Recover() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := esdbtest.Start(t, esdbtest.Options{Followers: 1})
			store := open(t, server.URL())
			sub := subscribe(t, store, eventstore.Position{})
			sub.wantUpToHead(store, appendNew(t, store, 1))

			fault(server)
			missed := appendNew(t, open(t, server.URL()), 2)
			sub.wantOutage()

			next := newRecords(1)
			must(t, repeat(bounded(t), store, next))
			subscribe(t, store, sub.end).wantUpToHead(store, slices.Concat(missed, next))
		})
	}
}

func TestASubscriberDroppedAsTooSlowNoticesNothing(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL())
	sub := subscribe(t, store, eventstore.Position{})
	for range 3 {
		sub.wantUpToHead(store, appendNew(t, store, 2))
		server.DropSubscriptions(codes.Aborted)
	}
}

func TestAnIdleSubscriptionIsNotTakenForDead(t *testing.T) {
	t.Parallel()
	ctx, server := bounded(t), esdbtest.Start(t, esdbtest.Options{})
	store, writer := open(t, server.URL()), open(t, server.URL())
	store.SetTimeouts(never, brief)
	head, err := writer.Head(ctx)
	must(t, err)

	records, appended := newRecords(1), make(chan error, 1)
	go func() {
		// One read was the test's. The others are the subscription's, asking for the head.
		_ = server.AwaitReads(ctx, 4) // a failure shows in the append
		appended <- writer.Append(ctx, records)
	}()
	batch, err, _ := subscribe(t, store, head).next()
	if err != nil || len(batch.Records) != 1 || batch.Records[0].ID != records[0].ID {
		t.Fatalf("got %+v, %v; want the record that ended the quiet", batch, err)
	}
	must(t, <-appended)
}

func TestLeavingASubscriptionHangsUp(t *testing.T) {
	ctx, server := bounded(t), esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL())
	appendNew(t, store, 2*eventstore.PageSize) // more than the subscription buffers
	for _, err := range store.Subscribe(ctx, eventstore.Position{}) {
		must(t, err)
		break
	}
	must(t, server.AwaitConnections(ctx, 0))
}

func TestASubscriptionFromAScavengedEventSkipsNothing(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL())
	server.WriteSystemEvents()
	checkpoint, err := store.Head(t.Context())
	must(t, err)
	records := appendNew(t, store, 2)
	server.Scavenge()
	subscribe(t, store, checkpoint).wantUpToHead(store, records)
}
