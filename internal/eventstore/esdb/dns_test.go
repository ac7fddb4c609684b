package esdb_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"pin.internal/identity/internal/eventstore/esdb/esdbtest"
)

// It is not parallel, as it replaces the process's resolver.
func TestConnectingByNameAsksDNSForNoTXTRecord(t *testing.T) {
	var queries atomic.Int64
	original := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = original })
	// localhost is in the hosts file, so only another kind of look-up comes here.
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		queries.Add(1)
		return nil, errors.New("no DNS server")
	}}

	_, err := open(t, strings.Replace(esdbtest.Start(t, esdbtest.Options{}).URL(), "127.0.0.1", "localhost", 1)).Head(bounded(t))
	if err != nil || queries.Load() > 0 {
		t.Errorf("%v, after %d queries", err, queries.Load())
	}
}
