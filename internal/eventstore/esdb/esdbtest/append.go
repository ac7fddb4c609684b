package esdbtest

import (
	"errors"
	"io"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const maxAppendSize = 1 << 20

func (s streamsService) Append(call streams.Streams_AppendServer) error {
	header, err := call.Recv()
	if err != nil {
		return err
	}
	proposals, err := receiveProposals(call)
	if err != nil {
		return err
	}
	if err := s.checkLeader(s.node, call); err != nil {
		return err
	}
	stream := string(header.GetOptions().GetStreamIdentifier().GetStreamName())
	var revision uint64
	switch expected := header.GetOptions().GetExpectedStreamRevision().(type) {
	case *streams.AppendReq_Options_NoStream:
	case *streams.AppendReq_Options_Revision:
		revision = expected.Revision + 1
	default:
		return unsupported("an append without an exact revision")
	}

	var response *streams.AppendResp
	s.update(func() {
		fault := s.nextAppend
		s.nextAppend = nil
		if fault == nil || fault.lands {
			landed := s.log.appendAt(stream, revision, proposals)
			if held := s.log.streams[stream]; landed {
				response = success(held[revision:][len(proposals)-1])
			} else {
				response = wrongRevision(held)
			}
		}
		if fault != nil {
			err = status.Error(codes.Aborted, "the write timed out")
		}
	})
	if err != nil {
		return err
	}
	return call.SendAndClose(response)
}

func receiveProposals(call streams.Streams_AppendServer) (proposals []*proposal, _ error) {
	for size := 0; ; {
		request, err := call.Recv()
		switch {
		case errors.Is(err, io.EOF) && len(proposals) == 0:
			return nil, unsupported("an empty append")
		case errors.Is(err, io.EOF):
			return proposals, nil
		case err != nil:
			return nil, err
		}
		p := request.GetProposedMessage()
		if p.GetMetadata()["type"] == "" || p.GetMetadata()["content-type"] == "" {
			return nil, status.Error(codes.InvalidArgument, "an event needs a type and a content type")
		}
		size += len(p.Data) + len(p.CustomMetadata)
		if size > maxAppendSize {
			return nil, status.Error(codes.InvalidArgument, "the append is too large")
		}
		proposals = append(proposals, p)
	}
}

func success(last *event) *streams.AppendResp {
	return &streams.AppendResp{Result: &streams.AppendResp_Success_{Success: &streams.AppendResp_Success{
		CurrentRevisionOption: &streams.AppendResp_Success_CurrentRevision{CurrentRevision: last.StreamRevision},
		PositionOption: &streams.AppendResp_Success_Position{
			Position: &streams.AppendResp_Position{CommitPosition: last.CommitPosition, PreparePosition: last.PreparePosition},
		},
	}}}
}

func wrongRevision(held []*event) *streams.AppendResp {
	wrong := &streams.AppendResp_WrongExpectedVersion{
		CurrentRevisionOption: &streams.AppendResp_WrongExpectedVersion_CurrentNoStream{CurrentNoStream: &shared.Empty{}},
	}
	if len(held) > 0 {
		wrong.CurrentRevisionOption = &streams.AppendResp_WrongExpectedVersion_CurrentRevision{CurrentRevision: uint64(len(held) - 1)}
	}
	return &streams.AppendResp{Result: &streams.AppendResp_WrongExpectedVersion_{WrongExpectedVersion: wrong}}
}
