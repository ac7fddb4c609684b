package esdbtest

import (
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type appendFault struct{ lands bool }

// TimeOutNextAppend answers the next append as the server does when it cannot
// tell whether a write will commit.
func (s *Server) TimeOutNextAppend(lands bool) {
	s.update(func() { s.nextAppend = &appendFault{lands: lands} })
}

// FailNextRead answers the next read with a bare gRPC status.
func (s *Server) FailNextRead(code codes.Code) {
	s.update(func() { s.nextRead = status.Error(code, "the read failed") })
}

// DropSubscriptions ends the open subscriptions with a gRPC status. The server
// uses Aborted for a subscriber that is too slow.
func (s *Server) DropSubscriptions(code codes.Code) {
	s.update(func() {
		for sub := range s.subscriptions {
			sub.dropped = status.Error(code, "the subscription was dropped")
		}
	})
}

// SilenceSubscriptions leaves the open subscriptions connected, but sends them nothing more.
func (s *Server) SilenceSubscriptions() {
	s.update(func() {
		for sub := range s.subscriptions {
			sub.silent = true
		}
	})
}

// WriteSystemEvents ends the log with events of the server's own. Some are
// marked by their stream alone, and some by their type alone.
func (s *Server) WriteSystemEvents() {
	s.update(func() {
		s.log.writeSystemEvent("$$"+statsStream, "$metadata")
		s.log.writeSystemEvent("$persistentSubscriptionConfig", "PersistentConfig")
		s.log.writeSystemEvent("deleted", "$streamDeleted")
		s.log.writeSystemEvent(statsStream, "$statsCollected")
	})
}

// DelayIndex hides the newest event of a stream from the next reads of it. The server
// checks an append against events that its readers' index does not have yet.
func (s *Server) DelayIndex(stream string, reads int) {
	s.update(func() { s.unindexed, s.staleReads = stream, reads })
}

// BreakDisk answers forward reads of $all as the server does any failure of its own.
func (s *Server) BreakDisk() {
	s.update(func() { s.log.unreadable = true })
}

// Scavenge removes the server's statistics. No subscription may be open.
func (s *Server) Scavenge() {
	s.update(func() {
		for _, e := range s.log.streams[statsStream] {
			s.log.scavenged = append(s.log.scavenged, e.CommitPosition)
		}
		s.log.all = slices.DeleteFunc(slices.Clone(s.log.all), func(e *event) bool {
			return slices.Contains(s.log.scavenged, e.CommitPosition)
		})
	})
}

func (s *Server) wasScavenged(position uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.log.scavenged, position)
}
