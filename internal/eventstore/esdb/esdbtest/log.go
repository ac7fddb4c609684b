package esdbtest

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
)

const (
	recordHeaderSize = 100
	statsStream      = "$stats-127.0.0.1:2113"
	// The server writes statistics by the clock. Counting appends instead makes
	// a system event the head again and again, even in the shortest test.
	appendsPerStats = 3
)

type (
	event    = streams.ReadResp_ReadEvent_RecordedEvent
	proposal = streams.AppendReq_ProposedMessage
)

// eventLog only grows and its events never change, so a slice of it can be read without a lock.
type eventLog struct {
	all        []*event
	streams    map[string][]*event
	size       uint64
	appends    int
	unreadable bool
	scavenged  []uint64
}

// appendAt writes proposals from a revision on, unless the same ids are there
// already. It reports whether they are there now.
func (l *eventLog) appendAt(stream string, revision uint64, proposals []*proposal) bool {
	held := l.streams[stream]
	if revision != uint64(len(held)) {
		return revision+uint64(len(proposals)) <= uint64(len(held)) &&
			slices.EqualFunc(held[revision:][:len(proposals)], proposals, func(e *event, p *proposal) bool {
				return proto.Equal(e.Id, p.Id)
			})
	}
	for _, p := range proposals {
		l.write(stream, p)
	}
	l.appends++
	if l.appends%appendsPerStats == 0 {
		l.writeSystemEvent(statsStream, "$statsCollected")
	}
	return true
}

func (l *eventLog) writeSystemEvent(stream, eventType string) {
	most, least := esdb.UUIDAsInt64(uuid.New())
	id := &shared.UUID_Structured{MostSignificantBits: most, LeastSignificantBits: least}
	l.write(stream, &proposal{
		Id:       &shared.UUID{Value: &shared.UUID_Structured_{Structured: id}},
		Metadata: map[string]string{"type": eventType, "content-type": "application/json"},
		Data:     []byte("{}"),
	})
}

// write places an event at a byte offset, as the server does: positions are not consecutive.
func (l *eventLog) write(stream string, p *proposal) {
	position := l.size + recordHeaderSize
	l.size = position + uint64(proto.Size(p))
	e := &event{
		Id: p.Id, StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(stream)},
		StreamRevision: uint64(len(l.streams[stream])), CommitPosition: position, PreparePosition: position,
		CustomMetadata: p.CustomMetadata, Data: p.Data,
		Metadata: map[string]string{
			"type": p.Metadata["type"], "content-type": p.Metadata["content-type"],
			"created": strconv.FormatInt(time.Now().UnixNano()/100, 10),
		},
	}
	l.all, l.streams[stream] = append(l.all, e), append(l.streams[stream], e)
}

func find(events []*event, position uint64) (index int, found bool) {
	return slices.BinarySearchFunc(events, position, func(e *event, p uint64) int { return cmp.Compare(e.CommitPosition, p) })
}
