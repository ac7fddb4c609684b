package esdbtest

import (
	"context"
	"slices"
	"strconv"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/serverfeatures"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Elect makes a node the leader; nil starts an election that has no winner yet.
// The followers lag as far as they can: they see nothing that is written afterwards.
func (s *Server) Elect(leader *Node) {
	s.update(func() { s.leader, s.replicated = leader, len(s.log.all) })
}

// visible cuts events down to those that a node has. It needs the lock.
func (s *Server) visible(node *Node, events []*event) []*event {
	if node == s.leader {
		return events
	}
	count, _ := find(events, s.log.all[s.replicated-1].CommitPosition+1)
	return events[:count]
}

// checkLeader refuses a call that requires the leader and has reached another node.
func (s *Server) checkLeader(node *Node, call grpc.ServerStream) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch required := slices.Contains(metadata.ValueFromIncomingContext(call.Context(), "requires-leader"), "true"); {
	case !required || node == s.leader:
		return nil
	case s.leader == nil:
		return status.Error(codes.Unavailable, "no leader has been elected")
	}
	call.SetTrailer(metadata.Pairs(
		"exception", "not-leader",
		"leader-endpoint-host", s.leader.address().IP.String(),
		"leader-endpoint-port", strconv.Itoa(s.leader.address().Port),
	))
	return status.Error(codes.NotFound, "another node leads")
}

type gossipService struct {
	gossip.UnimplementedGossipServer
	*Server
}

func (s gossipService) Read(context.Context, *shared.Empty) (*gossip.ClusterInfo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cluster := &gossip.ClusterInfo{}
	for _, node := range s.Nodes {
		member := &gossip.MemberInfo{
			State: gossip.MemberInfo_Follower, IsAlive: node.state == running,
			HttpEndPoint: &gossip.EndPoint{Address: node.address().IP.String(), Port: uint32(node.address().Port)},
		}
		if node == s.leader {
			member.State = gossip.MemberInfo_Leader
		}
		cluster.Members = append(cluster.Members, member)
	}
	return cluster, nil
}

type featuresService struct {
	serverfeatures.UnimplementedServerFeaturesServer
}

func (featuresService) GetSupportedMethods(context.Context, *shared.Empty) (*serverfeatures.SupportedMethods, error) {
	return &serverfeatures.SupportedMethods{EventStoreServerVersion: "23.10.0"}, nil
}
