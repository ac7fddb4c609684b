package esdbtest

import (
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type streamsService struct {
	streams.UnimplementedStreamsServer
	*Server
	node *Node
}

func (s streamsService) Read(request *streams.ReadReq, call streams.Streams_ReadServer) error {
	if err := s.checkLeader(s.node, call); err != nil {
		return err
	}
	options := request.GetOptions()
	switch {
	case options.GetFilter() != nil:
		return unsupported("a filter")
	case options.GetSubscription() != nil:
		return s.subscribe(options.GetAll(), call)
	}

	stream := options.GetStream()
	var events []*event
	var fault error
	var unreadable bool
	s.update(func() {
		events, fault = s.log.all, s.nextRead
		if stream != nil {
			name := string(stream.GetStreamIdentifier().GetStreamName())
			if events = s.log.streams[name]; name == s.unindexed && s.staleReads > 0 {
				events, s.staleReads = events[:len(events)-1], s.staleReads-1
			}
		}
		events, s.nextRead = s.visible(s.node, events), nil
		s.reads, unreadable = s.reads+1, s.log.unreadable
	})

	count := uint64(len(events))
	switch backwards := options.GetReadDirection() == streams.ReadReq_Options_Backwards; {
	case fault != nil:
		return fault
	case stream != nil && count == 0:
		return call.Send(&streams.ReadResp{Content: &streams.ReadResp_StreamNotFound_{
			StreamNotFound: &streams.ReadResp_StreamNotFound{StreamIdentifier: stream.GetStreamIdentifier()},
		}})
	case !backwards && stream != nil && stream.GetEnd() == nil:
		from := min(stream.GetRevision(), count)
		return send(call, events[from:][:min(options.GetCount(), count-from)])
	case !backwards && stream == nil && unreadable:
		return status.Error(codes.Unknown, "Unexpected ReadAllResult: Error")
	case !backwards && stream == nil && options.GetAll().GetEnd() == nil:
		position := options.GetAll().GetPosition().GetCommitPosition()
		from, found := find(events, position)
		if !found && position != 0 && from < len(events) && !s.wasScavenged(position) {
			return status.Error(codes.Unknown, "Unexpected ReadAllResult: InvalidPosition")
		}
		return send(call, events[from:][:min(options.GetCount(), count-uint64(from))])
	case backwards && options.GetCount() == 1 && (stream.GetEnd() != nil || options.GetAll().GetEnd() != nil):
		return send(call, events[count-1:])
	default:
		return unsupported("this kind of read")
	}
}

func send(call streams.Streams_ReadServer, events []*event) error {
	for _, e := range events {
		read := &streams.ReadResp_ReadEvent{Event: e,
			Position: &streams.ReadResp_ReadEvent_CommitPosition{CommitPosition: e.CommitPosition}}
		if err := call.Send(&streams.ReadResp{Content: &streams.ReadResp_Event{Event: read}}); err != nil {
			return err
		}
	}
	return nil
}

// unsupported refuses what the store never asks for, rather than guess at the server's answer.
func unsupported(what string) error {
	return status.Errorf(codes.Unimplemented, "the stand-in does not support %s", what)
}
