// Package esdbtest gives tests an EventStoreDB: a real one if the environment
// names one, else an in-memory stand-in that speaks its gRPC protocol and can
// be made to fail. ../README.md lists the rules that it follows.
package esdbtest

import (
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/serverfeatures"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
)

// URL returns IDENTITY_TEST_ESDB_URL if it is set, else the connection string
// of a new stand-in. A real server's log is shared, and need not be empty.
func URL(t testing.TB) string {
	t.Helper()
	if given := os.Getenv("IDENTITY_TEST_ESDB_URL"); given != "" {
		return given
	}
	t.Log("EventStoreDB is a stand-in; set IDENTITY_TEST_ESDB_URL to use a real server")
	return Start(t, Options{}).URL()
}

// Options describes a stand-in. The zero value is one node without TLS or users.
type Options struct {
	// Followers is the number of nodes beside the first, which leads.
	Followers int
	// Secure demands TLS, and User with Password.
	Secure bool
}

// Server is a stand-in cluster on loopback TCP.
type Server struct {
	// Nodes are its members.
	Nodes []*Node

	caFile string // empty without TLS

	mu            sync.Mutex // guards all below, and the nodes
	changed       chan struct{}
	log           eventLog
	leader        *Node
	replicated    int // how much of the log the followers have
	subscriptions map[*subscription]bool
	reads         int
	nextRead      error
	unindexed     string
	staleReads    int
	nextAppend    *appendFault
}

// Start returns a stand-in that stops with the test.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := &Server{changed: make(chan struct{}), subscriptions: map[*subscription]bool{}}
	s.log.streams = map[string][]*event{}
	serverOptions := []grpc.ServerOption{
		// By default gRPC hangs up on a client that pings as often as this one does.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if options.Secure {
		var certificate tls.Certificate
		certificate, s.caFile = selfSigned(t)
		serverOptions = append(serverOptions,
			grpc.Creds(credentials.NewServerTLSFromCert(&certificate)), grpc.StreamInterceptor(authenticate))
	}
	for range 1 + options.Followers {
		socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		s.Nodes = append(s.Nodes, &Node{server: s, socket: socket, links: map[*link]bool{}})
	}
	s.WriteSystemEvents()
	s.Elect(s.Nodes[0])
	for _, node := range s.Nodes {
		server := grpc.NewServer(serverOptions...)
		streams.RegisterStreamsServer(server, streamsService{node: node, Server: s})
		gossip.RegisterGossipServer(server, gossipService{Server: s})
		serverfeatures.RegisterServerFeaturesServer(server, featuresService{})
		go func() { _ = server.Serve(listener{node.socket, node}) }() // ends with Stop
		t.Cleanup(func() {
			node.Crash() // or Stop would wait for a frozen handshake
			server.Stop()
		})
	}
	return s
}

// URL returns a connection string that names the given nodes, or all of them.
func (s *Server) URL(nodes ...*Node) string {
	if len(nodes) == 0 {
		nodes = s.Nodes
	}
	var addresses []string
	for _, node := range nodes {
		addresses = append(addresses, node.address().String())
	}
	hosts := strings.Join(addresses, ",")
	if s.caFile == "" {
		return "esdb://" + hosts + "?tls=false"
	}
	return "esdb://" + url.UserPassword(User, Password).String() + "@" + hosts + "?tlsCaFile=" + url.QueryEscape(s.caFile)
}

// AwaitConnections waits until exactly count connections are open.
func (s *Server) AwaitConnections(ctx context.Context, count int) error {
	return s.await(ctx, func() bool {
		open := 0
		for _, node := range s.Nodes {
			open += len(node.links)
		}
		return open == count
	})
}

// AwaitReads waits until count reads have been answered since the start.
func (s *Server) AwaitReads(ctx context.Context, count int) error {
	return s.await(ctx, func() bool { return s.reads >= count })
}

// update changes the state under the lock, and wakes all who await it.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// await calls ready under the lock, now and after every change, until it holds.
func (s *Server) await(ctx context.Context, ready func() bool) error {
	for {
		s.mu.Lock()
		done, changed := ready(), s.changed
		s.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
