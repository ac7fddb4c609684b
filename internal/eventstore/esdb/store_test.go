package esdb_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"google.golang.org/grpc/codes"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
	"pin.internal/identity/internal/eventstore/storetest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) (a, b eventstore.Store) {
		url := esdbtest.URL(t)
		return open(t, url), open(t, url)
	})
}

func TestAnAppendOfUnknownOutcomeCanBeRepeated(t *testing.T) {
	for _, lands := range []bool{true, false} {
		t.Run(fmt.Sprint("lands=", lands), func(t *testing.T) {
			server := esdbtest.Start(t, esdbtest.Options{})
			store, records := open(t, server.URL()), newRecords(2)
			server.TimeOutNextAppend(lands)
			wantUnavailable(t, store.Append(t.Context(), records))
			if _, err := store.Last(t.Context(), records[0].Stream); (err == nil) != lands {
				t.Errorf("Last after the time-out: %v", err)
			}
			must(t, store.Append(t.Context(), records))
			storetest.WantStream(t, store, records[0].Stream, 0, records)
		})
	}
}

func TestAnOversizedAppendIsNotWorthRepeating(t *testing.T) {
	store, records := open(t, esdbtest.Start(t, esdbtest.Options{}).URL()), newRecords(2)
	records[1].Data = bytes.Repeat([]byte("1"), 1<<20)
	if err := store.Append(t.Context(), records); err == nil || errors.Is(err, eventstore.ErrUnavailable) ||
		errors.Is(err, eventstore.ErrConflict) {
		t.Errorf("got %v, want a plain refusal", err)
	}
	storetest.WantStream(t, store, records[0].Stream, 0, nil)
}

func TestAFailedReadIsNeverAnEmptyStream(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.Options{})
	store := open(t, server.URL())
	for _, code := range []codes.Code{codes.NotFound, codes.Unavailable, codes.Unknown} {
		for _, method := range []string{"Read", "Last", "Head"} {
			t.Run(fmt.Sprint(method, " ", code), func(t *testing.T) {
				server.FailNextRead(code)
				wantUnavailable(t, methods[method](t.Context(), store))
			})
		}
	}
}
