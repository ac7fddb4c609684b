// Package storetest is the conformance suite of eventstore.Store.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Run checks a store. open returns two independent clients of one log, as two
// replicas would have. The log need not be empty.
func Run(t *testing.T, open func(t *testing.T) (a, b eventstore.Store)) {
	for name, test := range map[string]func(*testing.T, eventstore.Store, eventstore.Store){
		"records come back byte for byte":         recordsComeBack,
		"an unknown stream is empty":              unknownStreamIsEmpty,
		"a long stream is read whole":             longStream,
		"a wrong revision writes nothing":         wrongRevision,
		"a repeated append writes nothing":        repeatedAppend,
		"one of many rivals wins":                 oneRivalWins,
		"subscribers skip nothing and agree":      subscribersSkipNothing,
		"the whole log is read between positions": readBetween,
		"records are found by place and position": findRecords,
		"a subscription resumes after a position": subscriptionResumes,
		"an idle subscription reaches the head":   idleSubscriptionReachesHead,
		"a subscription ends with its context":    subscriptionEnds,
	} {
		t.Run(name, func(t *testing.T) {
			a, b := open(t)
			test(t, a, b)
		})
	}
}

// NewStream returns an unused stream name, of a kind that the service's readers pass over.
func NewStream() string { return "test-" + id.NewUser().String() }

// Records makes count records from a revision on. Their JSON would not survive re-encoding.
func Records(stream string, from, count uint64) []eventstore.Record {
	var records []eventstore.Record
	for revision := from; revision < from+count; revision++ {
		records = append(records, eventstore.Record{
			ID: id.NewEvent(), Stream: stream, Revision: revision, Type: "TestedEvent",
			Metadata: []byte(`{"z": 1,  "a":1.0}`),
			Data:     fmt.Appendf(nil, `{"text":"привет \u0000 \"{,}\\", "n":%d}`, revision),
		})
	}
	return records
}

var ignorePosition = cmp.Options{cmpopts.IgnoreFields(eventstore.Record{}, "Position"), cmpopts.EquateEmpty()}

// WantStream fails the test unless the stream holds exactly want from a revision on.
func WantStream(t *testing.T, store eventstore.Store, stream string, from uint64, want []eventstore.Record) {
	t.Helper()
	var got []eventstore.Record
	for record, err := range store.Read(t.Context(), stream, from) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, record)
	}
	if diff := cmp.Diff(want, got, ignorePosition); diff != "" {
		t.Errorf("stream from revision %d (-want +got):\n%s", from, diff)
	}
}

func mustAppend(t *testing.T, store eventstore.Store, records []eventstore.Record) []eventstore.Record {
	t.Helper()
	if err := store.Append(t.Context(), records); err != nil {
		t.Fatal(err)
	}
	return records
}

func head(t *testing.T, store eventstore.Store) eventstore.Position {
	t.Helper()
	position, err := store.Head(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return position
}

// follow collects the records of streams with a prefix until it has count of them.
func follow(t *testing.T, store eventstore.Store, after eventstore.Position, prefix string, count int) []eventstore.Record {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var got []eventstore.Record
	for batch, err := range store.Subscribe(ctx, after) {
		if err != nil {
			t.Errorf("after %d of %d records: %v", len(got), count, err)
			break
		}
		for _, record := range batch.Records {
			if !after.Before(record.Position) || batch.End.Before(record.Position) {
				t.Errorf("position %v is not after %v and within %v", record.Position, after, batch.End)
			}
			after = record.Position
			if strings.HasPrefix(record.Stream, prefix) {
				got = append(got, record)
			}
		}
		if len(got) >= count {
			break
		}
	}
	return got
}

func recordsComeBack(t *testing.T, a, b eventstore.Store) {
	stream := NewStream()
	want := slices.Concat(mustAppend(t, a, Records(stream, 0, 3)), mustAppend(t, b, Records(stream, 3, 1)))
	WantStream(t, b, stream, 0, want)
	WantStream(t, a, stream, 2, want[2:])
	WantStream(t, a, stream, 4, nil)
	WantStream(t, a, stream, 40, nil)
	last, err := a.Last(t.Context(), stream)
	if diff := cmp.Diff(want[3], last, ignorePosition); err != nil || diff != "" {
		t.Errorf("Last: %v (-want +got):\n%s", err, diff)
	}
}

func unknownStreamIsEmpty(t *testing.T, a, _ eventstore.Store) {
	WantStream(t, a, NewStream(), 0, nil)
	if _, err := a.Last(t.Context(), NewStream()); !errors.Is(err, eventstore.ErrEmpty) {
		t.Errorf("Last = %v, want ErrEmpty", err)
	}
}

func longStream(t *testing.T, a, b eventstore.Store) {
	stream := NewStream()
	want := Records(stream, 0, 2500)
	for chunk := range slices.Chunk(want, 500) {
		mustAppend(t, a, chunk)
	}
	WantStream(t, b, stream, 0, want)
}

func wrongRevision(t *testing.T, a, b eventstore.Store) {
	stream := NewStream()
	if err := a.Append(t.Context(), Records(stream, 1, 1)); !errors.Is(err, eventstore.ErrConflict) {
		t.Errorf("a new stream at revision 1: %v, want ErrConflict", err)
	}
	want := mustAppend(t, a, Records(stream, 0, 2))
	for _, revision := range []uint64{0, 1, 3} {
		if err := b.Append(t.Context(), Records(stream, revision, 3)); !errors.Is(err, eventstore.ErrConflict) {
			t.Errorf("at revision %d: %v, want ErrConflict", revision, err)
		}
	}
	WantStream(t, a, stream, 0, want)
}

func repeatedAppend(t *testing.T, a, b eventstore.Store) {
	stream := NewStream()
	first := mustAppend(t, a, Records(stream, 0, 2))
	mustAppend(t, a, first)
	second := mustAppend(t, b, Records(stream, 2, 2))
	third := mustAppend(t, b, Records(stream, 4, 1))
	mustAppend(t, a, second)
	mustAppend(t, b, first)
	WantStream(t, a, stream, 0, slices.Concat(first, second, third))
}

func oneRivalWins(t *testing.T, a, b eventstore.Store) {
	stream := NewStream()
	winners := make(chan []eventstore.Record, 20)
	var rivals sync.WaitGroup
	for i := range cap(winners) {
		rivals.Go(func() {
			records := Records(stream, 0, 2)
			switch err := []eventstore.Store{a, b}[i%2].Append(t.Context(), records); {
			case err == nil:
				winners <- records
			case !errors.Is(err, eventstore.ErrConflict):
				t.Error(err)
			}
		})
	}
	rivals.Wait()
	if len(winners) != 1 {
		t.Fatalf("%d rivals won", len(winners))
	}
	WantStream(t, a, stream, 0, <-winners)
}

func subscribersSkipNothing(t *testing.T, a, b eventstore.Store) {
	const writers, appends = 16, 25
	prefix, start := NewStream(), head(t, a)
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			for n := range uint64(appends) {
				if err := []eventstore.Store{a, b}[i%2].Append(t.Context(), Records(fmt.Sprint(prefix, i), 2*n, 2)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	live := follow(t, a, start, prefix, writers*appends*2)
	group.Wait()

	next := map[string]uint64{}
	for _, record := range live {
		if record.Revision != next[record.Stream] {
			t.Fatalf("%s: got revision %d, want %d", record.Stream, record.Revision, next[record.Stream])
		}
		next[record.Stream]++
	}
	if diff := cmp.Diff(live, follow(t, b, start, prefix, len(live))); diff != "" {
		t.Errorf("a later reader saw another log (-live +later):\n%s", diff)
	}
}

func subscriptionResumes(t *testing.T, a, b eventstore.Store) {
	stream := NewStream()
	want := mustAppend(t, a, Records(stream, 0, 4))
	all := follow(t, a, eventstore.Position{}, stream, 4)
	if diff := cmp.Diff(want, all, ignorePosition); diff != "" {
		t.Fatalf("from the start (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(all[2:], follow(t, b, all[1].Position, stream, 2)); diff != "" {
		t.Errorf("from the middle of an append (-want +got):\n%s", diff)
	}
}

func findRecords(t *testing.T, a, b eventstore.Store) {
	stream, start := NewStream(), head(t, a)
	mustAppend(t, a, Records(stream, 0, 3))
	all := follow(t, a, start, stream, 3)
	found, err := b.Fetch(t.Context(), []eventstore.Place{all[2].Place(), {Stream: stream, Revision: 3}, {Stream: NewStream()},
		all[0].Place()})
	want := map[eventstore.Place]eventstore.Record{all[0].Place(): all[0], all[2].Place(): all[2]}
	if diff := cmp.Diff(want, found); errors.Join(err, b.Confirm(t.Context())) != nil || diff != "" {
		t.Errorf("Fetch: %v (-want +got):\n%s", err, diff)
	}
	between := eventstore.Position{Commit: all[1].Position.Commit + 1, Prepare: all[1].Position.Commit + 1}
	got, err := b.FetchAt(t.Context(), []eventstore.Position{all[2].Position, {Commit: math.MaxUint64}, between, all[1].Position,
		all[1].Position})
	if diff := cmp.Diff(all[1:3], got); err != nil || diff != "" {
		t.Errorf("FetchAt: %v (-want +got):\n%s", err, diff)
	}
}

func readBetween(t *testing.T, a, b eventstore.Store) {
	stream, start := NewStream(), head(t, a)
	mustAppend(t, a, Records(stream, 0, 600))
	mustAppend(t, a, Records(stream, 600, 600))
	all := follow(t, a, start, stream, 1200)
	beyondTheEnd := eventstore.Position{Commit: math.MaxInt64}
	for until, want := range map[eventstore.Position][]eventstore.Record{all[1100].Position: all[2:1101], beyondTheEnd: all[2:]} {
		var got []eventstore.Record
		for batch, err := range eventstore.Between(t.Context(), b, all[1].Position, until) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, slices.DeleteFunc(batch.Records, func(r eventstore.Record) bool { return r.Stream != stream })...)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("until %s (-want +got):\n%s", until, diff)
		}
	}
}

func idleSubscriptionReachesHead(t *testing.T, a, b eventstore.Store) {
	start := head(t, a)
	appended := mustAppend(t, a, Records(NewStream(), 0, 1))[0]
	target, seen := head(t, b), false
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for batch, err := range b.Subscribe(ctx, start) {
		if err != nil {
			t.Fatalf("never reached %v: %v", target, err)
		}
		seen = seen || slices.ContainsFunc(batch.Records, func(r eventstore.Record) bool { return r.ID == appended.ID })
		if !batch.End.Before(target) {
			break
		}
	}
	if !seen {
		t.Error("the head lies before an acknowledged append")
	}
}

func subscriptionEnds(t *testing.T, a, _ eventstore.Store) {
	start := head(t, a)
	mustAppend(t, a, Records(NewStream(), 0, 1))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range a.Subscribe(ctx, start) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("ended with %v, want context.Canceled", last)
	}
}
