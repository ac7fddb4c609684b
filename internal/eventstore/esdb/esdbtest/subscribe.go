package esdbtest

import (
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
)

type subscription struct {
	silent  bool
	dropped error
}

func (s streamsService) subscribe(from *streams.ReadReq_Options_AllOptions, call streams.Streams_ReadServer) error {
	next, err := s.firstAfter(from)
	if err != nil {
		return err
	}
	sub := &subscription{}
	s.update(func() { s.subscriptions[sub] = true })
	defer s.update(func() { delete(s.subscriptions, sub) })

	confirmation := &streams.ReadResp_SubscriptionConfirmation{SubscriptionId: uuid.NewString()}
	if err := call.Send(&streams.ReadResp{Content: &streams.ReadResp_Confirmation{Confirmation: confirmation}}); err != nil {
		return err
	}
	for live := false; ; live = true {
		var fresh []*event
		var dropped error
		if err := s.await(call.Context(), func() bool {
			events := s.visible(s.node, s.log.all)
			fresh, dropped = events[min(next, len(events)):], sub.dropped
			return dropped != nil || !sub.silent && (len(fresh) > 0 || !live)
		}); err != nil {
			return err
		}
		if dropped != nil {
			return dropped
		}
		if err := send(call, fresh); err != nil {
			return err
		}
		next += len(fresh)
		if !live {
			notice := &streams.ReadResp_CaughtUp_{CaughtUp: &streams.ReadResp_CaughtUp{}}
			if err := call.Send(&streams.ReadResp{Content: notice}); err != nil {
				return err
			}
		}
	}
}

// firstAfter returns the index in the log at which a subscription starts.
func (s *Server) firstAfter(from *streams.ReadReq_Options_AllOptions) (int, error) {
	if from.GetStart() != nil {
		return 0, nil
	}
	position := from.GetPosition()
	scavenged := s.wasScavenged(position.GetCommitPosition())
	s.mu.Lock()
	defer s.mu.Unlock()
	index, found := find(s.log.all, position.GetCommitPosition())
	if scavenged { // as 23.10 does, which takes the first event that it reads for the one at the position
		return index + 1, nil
	}
	if !found || s.log.all[index].PreparePosition != position.GetPreparePosition() {
		return 0, unsupported("a subscription other than to $all, from the start or after an event")
	}
	return index + 1, nil
}
