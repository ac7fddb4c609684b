package journal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/wait"
)

const repeatPause = 100 * time.Millisecond

// streamEnd is what an append expects to find at the end of its stream.
type streamEnd struct {
	tip events.Tip
	// follows is the hash that the last record shows. It is nil for an empty stream, and for a garbled record.
	follows []byte
}

func (e streamEnd) next() eventstore.Place {
	return eventstore.Place{Stream: e.tip.Stream, Revision: e.tip.Length}
}

func endAt(last eventstore.Record) streamEnd {
	end := streamEnd{tip: events.TipAt(last)}
	if len(end.tip.Hash) == sha256.Size && bytes.Contains(last.Metadata, base64.StdEncoding.AppendEncode(nil, end.tip.Hash)) {
		end.follows = end.tip.Hash
	}
	return end
}

// append writes events at the end of a stream, and does some other work while the store commits them.
func (j *Journal) append(
	ctx context.Context, end streamEnd, envelope events.Envelope, keys events.Keys, decided []events.Event, meanwhile func(),
) (streamEnd, error) {
	ctx, span := telemetry.StartSpan(ctx, "append")
	defer span.End()
	envelope.Traceparent = telemetry.Traceparent(ctx)
	records, tip, err := j.chain.Extend(end.tip, envelope, keys, decided)
	if err != nil {
		return streamEnd{}, err
	}
	records[0].Follows = end.follows
	verdict := make(chan error, 1)
	go func() { verdict <- j.appendUntilKnown(ctx, records) }()
	runtime.Gosched() // or the append would wait for this goroutine's core
	meanwhile()
	if err := <-verdict; err != nil {
		if errors.Is(err, eventstore.ErrConflict) {
			j.Metrics.AppendConflicts.Inc()
		}
		return streamEnd{}, fmt.Errorf("append to %s: %w", tip.Stream, err)
	}
	j.count(decided)
	return streamEnd{tip, tip.Hash}, nil
}

// appendUntilKnown repeats the same records while their outcome is unknown.
// Deciding again could do twice what has already landed.
func (j *Journal) appendUntilKnown(ctx context.Context, records []eventstore.Record) error {
	for {
		err := j.Store.Append(ctx, records)
		if !errors.Is(err, eventstore.ErrUnavailable) || !wait.For(ctx, repeatPause) {
			return err
		}
	}
}

// backoff paces retries after a conflict whose winner cannot be read yet, which EventStoreDB allows.
type backoff time.Duration

func (b *backoff) wait(ctx context.Context) {
	*b = min(max(2**b, backoff(2*time.Millisecond)), backoff(repeatPause))
	wait.For(ctx, time.Duration(*b))
}
